package io.arknet.redis;

import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.internal.call.Caller;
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

    private final Caller caller;

    RedisReactiveCommands(Caller caller, Codecs<K, V> codecs) {
        super(codecs);
        this.caller = caller;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // The sink gets every outcome.
    public <T extends @Nullable Object> Mono<T> call(Command<T> command) {
        return Mono.create(sink -> {
            RedisFuture<T> future =
                    caller.submit(command, key -> sink.contextView().getOrDefault(key, null));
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

    /** The same commands, each with this as its whole deadline, a blocking command's wait included. */
    public RedisReactiveCommands<K, V> withTimeout(Duration timeout) {
        return new RedisReactiveCommands<>(caller.withTimeout(timeout), codecs);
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
