package io.arknet.redis.internal.pubsub;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Gap;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.GuardedFuture;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.pubsub.Registration.State;
import io.arknet.redis.internal.status.DefaultGap;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One listener's topics, and their {@link Registration}s on the nodes.
 *
 * <p>{@link #reconcile(Collection)} compares where each topic belongs with where it is registered, and sends the
 * difference. Subscribing, restoring after a lost connection, following a slot and retrying are all that one step, so a
 * failure only has to mark its registrations as lost.
 *
 * <p>A topic is <em>established</em> once a call that adds it has succeeded. Until then it delivers nothing, and a
 * refusal fails that call. Afterwards each new registration is announced by a gap, and a refusal ends the subscription.
 *
 * <p>For the IO thread, except {@link #addition}, {@link #remove} and {@link #unsubscribe}. Nothing is written while a
 * reply is being read.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks here act on every outcome.
final class Subscriber {
    private static final Failure ENDED = new Failure(ErrorCode.CLOSED, "the subscription has ended; make a new one");

    private static final class TopicState {
        final Topic topic;
        final List<Registration> registrations = new ArrayList<>(1);
        boolean established;

        TopicState(Topic topic) {
            this.topic = topic;
        }
    }

    /** The topics that are requested together. A slot that is refused then holds up no other. */
    private record Destination(SubscriberConnection connection, int slot) {}

    final Mailbox<?, ?> mailbox;
    private final Subscriptions owner;
    private final Loop loop;
    private final Map<Topic, TopicState> topics = new LinkedHashMap<>();
    private final Set<Addition<?>> additions = new LinkedHashSet<>();
    private CompletableFuture<?> unsubscribed = CompletableFuture.completedFuture(true);
    private boolean handedOver;
    private boolean ended;

    Subscriber(Subscriptions owner, Loop loop, Mailbox<?, ?> mailbox) {
        this.owner = owner;
        this.loop = loop;
        this.mailbox = mailbox;
    }

    /** The request that adds topics, for {@link Subscriptions#submit}. If the first fails, the subscription ends. */
    <T> Request<T> addition(List<Topic> added, String endpoint, T result) {
        return new Addition<>(added, endpoint, result);
    }

    void add(Addition<?> addition) {
        if (ended) {
            addition.fail(ENDED);
            unsubscribe();
            return;
        }
        additions.add(addition);
        Callbacks.whenDone(addition, (result, failure) -> {
            if (addition.hasFailed()) {
                loop.executeUnlessStopped(() -> rollBack(addition));
            }
        });
        if (!addition.isSettled()) {
            addition.added.forEach(topic -> addition.states.add(topics.computeIfAbsent(topic, TopicState::new)));
            reconcile(addition.states);
        }
    }

    void reconcile() {
        if (!ended) {
            reconcile(List.copyOf(topics.values()));
        }
    }

    private void reconcile(Collection<TopicState> states) {
        List<Registration> stale = new ArrayList<>();
        Map<Destination, List<Topic>> missing = new LinkedHashMap<>();
        for (TopicState state : states) {
            List<SubscriberConnection> wanted = new ArrayList<>(owner.connectionsFor(state.topic));
            for (Registration registration : List.copyOf(state.registrations)) {
                if (!registration.isWanted() || !wanted.remove(registration.connection)) {
                    state.registrations.remove(registration);
                    stale.add(registration);
                }
            }
            for (SubscriberConnection connection : wanted) {
                var destination = new Destination(connection, owner.slotOf(state.topic));
                missing.computeIfAbsent(destination, same -> new ArrayList<>()).add(state.topic);
            }
        }
        unregister(stale, false);
        missing.forEach((destination, batch) -> {
            for (Registration registration : destination.connection().subscribe(this, batch)) {
                stateOf(registration).registrations.add(registration);
            }
        });
        for (Addition<?> addition : List.copyOf(additions)) {
            addition.noteIfWritten();
            finishIfConfirmed(addition);
        }
    }

    private TopicState stateOf(Registration registration) {
        return Objects.requireNonNull(topics.get(registration.topic));
    }

    private void unregister(List<Registration> registrations, boolean drain) {
        registrations.stream()
                .collect(Collectors.groupingBy(registration -> registration.connection))
                .forEach((connection, batch) ->
                        unsubscribed = CompletableFuture.allOf(unsubscribed, connection.unsubscribe(batch, drain)));
    }

    /** Called before the connection's next message is read, so none comes ahead of the gap. */
    void onConfirmed(List<Registration> batch) {
        boolean restored = false;
        for (Registration registration : batch) {
            if (registration.state == State.REQUESTED) {
                boolean established = stateOf(registration).established;
                registration.state = established ? State.ACTIVE : State.CONFIRMED;
                restored |= established;
            }
        }
        if (restored) {
            mailbox.offer(new DefaultGap(Gap.Reason.RECONNECTED, 0, null));
        }
        List.copyOf(additions).forEach(this::finishIfConfirmed);
    }

    private void finishIfConfirmed(Addition<?> addition) {
        while (addition.confirmed < addition.states.size() && isConfirmed(addition.states.get(addition.confirmed))) {
            addition.confirmed++;
        }
        if (addition.confirmed == addition.added.size()) {
            addition.finish();
            establishIfSucceeded(addition);
        }
    }

    private boolean isConfirmed(TopicState state) {
        boolean removedSince = topics.get(state.topic) != state;
        long confirmed =
                state.registrations.stream().filter(Registration::isConfirmed).count();
        return removedSince
                || (confirmed > 0
                        && confirmed >= owner.connectionsFor(state.topic).size());
    }

    /** Only once the request is settled, because its caller may cancel it at the last moment. */
    private void establishIfSucceeded(Addition<?> addition) {
        if (addition.isSettled() && !addition.hasFailed()) {
            handedOver = true;
            for (TopicState state : addition.states) {
                state.established = true;
                state.registrations.stream()
                        .filter(Registration::isConfirmed)
                        .forEach(registration -> registration.state = State.ACTIVE);
            }
            additions.remove(addition);
        }
    }

    /** @param why null if the server has dropped the culprit unasked */
    void onFailed(List<Registration> batch, Registration culprit, @Nullable Throwable why) {
        boolean wanted = culprit.isWanted();
        batch.forEach(registration -> registration.state = State.LOST);
        if (ended || owner.retryAfter(why, this) || !wanted) {
            return;
        }
        TopicState refused = stateOf(culprit);
        for (Addition<?> addition : List.copyOf(additions)) {
            if (why instanceof ServerException refusal && addition.states.contains(refused)) {
                addition.refuse(refusal);
            }
        }
        if (refused.established) {
            end(why);
        }
    }

    /** Returns the earliest deadline of the other additions. */
    long failAdditionsDueBy(long time, Failure failure) {
        long next = Deadlines.NEVER;
        for (Addition<?> addition : List.copyOf(additions)) {
            if (addition.deadline() <= time) {
                addition.fail(failure);
            } else {
                next = Math.min(next, addition.deadline());
            }
        }
        return next;
    }

    /** Drops the topics that only a failed addition wanted. */
    private void rollBack(Addition<?> failed) {
        if (!handedOver) {
            new Removal(null, false).run();
        } else {
            Set<TopicState> unwanted = new LinkedHashSet<>(failed.states);
            additions.stream()
                    .filter(other -> other != failed)
                    .forEach(other -> other.states.forEach(unwanted::remove));
            unwanted.removeIf(state -> state.established || topics.get(state.topic) != state);
            drop(unwanted.stream().map(state -> state.topic).toList());
        }
        additions.remove(failed);
    }

    private void drop(List<Topic> unwanted) {
        List<Registration> registrations = new ArrayList<>();
        for (Topic topic : unwanted) {
            TopicState state = topics.remove(topic);
            registrations.addAll(state == null ? List.of() : state.registrations);
        }
        unregister(registrations, !mailbox.isClosed());
    }

    /** Tells the listener that nothing follows. */
    void end(@Nullable Throwable why) {
        if (!ended && handedOver) {
            mailbox.offer(new DefaultGap(Gap.Reason.ENDED, 0, why));
        }
        ended = true;
        unsubscribe();
    }

    CompletableFuture<Void> unsubscribe() {
        return remove(null);
    }

    /** @param removed null to end the subscription */
    CompletableFuture<Void> remove(@Nullable List<Topic> removed) {
        Removal removal = new Removal(removed, !Listeners.isInListener());
        if (!loop.executeUnlessStopped(removal)) {
            removal.done.complete(null);
        }
        return removal.done;
    }

    void recover() {
        topics.values().forEach(state -> state.registrations.clear());
        for (Addition<?> addition : List.copyOf(additions)) {
            establishIfSucceeded(addition);
            if (addition.hasFailed()) {
                rollBack(addition);
            }
        }
        if (ended) {
            new Removal(null, false).run();
        }
        mailbox.startDelivery();
    }

    /** A call that adds topics. It is never written itself, since its topics can belong on several nodes. */
    final class Addition<T> extends TopicRequest<T> {
        private final List<Topic> added;
        private final List<TopicState> states = new ArrayList<>();
        /** How many of the first topics have been confirmed. */
        private int confirmed;

        private Addition(List<Topic> added, String endpoint, T result) {
            super(Topic.commands("SUBSCRIBE", added), endpoint, result);
            this.added = added;
        }

        Subscriber subscriber() {
            return Subscriber.this;
        }

        private void noteIfWritten() {
            if (states.stream().anyMatch(state -> !state.registrations.isEmpty())) {
                claim();
            }
        }
    }

    /** Drops topics, waits for the servers and then for the listener. Each step can be repeated after an error. */
    private final class Removal implements Runnable, Recoverable {
        private final @Nullable List<Topic> removed;
        private final boolean awaitsListener;
        private final CompletableFuture<Void> done = new GuardedFuture<>();

        Removal(@Nullable List<Topic> removed, boolean awaitsListener) {
            this.removed = removed;
            this.awaitsListener = awaitsListener;
        }

        @Override
        public void run() {
            recoverably(() -> {
                if (removed == null) {
                    ended = true;
                    failAdditionsDueBy(Long.MAX_VALUE, ENDED);
                }
                drop(removed == null ? List.copyOf(topics.keySet()) : removed);
                List.copyOf(additions).forEach(Subscriber.this::finishIfConfirmed);
                unsubscribed.whenComplete((confirmed, failure) -> recoverably(this::awaitListener));
            });
        }

        private void awaitListener() {
            mailbox.delivered().thenRun(() -> {
                try {
                    if (removed == null) {
                        mailbox.close();
                        loop.executeUnlessStopped(() -> owner.forget(Subscriber.this));
                    }
                } finally {
                    done.complete(null);
                }
            });
            if (!awaitsListener) {
                done.complete(null);
            }
        }

        private void recoverably(Runnable step) {
            try {
                step.run();
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, this);
                throw thrown;
            }
        }

        @Override
        public void recover() {
            unsubscribed = CompletableFuture.completedFuture(true); // The connections have been closed.
            run();
        }
    }
}
