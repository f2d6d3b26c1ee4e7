package io.arknet.redis.internal.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.Subscription;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.status.DefaultGap;
import io.arknet.redis.internal.topology.Topology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One listener's subscription on a cluster. It works out which nodes its topics belong on, takes a seat on each, and
 * does so again whenever the cluster changes or a node puts it out. For the IO thread, except {@link #unsubscribe}.
 *
 * <p>A shard channel belongs with its slot. Each node announces only its own keys, so keyspace notifications belong on
 * every primary. Any other message reaches every node, so one will do.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks here act on every outcome.
final class Follower implements Subscription {
    private static final Pattern KEYSPACE = Pattern.compile("__key(space|event|\\*)");

    private record Place(Node member, List<Topic> topics) {}

    final Mailbox<?, ?> mailbox;
    final Joining request;
    private final ClusterSubscriptions owner;
    private final List<Topic> topics;
    private final Map<Place, Seat> seats = new HashMap<>();
    private @Nullable Node home;
    private @Nullable Throwable lastFailure;
    private int unconfirmed;
    private boolean ended;

    Follower(ClusterSubscriptions owner, List<Topic> topics, Mailbox<?, ?> mailbox) {
        this.owner = owner;
        this.topics = topics;
        this.mailbox = mailbox;
        this.request = new Joining();
        request.whenComplete(Callbacks.internal((handedOver, failure) -> {
            if (handedOver != this) {
                unsubscribe();
            }
        }));
    }

    void takeSeats() {
        failIfLate();
        if (ended || request.hasFailed()) {
            return;
        }
        if (!owner.topology.snapshot().isKnown()) {
            owner.retry(this);
            return;
        }
        Set<Place> wanted = places(owner.topology);
        List.copyOf(seats.values()).stream()
                .filter(seat -> !wanted.contains(seat.place))
                .forEach(Seat::leave);
        for (Place place : wanted) {
            if (!seats.containsKey(place)) {
                new Seat(place).take();
            }
        }
        finishIfSeated();
    }

    /** A seat that is not confirmed may never have been asked for. */
    void recover() {
        List.copyOf(seats.values()).stream().filter(seat -> seat.taken == null).forEach(Seat::leave);
        seats.values().removeIf(seat -> seat.taken == null);
        unconfirmed = 0;
        owner.retry(this);
    }

    private void failIfLate() {
        if (!request.isSettled() && request.deadline() <= owner.io.now()) {
            request.fail(new Failure(ErrorCode.TIMEOUT, "not every node confirmed in time", lastFailure));
        }
    }

    private void finishIfSeated() {
        if (request.isSettled() || unconfirmed > 0) {
            return;
        }
        if (seats.keySet().equals(places(owner.topology))) {
            request.finish();
        } else {
            owner.retry(this); // No answer is due that would bring it back here.
        }
    }

    private Set<Place> places(Topology topology) {
        if (home == null || !home.isConnected()) {
            home = topology.snapshot().primaryFor(HashSlots.NONE);
        }
        Map<Integer, List<Topic>> bySlot = new HashMap<>();
        List<Topic> everywhere = new ArrayList<>();
        for (Topic topic : topics) {
            boolean sharded = topic.kind() == Topic.Kind.SHARD;
            int slot = sharded ? HashSlots.of(topic.name().getBytes(ISO_8859_1)) : HashSlots.NONE;
            if (!sharded && KEYSPACE.matcher(topic.name()).lookingAt()) {
                everywhere.add(topic);
            } else {
                bySlot.computeIfAbsent(slot, same -> new ArrayList<>()).add(topic);
            }
        }
        Set<Place> places = new HashSet<>();
        Node anywhere = home;
        bySlot.forEach((slot, group) ->
                places.add(new Place(slot < 0 ? anywhere : topology.snapshot().primaryFor(slot), group)));
        if (!everywhere.isEmpty()) {
            topology.snapshot().primaries().forEach(primary -> places.add(new Place(primary, everywhere)));
        }
        return places;
    }

    @Override
    public CompletableFuture<Void> unsubscribe() {
        mailbox.close();
        CompletableFuture<Void> done = new GuardedFuture<>();
        if (!owner.io.executeUnlessStopped(() -> end().whenComplete((left, failure) -> done.complete(null)))) {
            done.complete(null);
        }
        return done;
    }

    private CompletableFuture<?> end() {
        ended = true;
        owner.forget(this);
        return CompletableFuture.allOf(
                List.copyOf(seats.values()).stream().map(Seat::leave).toArray(CompletableFuture<?>[]::new));
    }

    /** The caller's request, which is never written itself. */
    final class Joining extends TopicRequest<Subscription> {
        Joining() {
            super("SUBSCRIBE", topics, owner.endpoint, Follower.this);
        }

        Follower follower() {
            return Follower.this;
        }

        void refuse(RedisException refusal) {
            fail(refusal);
        }
    }

    /** Some of the topics, on one node. */
    private final class Seat implements Recipient {
        private final Place place;
        private final Subscriptions node;
        private final Request<Subscription> asking;
        private @Nullable Subscription taken;
        private boolean held;

        Seat(Place place) {
            this.place = place;
            this.node = owner.on(place.member);
            this.asking = node.subscribing(place.topics, this);
        }

        void take() {
            seats.put(place, this);
            held = true;
            unconfirmed++;
            long deadline = request.isSettled()
                    ? Deadlines.after(owner.io.now(), owner.options.commandTimeout())
                    : request.deadline();
            asking.prepare(deadline, null);
            asking.whenComplete(Callbacks.internal((subscription, failure) -> {
                if (failure == null) {
                    confirm(subscription);
                } else {
                    lose(failure);
                }
            }));
            node.submit(asking);
        }

        private void confirm(Subscription subscription) {
            taken = subscription;
            unconfirmed--;
            if (request.isSettled()) {
                mailbox.offer(new DefaultGap(Gap.Reason.RECONNECTED, 0, null));
            } else {
                finishIfSeated();
            }
        }

        private void lose(@Nullable Throwable why) {
            if (!vacate()) {
                return;
            }
            lastFailure = why;
            boolean forGood = why instanceof RedisException failure
                    && (failure.code() == ErrorCode.QUEUE_FULL
                            || (failure instanceof ServerException refusal
                                    && !ServerErrors.isTemporary(refusal.error())
                                    && !ServerErrors.isRedirect(refusal.error())));
            if (!forGood) {
                failIfLate();
                owner.topology.refreshSoon();
                owner.retry(Follower.this);
            } else if (request.isSettled()) {
                mailbox.offer(new DefaultGap(Gap.Reason.ENDED, 0, why));
                end();
            } else {
                request.refuse((RedisException) requireNonNull(why));
            }
        }

        /** False the second time. */
        private boolean vacate() {
            if (!held) {
                return false;
            }
            held = false;
            seats.remove(place);
            unconfirmed -= taken == null ? 1 : 0;
            return true;
        }

        CompletableFuture<?> leave() {
            vacate();
            asking.cancel(false);
            return taken == null ? CompletableFuture.completedFuture(true) : taken.unsubscribe();
        }

        @Override
        public void offer(Message<byte[], byte[]> message) {
            if (held) {
                mailbox.offer(message);
            }
        }

        /** One node's end is not the subscription's: asking again shows whether it is. */
        @Override
        public void offer(Gap gap) {
            if (gap.reason() == Gap.Reason.ENDED) {
                lose(null);
            } else if (held) {
                mailbox.offer(gap);
            }
        }

        /** The mailbox is the follower's to close. */
        @Override
        public void close() {}
    }
}
