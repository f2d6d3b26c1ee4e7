package io.arknet.redis.internal.discovery;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.discovery.Sentinel.Opinion;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Decides where the primary is: the opinion with the newest epoch wins. It goes back to an older epoch, as it must when
 * sentinels have been rebuilt, only once the present primary has failed us. With no sentinel in reach, the last answer
 * stands.
 *
 * <p>It also watches the sentinels that the listed ones know, since any of them may lead a failover.
 */
final class SentinelGroup implements ShardSource {

    private final Loop loop;
    private final String master;
    private final List<Address> targets;
    private final ClientOptions options;
    private final DialerFactory dialers;
    private final Observer observer;
    private final List<Sentinel> listed = new ArrayList<>();
    private final Map<Address, Sentinel> discovered = new HashMap<>();
    private final FailoverHold<Sentinel> hold;
    private final Alarm patience;
    private @Nullable Opinion accepted;
    private Map<Address, Health> replicas = Map.of();
    private boolean watchesReplicas;
    private boolean doubted;
    private boolean refreshing;
    private boolean unwatched;

    SentinelGroup(
            Loop loop,
            String master,
            List<Address> targets,
            ClientOptions options,
            DialerFactory dialers,
            Observer observer) {
        this.loop = loop;
        this.master = master;
        this.targets = targets;
        this.options = options;
        this.dialers = dialers;
        this.observer = observer;
        this.hold = new FailoverHold<>(loop, this::review);
        this.patience = new Alarm(loop, this::stopWaiting);
    }

    String master() {
        return master;
    }

    FailoverHold<Sentinel> hold() {
        return hold;
    }

    @Override
    public String name() {
        return "sentinels";
    }

    @Override
    public boolean holdsWrites() {
        return hold.review();
    }

    @Override
    public void watchReplicas() {
        watchesReplicas = true;
    }

    boolean watchesReplicas() {
        return watchesReplicas;
    }

    /**
     * Asks every sentinel now, unless one is in touch. A failover may have passed unseen while none was, and the old
     * primary takes writes for seconds after it.
     */
    @Override
    public void refreshIfStale() {
        if (refreshing || !opinions().isEmpty()) {
            return;
        }
        refreshing = true;
        while (listed.size() < targets.size()) {
            listed.add(sentinelAt(targets.get(listed.size())));
        }
        if (accepted != null) {
            limitTheWait();
        }
        sentinels().toList().forEach(Sentinel::refresh);
    }

    @Override
    public boolean isRefreshing() {
        return refreshing;
    }

    @Override
    public void recover() {
        patience.cancel();
        refreshing = false;
        sentinels().forEach(Sentinel::recover);
        hold.review();
        if (!listed.isEmpty()) {
            loop.execute(this::refreshIfStale);
        }
    }

    private Sentinel sentinelAt(Address address) {
        return new Sentinel(loop, address, dialers, options, this);
    }

    private Stream<Sentinel> sentinels() {
        return Stream.concat(listed.stream(), discovered.values().stream());
    }

    private List<Opinion> opinions() {
        return sentinels().map(Sentinel::opinion).filter(Objects::nonNull).toList();
    }

    @Override
    public @Nullable Address primary() {
        return accepted == null ? null : accepted.primary();
    }

    /** The primary's replicas, as the sentinels that name it see them. */
    @Override
    public Map<Address, Health> replicas() {
        return replicas;
    }

    @Override
    public String whyNoReplica() {
        return sentinels()
                .map(Sentinel::replicasRefusal)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(
                        replicas.isEmpty()
                                ? "the sentinels list none"
                                : "the sentinels see none that is up and linked to the primary");
    }

    @Override
    public void noteOutcome(boolean worked) {
        doubted = !worked;
    }

    @Override
    public boolean haveAllFailed() {
        return sentinels().allMatch(sentinel -> sentinel.failure != null);
    }

    /** It is definite if any sentinel has refused, even while others are down. */
    @Override
    public RedisException failure() {
        List<RedisException> failures = listed.stream()
                .map(sentinel -> sentinel.failure)
                .filter(Objects::nonNull)
                .toList();
        String message =
                "No sentinel said where the primary " + master + " is; they are reached with the options under "
                        + "sentinel, not the primary's login. "
                        + (failures.size() < listed.size() ? "Not all answered within connect_timeout. " : "")
                        + failures.stream().map(Throwable::getMessage).collect(Collectors.joining(" "));
        for (RedisException failure : failures) {
            if (failure instanceof HandshakeException) {
                return new HandshakeException(HandshakeException.Reason.SENTINEL, message, failure);
            }
        }
        return failures.isEmpty()
                ? new RedisException(ErrorCode.TIMEOUT, false, message, null)
                : new RedisException(ErrorCode.CONNECTION_FAILED, false, message, failures.get(0));
    }

    void onFailoverSeen() {
        if (hold.review()) {
            observer.onHoldBegun();
        }
    }

    /** Takes in a sentinel's news. */
    void review() {
        // Until the listed ones have told their run ids, each would be taken for a new one.
        if (!refreshing || listed.stream().noneMatch(Sentinel::isAwaited)) {
            followPeers();
        }
        if (refreshing && sentinels().anyMatch(Sentinel::isAwaited)) {
            if (!opinions().isEmpty()) {
                limitTheWait();
            }
        } else {
            patience.cancel();
            refreshing = false;
        }
        if (accepted != null || !refreshing) {
            decide();
        }
    }

    private void limitTheWait() {
        long halfOfADial = Deadlines.after(loop.now(), options.connectTimeout().dividedBy(2));
        patience.ringBy(Math.min(loop.now() + SECOND_OPINION, halfOfADial));
    }

    private void stopWaiting() {
        refreshing = false;
        review();
    }

    /** Watches the sentinels that are not listed, and drops those that fail and that no other sees up. */
    private void followPeers() {
        if (opinions().isEmpty()) {
            return;
        }
        Set<String> listedIds =
                listed.stream().map(Sentinel::runId).filter(Objects::nonNull).collect(Collectors.toSet());
        Set<Address> unlisted = sentinels()
                .filter(sentinel -> sentinel.opinion() != null)
                .flatMap(sentinel -> sentinel.peers().entrySet().stream())
                .filter(peer -> !listedIds.contains(peer.getValue()) && !targets.contains(peer.getKey()))
                .map(Map.Entry::getKey)
                .collect(Collectors.toSet());
        Map.copyOf(discovered).forEach((address, sentinel) -> {
            if (listedIds.contains(sentinel.runId()) || (sentinel.failure != null && !unlisted.contains(address))) {
                discovered.remove(address);
                sentinel.stop();
            }
        });
        unlisted.stream().filter(address -> !discovered.containsKey(address)).forEach(this::discover);
    }

    private void discover(Address address) {
        Sentinel sentinel;
        try {
            sentinel = sentinelAt(address);
        } catch (IllegalArgumentException notAnAddress) {
            return;
        }

        discovered.put(address, sentinel);
        sentinel.refresh();
    }

    private void decide() {
        Address present = primary();
        List<Opinion> opinions = opinions();
        opinions.stream()
                .max(Comparator.comparingLong(Opinion::epoch)
                        .thenComparing(opinion -> opinion.primary().equals(present)))
                .filter(best -> accepted == null || doubted || best.epoch() >= accepted.epoch())
                .ifPresent(best -> accepted = best);
        if (!Objects.equals(primary(), present)) {
            doubted = false;
            if (present != null) {
                hold.onPrimaryChanged();
            }
        }
        countVotes(opinions.stream()
                .filter(opinion -> opinion.primary().equals(primary()))
                .toList());
        observer.onNews();
        if (accepted != null && !observer.isStopped() && unwatched != haveAllFailed()) {
            unwatched = !unwatched;
            logWatchState();
        }
    }

    /** Calls go on working without sentinels, so nothing else would show that a failover would be missed. */
    private void logWatchState() {
        if (unwatched) {
            Log.warn(
                    Log.CLIENT,
                    "Staying with " + primary() + " until a sentinel answers. "
                            + failure().getMessage(),
                    null);
        } else {
            Log.info(Log.CLIENT, "A sentinel answers again for sentinel:" + master);
        }
    }

    private void countVotes(List<Opinion> voters) {
        if (!voters.isEmpty()) {
            replicas = voters.stream()
                    .flatMap(voter -> voter.replicas().entrySet().stream())
                    .filter(vote -> !vote.getKey().equals(primary())) // Listed until its failover has ended.
                    .collect(groupingBy(
                            Map.Entry::getKey,
                            mapping(Map.Entry::getValue, collectingAndThen(toList(), Health::median))));
        }
    }
}
