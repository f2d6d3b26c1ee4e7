package io.arknet.redis.internal.sentinel;

import static java.util.stream.Collectors.collectingAndThen;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.DialerFactory;
import io.arknet.redis.internal.sentinel.Sentinel.Opinion;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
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
final class SentinelGroup {
    /** Hears of the group's decisions, on the IO thread. */
    interface Observer {
        /** Anything may have changed. It may close connections. */
        void onNews();

        /** Writes must wait from now on. Called while a sentinel's reply is being read. */
        void onHoldBegun();
    }

    /** How long the first answer waits for the others, in case it comes from a sentinel that is behind. */
    private static final long SECOND_OPINION = TimeUnit.MILLISECONDS.toNanos(250);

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

    /** Call it before the first {@link #refreshIfStale}. */
    void watchReplicas() {
        watchesReplicas = true;
    }

    boolean watchesReplicas() {
        return watchesReplicas;
    }

    /**
     * Asks every sentinel now, unless one is in touch. A failover may have passed unseen while none was, and the old
     * primary takes writes for seconds after it.
     */
    void refreshIfStale() {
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

    /** Whether a new connection should wait for the answers that {@link #refreshIfStale} has asked for. */
    boolean isRefreshing() {
        return refreshing;
    }

    /** Call it when all connections have been closed after an error. */
    void recover() {
        patience.cancel();
        refreshing = false;
        sentinels().forEach(Sentinel::recover);
        hold.review();
        if (!listed.isEmpty()) {
            loop.execute(this::refreshIfStale);
        }
    }

    private Sentinel sentinelAt(Address address) {
        return new Sentinel(loop, dialers.to(address), options, address.toString(), this);
    }

    private Stream<Sentinel> sentinels() {
        return Stream.concat(listed.stream(), discovered.values().stream());
    }

    private List<Opinion> opinions() {
        return sentinels().map(Sentinel::opinion).filter(Objects::nonNull).toList();
    }

    @Nullable
    Address primary() {
        return accepted == null ? null : accepted.primary();
    }

    /** The primary's replicas, as the sentinels that name it see them. */
    Map<Address, Health> replicas() {
        return replicas;
    }

    /** Why a sentinel will not list the replicas, if one will not. */
    @Nullable
    String replicasRefusal() {
        return sentinels()
                .map(Sentinel::replicasRefusal)
                .filter(Objects::nonNull)
                .findFirst()
                .orElse(null);
    }

    /** Notes whether the latest attempt found a working primary there. */
    void noteOutcome(boolean worked) {
        doubted = !worked;
    }

    boolean haveAllFailed() {
        return sentinels().allMatch(sentinel -> sentinel.failure() != null);
    }

    /** Why no primary is known. It is definite if any sentinel has refused, even while others are down. */
    RedisException failure() {
        List<RedisException> failures =
                listed.stream().map(Sentinel::failure).filter(Objects::nonNull).toList();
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
            if (listedIds.contains(sentinel.runId()) || (sentinel.failure() != null && !unlisted.contains(address))) {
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
