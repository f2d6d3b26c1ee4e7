package io.arknet.redis.internal.call;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.BatchResult;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisListener;
import io.arknet.redis.RedisListener.Outcome;
import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Loop;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Holds the user's {@link RedisListener}s, and keeps from them both users' data and the power to harm a call. */
public final class Telemetry {
    static final Function<Object, @Nullable Object> NO_CONTEXT = key -> null;

    private static final int MOST_LEARNED = 100;

    private final List<RedisListener> listeners = new CopyOnWriteArrayList<>();

    /** Commands that the table lacks and a success has proved to exist: a module's, or newer ones. */
    private final Set<String> learned = ConcurrentHashMap.newKeySet();

    private final AtomicInteger roomToLearn = new AtomicInteger(MOST_LEARNED);

    public void add(RedisListener added) {
        listeners.add(requireNonNull(added, "The listener is null"));
    }

    public boolean isOn() {
        return !listeners.isEmpty();
    }

    /** Reports a request that is about to be submitted, and its outcome in due course. */
    void observe(Request<?> request, Function<Object, @Nullable Object> context, Loop clock, long now) {
        ObservedCall call = begin(request, context, clock, now);
        if (call != null) {
            request.beforeCompletion(call);
        }
    }

    /** Reports a blocking call that has more to it than this one request. */
    <T extends @Nullable Object> T around(Request<?> request, Loop clock, Supplier<T> whole) {
        ObservedCall call = isOn() ? begin(request, NO_CONTEXT, clock, clock.now()) : null;
        if (call == null) {
            return whole.get();
        }
        try {
            T value = whole.get();
            call.end(ofResult(value));
            return value;
        } catch (RuntimeException | Error thrown) {
            call.end(ofFailure(thrown, true));
            throw thrown;
        }
    }

    /** Reports the start of a call. Null if nobody wants its outcome. */
    private @Nullable ObservedCall begin(
            Request<?> request, Function<Object, @Nullable Object> context, Loop clock, long now) {
        if (!isOn()) {
            return null;
        }
        ObservedCall call = new ObservedCall(request, context, clock, now);
        for (RedisListener listener : listeners) {
            try {
                call.tellOutcomeTo(listener.onCall(call));
            } catch (Throwable thrown) {
                Callbacks.logThrown(thrown);
            }
        }
        return call.outcomeListeners == null ? null : call;
    }

    private void learn(String command, Outcome outcome) {
        if (outcome.code() == null
                && !learned.contains(command)
                && roomToLearn.getAndUpdate(room -> Math.max(0, room - 1)) > 0
                && !learned.add(command)) {
            roomToLearn.incrementAndGet(); // Another thread was first.
        }
    }

    public void redirected(String kind) {
        listeners.forEach(listener -> Callbacks.deliver(listener::onRedirect, kind));
    }

    public void acquired(long waitedNanos, @Nullable Throwable thrown) {
        Outcome outcome = thrown == null ? Outcome.SUCCESS : ofFailure(thrown, false);
        listeners.forEach(listener -> Callbacks.deliver(ended -> listener.onAcquisition(waitedNanos, ended), outcome));
    }

    /** Anything but our own exception means that the future's holder has completed it. */
    private static Outcome ofFailure(@Nullable Throwable thrown, boolean written) {
        Throwable cause = thrown instanceof CancellationException ? thrown.getCause() : thrown;
        if (cause instanceof RedisException failure) {
            String word = failure instanceof ServerException server ? server.prefix() : null;
            return outcome(failure.code(), failure.mayHaveRun(), word);
        }
        return outcome(ErrorCode.CANCELLED, written, null);
    }

    private static Outcome ofResult(@Nullable Object value) {
        if (value instanceof Reply.ErrorReply error) {
            return outcome(ErrorCode.SERVER_ERROR, true, error.prefix());
        }
        if (value instanceof BatchResult batch && !batch.errors().isEmpty()) {
            Outcome first = ofFailure(batch.errors().get(0), true);
            return outcome(first.code(), true, first.serverError());
        }
        if (value instanceof List<?> replies && !replies.isEmpty() && replies.get(0) instanceof Reply) {
            for (Object reply : replies) {
                if (reply instanceof Reply.ErrorReply) {
                    return ofResult(reply);
                }
            }
        }
        return Outcome.SUCCESS;
    }

    private static Outcome outcome(@Nullable ErrorCode code, boolean mayHaveRun, @Nullable String word) {
        return new Outcome(
                code, mayHaveRun, word, word == null || ServerError.isPrefix(word) ? word : RedisListener.OTHER);
    }

    /** It is also its request's completion hook, so that observing a call allocates one object. */
    private final class ObservedCall implements RedisListener.Call, BiConsumer<@Nullable Object, @Nullable Throwable> {
        private final Request<?> request;
        private final String operation;
        private final boolean inTable;
        private final int commands;
        private final Function<Object, @Nullable Object> context;
        private final Loop clock;
        private final long startedAt;
        private @Nullable Consumer<Outcome> outcomeListeners;

        ObservedCall(Request<?> request, Function<Object, @Nullable Object> context, Loop clock, long startedAt) {
            boolean pipeline = request instanceof PipelineRequest;
            this.request = request;
            this.operation = pipeline ? "PIPELINE" : request.command(0).name();
            this.inTable = pipeline || request.command(0).isKnown();
            this.commands = request.size() - (request instanceof TransactionRequest ? 2 : 0);
            this.context = context;
            this.clock = clock;
            this.startedAt = startedAt;
        }

        void tellOutcomeTo(@Nullable Consumer<Outcome> listener) {
            Consumer<Outcome> earlier = outcomeListeners;
            if (listener != null) {
                outcomeListeners = earlier == null
                        ? listener
                        : outcome -> {
                            Callbacks.deliver(earlier, outcome);
                            listener.accept(outcome);
                        };
            }
        }

        @Override
        public void accept(@Nullable Object value, @Nullable Throwable thrown) {
            end(request.hasFailed() ? ofFailure(thrown, request.mayHaveRun()) : ofResult(value));
        }

        void end(Outcome outcome) {
            if (!inTable) {
                learn(operation, outcome);
            }
            // Not through Callbacks.deliver, whose one call site sees so many listeners that the JIT inlines none.
            try {
                requireNonNull(outcomeListeners).accept(outcome);
            } catch (Throwable thrown) {
                Callbacks.logThrown(thrown);
            }
        }

        @Override
        public long elapsedNanos() {
            return clock.now() - startedAt;
        }

        @Override
        public String operation() {
            return operation;
        }

        @Override
        public String knownOperation() {
            return inTable || learned.contains(operation) ? operation : RedisListener.OTHER;
        }

        @Override
        public int commands() {
            return commands;
        }

        @Override
        public Function<Object, @Nullable Object> context() {
            return context;
        }
    }
}
