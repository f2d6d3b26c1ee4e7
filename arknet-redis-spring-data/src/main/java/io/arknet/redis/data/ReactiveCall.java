package io.arknet.redis.data;

import io.arknet.redis.RedisException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Subscription;
import reactor.core.CoreSubscriber;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Operators;
import reactor.util.context.Context;

/**
 * One call of a blocking driver's method, made without blocking. The method runs on a {@link RecordingSession}, and the
 * command that it records is sent. A method with steps that block runs again, for real, on a thread that may.
 *
 * <p>Nothing is sent before there is demand, so a result never has to be held. It is one operator, in place of the six
 * that would do the same, because every reactive command passes through it.
 */
final class ReactiveCall<R extends @Nullable Object, O> extends Mono<O> {
    private final ReactiveSession session;
    private final Function<Session, @Nullable R> method;
    private final Function<@Nullable R, @Nullable O> response;

    /** @param response gets the method's result, even null, and returns null for no element */
    ReactiveCall(
            ReactiveSession session,
            Function<Session, @Nullable R> method,
            Function<@Nullable R, @Nullable O> response) {
        this.session = session;
        this.method = method;
        this.response = response;
    }

    @Override
    public void subscribe(CoreSubscriber<? super O> subscriber) {
        subscriber.onSubscribe(new Execution(subscriber));
    }

    private final class Execution implements CoreSubscriber<Object>, Subscription {
        private final CoreSubscriber<? super O> subscriber;
        private final AtomicBoolean requested = new AtomicBoolean();
        private @Nullable Call<?> call;
        private @Nullable Object result;
        private volatile @Nullable Subscription upstream;

        /** Cancelled, or answered. */
        private volatile boolean over;

        Execution(CoreSubscriber<? super O> subscriber) {
            this.subscriber = subscriber;
        }

        @Override
        public void request(long count) {
            if (!Operators.validate(count) || requested.getAndSet(true) || over) {
                return;
            }
            Mono<?> source;
            try {
                call = session.record(method);
                source = call == null ? session.offThread(method) : session.send(call.command());
            } catch (RuntimeException e) {
                onError(e);
                return;
            }
            source.subscribe(this);
        }

        @Override
        public void cancel() {
            if (!over) {
                over = true;
                Subscription current = upstream;
                if (current != null) {
                    current.cancel();
                }
            }
        }

        @Override
        public Context currentContext() {
            return subscriber.currentContext();
        }

        @Override
        public void onSubscribe(Subscription subscription) {
            upstream = subscription;
            if (over) {
                subscription.cancel();
            } else {
                subscription.request(1);
            }
        }

        @Override
        public void onNext(Object value) {
            result = value;
        }

        @Override
        @SuppressWarnings("unchecked") // The recorded converter gives what the method is declared to return.
        public void onComplete() {
            O element;
            try {
                element = response.apply((R) (call == null ? result : call.converted(result)));
            } catch (RuntimeException e) {
                onError(e);
                return;
            }
            if (!over) {
                over = true;
                if (element != null) {
                    subscriber.onNext(element);
                }
                subscriber.onComplete();
            }
        }

        @Override
        public void onError(Throwable failure) {
            if (!over) {
                over = true;
                subscriber.onError(failure instanceof RedisException ours ? Failures.translate(ours) : failure);
            }
        }
    }
}
