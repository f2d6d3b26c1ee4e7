package io.arknet.redis;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.Undecodable;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Typed commands as Reactor publishers; it needs {@code reactor-core} on the classpath. Thread-safe, and cheap to make.
 *
 * <p>Publishers are cold: each subscription sends the command once and starts its deadline, and disposing cancels it.
 * Where a command's description says null, the {@code Mono} is empty. Signals arrive on the IO thread. Before you add
 * {@code retry} to a write, filter on {@link RedisException#mayHaveRun()}.
 *
 * @param <K> keys, hash fields and channels
 * @param <V> values and members
 */
public final class RedisReactiveCommands<K, V> extends ReactiveMethods<K, V> {
    static {
        // So that block() on an IO thread throws instead of deadlocking. Reactor asks about the current thread.
        Schedulers.registerNonBlockingThreadPredicate(
                thread -> thread.equals(Thread.currentThread()) && IoThread.isCurrent());
    }

    private final CommandExecutor executor;

    RedisReactiveCommands(CommandExecutor executor, Codecs<K, V> codecs) {
        super(codecs);
        this.executor = executor;
    }

    @Override
    public <T extends @Nullable Object> Mono<T> call(Command<T> command) {
        return onSubscription(context -> executor.submit(command, context));
    }

    /**
     * Builds and runs a pipeline on each subscription. The function adds the commands and returns the result to emit:
     * one command's {@link Queued}, or a lambda that reads several. If any command fails, so does the {@code Mono}.
     *
     * <pre>{@code
     * Mono<Long> visits = reactive.pipeline(batch -> {
     *     batch.sadd("visitors", name);
     *     return batch.incr("visits");
     * });
     * }</pre>
     */
    public <T extends @Nullable Object> Mono<T> pipeline(Function<RedisBatch<K, V>, Queued<T>> commands) {
        return batch(false, commands);
    }

    /**
     * As {@link #pipeline}, between {@code MULTI} and {@code EXEC}. On a lease, it fails with a {@link
     * ConflictException} if a watched key changed.
     */
    public <T extends @Nullable Object> Mono<T> transaction(Function<RedisBatch<K, V>, Queued<T>> commands) {
        return batch(true, commands);
    }

    /**
     * As {@link RedisBatch#execute}, on subscription: single commands' errors are in the result. The batch runs on
     * whatever made it, with its own deadline, and only once, so a second subscription fails.
     */
    public Mono<BatchResult> execute(RedisBatch<?, ?> batch) {
        return onSubscription(batch.execution::submit);
    }

    /** The same commands, each with this as its whole deadline, a blocking command's wait included. */
    public RedisReactiveCommands<K, V> withTimeout(Duration timeout) {
        return new RedisReactiveCommands<>(executor.withTimeout(timeout), codecs);
    }

    /** The keys, fetched a page or two ahead of demand. The server may repeat one. */
    public Flux<K> scanAll(ScanOptions options) {
        return pages(cursor -> scan(cursor, options));
    }

    /** As {@link #scanAll(ScanOptions)}, but passes each key that the codec cannot decode to a handler and goes on. */
    public Flux<K> scanAll(ScanOptions options, Consumer<? super Undecodable> onUndecodable) {
        return pages(cursor -> decodable(scan(cursor, options), onUndecodable));
    }

    /** As {@link #scanAll(ScanOptions)}, for a hash's fields and values. */
    public Flux<KeyValue<K, V>> hscanAll(K key, ScanOptions options) {
        return pages(cursor -> hscan(key, cursor, options));
    }

    /** As {@link #scanAll(ScanOptions, Consumer)}, for a hash's fields and values. */
    public Flux<KeyValue<K, V>> hscanAll(K key, ScanOptions options, Consumer<? super Undecodable> onUndecodable) {
        return pages(cursor -> decodable(hscan(key, cursor, options), onUndecodable));
    }

    /** As {@link #scanAll(ScanOptions)}, for a set's members. */
    public Flux<V> sscanAll(K key, ScanOptions options) {
        return pages(cursor -> sscan(key, cursor, options));
    }

    /** As {@link #scanAll(ScanOptions, Consumer)}, for a set's members. */
    public Flux<V> sscanAll(K key, ScanOptions options, Consumer<? super Undecodable> onUndecodable) {
        return pages(cursor -> decodable(sscan(key, cursor, options), onUndecodable));
    }

    /** As {@link #scanAll(ScanOptions)}, for a sorted set's members and scores. */
    public Flux<ScoredValue<V>> zscanAll(K key, ScanOptions options) {
        return pages(cursor -> zscan(key, cursor, options));
    }

    /** As {@link #scanAll(ScanOptions, Consumer)}, for a sorted set's members and scores. */
    public Flux<ScoredValue<V>> zscanAll(K key, ScanOptions options, Consumer<? super Undecodable> onUndecodable) {
        return pages(cursor -> decodable(zscan(key, cursor, options), onUndecodable));
    }

    private <T extends @Nullable Object> Mono<T> batch(
            boolean transaction, Function<RedisBatch<K, V>, Queued<T>> commands) {
        return Mono.defer(() -> {
            RedisBatch<K, V> batch = new RedisBatch<>(executor, codecs, transaction);
            Queued<T> result = requireNonNull(commands.apply(batch), "Return the result to emit, such as a Queued");
            return execute(batch).mapNotNull(outcome -> {
                if (outcome.aborted()) {
                    throw new ConflictException(
                            "A transaction on " + executor.endpoint() + " did not run, because a watched key changed.");
                }
                Batch.requireNoError(outcome, transaction ? "transaction" : "pipeline");
                return result.get();
            });
        });
    }

    /** The function submits the call, given a way to read the subscriber's context. */
    @SuppressWarnings("FutureReturnValueIgnored") // The sink gets every outcome.
    private static <T extends @Nullable Object> Mono<T> onSubscription(
            Function<Function<Object, @Nullable Object>, RedisFuture<T>> submit) {
        return Mono.create(sink -> {
            RedisFuture<T> future = submit.apply(key -> sink.contextView().getOrDefault(key, null));
            sink.onCancel(() -> future.cancel(false));
            future.whenComplete((value, failure) -> {
                if (failure == null) {
                    sink.success(value);
                } else if (!future.isCancelled()) {
                    sink.error(failure);
                }
            });
        });
    }

    private static <T> Mono<ScanPage<T>> decodable(Mono<ScanPage<T>> page, Consumer<? super Undecodable> handler) {
        return page.onErrorResume(CodecException.class, partly -> {
            partly.undecodable().forEach(handler);
            return Mono.justOrEmpty(partly.<ScanPage<T>>partial());
        });
    }

    private static <T> Flux<T> pages(Function<String, Mono<ScanPage<T>>> fetch) {
        return fetch.apply(ScanPage.START)
                .expand(page -> page.isLast() ? Mono.empty() : fetch.apply(page.cursor()))
                .concatMapIterable(ScanPage::items, 1);
    }
}
