package io.arknet.redis.data.cache;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.Commands;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisAsyncCommands;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.data.ArknetBlockingConnectionFactory;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.dao.support.PersistenceExceptionTranslator;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** The commands behind a cache, with Spring's exceptions and with futures that complete off the IO thread. */
final class Entries {
    private static final Logger log = LoggerFactory.getLogger(Entries.class);
    private static final String FIRST_AND_LAST_CURSOR = "0";
    private static final String KEYS_PER_SCAN = "1000";
    private static final Commands<byte[], byte[]> COMMANDS = Commands.of(Codec.bytes(), Codec.bytes());

    private final RedisCommands<byte[], byte[]> redis;
    private final RedisAsyncCommands<byte[], byte[]> async;
    private final PersistenceExceptionTranslator translator;
    private final ExecutorService continuations;
    private final StaleEntries stale;
    private final QueuedWrites queued;
    private final Duration timeout;
    private final boolean hasLocalCache;

    /** Null unless lookups go to replicas. */
    private final @Nullable RecentChanges recent;

    Entries(ArknetBlockingConnectionFactory factory, @Nullable CacheOptions local) {
        CommandRunner client =
                local == null ? factory.client() : factory.client().cached(local);
        redis = client.sync(Codec.bytes(), Codec.bytes());
        async = client.async(Codec.bytes(), Codec.bytes());
        translator = factory;
        hasLocalCache = local != null;
        timeout = factory.client().options().commandTimeout();
        boolean readsReplicas =
                local == null && factory.client().connectOptions().readFrom() != ReadFrom.PRIMARY;
        // One timeout for the write, and one for its way to the replicas.
        recent = readsReplicas ? new RecentChanges(timeout.multipliedBy(2)) : null;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("arknet-redis-cache-");
        threads.setDaemon(true);
        // Spring runs the cached method itself in a continuation. That may wait for another cached method, so a fixed
        // number of threads could deadlock. Once closed, a late reply still completes its future.
        continuations = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                30,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                threads,
                (task, closed) -> task.run());
        stale = new StaleEntries(continuations);
        queued = new QueuedWrites(continuations);
    }

    byte @Nullable [] read(String cache, byte[] key, @Nullable Duration timeToIdle) {
        boolean wasStale = stale.contains(cache, key);
        byte[] value = translating(() -> redis.call(lookUp(cache, key, timeToIdle)));
        return wasStale || stale.contains(cache, key) ? null : value;
    }

    CompletableFuture<byte @Nullable []> readAsync(String cache, byte[] key, @Nullable Duration timeToIdle) {
        boolean wasStale = stale.contains(cache, key);
        return offIoThread(async.call(lookUp(cache, key, timeToIdle)))
                .thenApply(value -> wasStale || stale.contains(cache, key) ? null : value);
    }

    private Command<byte @Nullable []> lookUp(String cache, byte[] key, @Nullable Duration timeToIdle) {
        if (timeToIdle != null && expires(timeToIdle)) {
            return COMMANDS.getex(key, timeToIdle);
        }
        Command<byte @Nullable []> get = COMMANDS.get(key);
        return recent != null && recent.contains(cache, key) ? get.onPrimary() : get;
    }

    /** Notes that the key is about to change. */
    private byte[] changing(byte[] key) {
        if (recent != null) {
            recent.addKey(key);
        }
        return key;
    }

    void write(byte[] key, byte[] value, @Nullable Duration ttl) {
        translating(() -> redis.set(changing(key), value, expiring(SetOptions.always(), ttl)));
    }

    CompletableFuture<?> writeAsync(byte[] key, byte[] value, @Nullable Duration ttl) {
        return offIoThread(async.set(changing(key), value, expiring(SetOptions.always(), ttl)));
    }

    /** Null if the value was written, or else the one that is there. */
    byte @Nullable [] writeIfAbsent(String cache, byte[] key, byte[] value, @Nullable Duration ttl) {
        if (stale.contains(cache, key)) {
            remove(key);
        }
        // SET with both NX and GET needs Redis 7, which Spring's own writer does not.
        while (!translating(() -> redis.set(changing(key), value, expiring(SetOptions.ifAbsent(), ttl)))) {
            byte[] present = translating(() -> redis.call(lookUp(cache, key, null)));
            if (present != null) {
                return present;
            }
        }
        return null;
    }

    boolean remove(byte[] key) {
        return translating(() -> redis.unlink(changing(key))) > 0;
    }

    /** Removes a page at a time, reporting each page's count, and says whether there was anything to remove. */
    boolean removeMatching(String cache, byte[] glob, IntConsumer removed) {
        boolean any = false;
        String cursor = FIRST_AND_LAST_CURSOR;
        do {
            // The typed scan takes its pattern as UTF-8 text, and a cache's keys need not be.
            Command<List<Reply>> scan = Command.builder("SCAN")
                    .arg(cursor)
                    .arg("MATCH")
                    .arg(Codec.bytes(), glob)
                    .arg("COUNT")
                    .arg(KEYS_PER_SCAN)
                    .readOnly()
                    .build(Reply::asList);
            List<Reply> page = translating(() -> redis.call(scan));
            cursor = page.get(0).asString();
            List<byte[]> keys =
                    page.get(1).asList().stream().map(Reply::asBytes).toList();
            if (recent != null) {
                recent.addCache(cache);
            }
            if (!keys.isEmpty()) {
                removed.accept(Math.toIntExact(translating(() -> redis.unlink(keys))));
                any = true;
            }
        } while (!cursor.equals(FIRST_AND_LAST_CURSOR));
        return any;
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Nobody can wait for it.
    static void onFailure(CompletableFuture<?> write, Runnable repair) {
        write.whenComplete((result, failure) -> {
            if (failure != null) {
                repair.run();
                log.warn("A cache write that its caller could not wait for failed", failure);
            }
        });
    }

    /** Sends a put without waiting. */
    void writeOrRemove(byte[] key, byte[] value, @Nullable Duration ttl) {
        removeOnFailure(key, async.set(changing(key), value, expiring(SetOptions.always(), ttl)));
    }

    /** Sends a removal without waiting. */
    void removeEventually(byte[] key) {
        removeOnFailure(key, async.unlink(changing(key)));
    }

    /** The write may fail while a read is on its way, so reads look at the stale entries afterwards too. */
    private void removeOnFailure(byte[] key, CompletableFuture<?> write) {
        onFailure(write, () -> stale.addKey(key, () -> remove(key)));
    }

    StaleEntries stale() {
        return stale;
    }

    boolean hasLocalCache() {
        return hasLocalCache;
    }

    QueuedWrites queued() {
        return queued;
    }

    /** Waits for the cache's queued writes, ahead of a call that waits anyway. */
    void awaitQueued(String cache) {
        CompletableFuture<Void> pending = queued.pending(cache);
        if (pending != null) {
            if (Waiting.isForbidden()) {
                translating(redis::ping); // This throws on the IO thread, which those writes need.
            }
            pending.join();
        }
    }

    void close() {
        queued.awaitAll(timeout);
        stale.close();
        continuations.shutdown();
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the result.
    <T extends @Nullable Object> CompletableFuture<T> offIoThread(CompletableFuture<T> reply) {
        CompletableFuture<T> result = new CompletableFuture<>();
        BiConsumer<T, Throwable> deliver = (value, failure) -> {
            if (failure == null) {
                result.complete(value);
            } else {
                result.completeExceptionally(failure instanceof RedisException e ? translated(e) : failure);
            }
        };
        // A local hit is done already, and stays on the caller's thread.
        if (reply.isDone()) {
            reply.whenComplete(deliver);
        } else {
            // If no thread can be started, that failure is all that the caller can be given.
            reply.handleAsync(
                            (value, failure) -> {
                                deliver.accept(value, failure);
                                return true;
                            },
                            continuations)
                    .exceptionally(result::completeExceptionally);
        }
        return result;
    }

    private <T extends @Nullable Object> T translating(Supplier<T> command) {
        try {
            return command.get();
        } catch (RedisException e) {
            throw translated(e);
        }
    }

    private RuntimeException translated(RedisException failure) {
        return DataAccessUtils.translateIfNecessary(failure, translator);
    }

    private static SetOptions expiring(SetOptions options, @Nullable Duration ttl) {
        return ttl != null && expires(ttl) ? options.expireAfter(ttl) : options;
    }

    /** To Spring, a time that is zero or negative means "keep for ever". */
    private static boolean expires(Duration ttl) {
        return !ttl.isZero() && !ttl.isNegative();
    }
}
