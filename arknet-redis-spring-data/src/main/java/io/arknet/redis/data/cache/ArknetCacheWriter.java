package io.arknet.redis.data.cache;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.data.ArknetBlockingConnectionFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.cache.CacheStatistics;
import org.springframework.data.redis.cache.CacheStatisticsCollector;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnection;

/**
 * Keeps a {@code RedisCacheManager}'s entries on the client's shared connection, in the form that Spring's own writer
 * gives them. A write is done when it returns, except on a Netty thread, such as a client's, or one of Reactor's
 * non-blocking threads, where it cannot be waited for. If it fails there, the entry counts as a miss until it has been
 * removed. Futures never complete on the IO thread.
 */
public final class ArknetCacheWriter implements RedisCacheWriter, AutoCloseable {
    /** A minute by default. */
    private static final int TIMEOUTS_PER_LOAD = 12;

    private final ArknetBlockingConnectionFactory factory;
    private final Entries entries;
    private final SharedLoads loads;
    private final CacheStatisticsCollector statistics;

    /**
     * Makes a writer.
     *
     * @param local the bounds of the local cache that serves hits, or null to ask the server every time
     * @throws IllegalStateException if there is a local cache and the client does not speak RESP3
     */
    public ArknetCacheWriter(ArknetBlockingConnectionFactory factory, @Nullable CacheOptions local) {
        this(
                factory,
                new Entries(factory, local),
                new SharedLoads(factory.client().options().commandTimeout().multipliedBy(TIMEOUTS_PER_LOAD)),
                CacheStatisticsCollector.none());
    }

    private ArknetCacheWriter(
            ArknetBlockingConnectionFactory factory,
            Entries entries,
            SharedLoads loads,
            CacheStatisticsCollector statistics) {
        this.factory = factory;
        this.entries = entries;
        this.loads = loads;
        this.statistics = statistics;
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key) {
        return get(name, key, null);
    }

    @Override
    public byte @Nullable [] get(String name, byte[] key, @Nullable Duration timeToIdle) {
        return counted(name, entries.read(name, key, timeToIdle));
    }

    @Override
    public byte[] get(String name, byte[] key, Supplier<byte[]> loader, @Nullable Duration ttl, boolean timeToIdle) {
        byte[] found = get(name, key, timeToIdle ? ttl : null);
        if (found != null) {
            return found;
        }
        return SharedLoads.await(loads.share(name, key, loads.isNested(key), isCurrent -> {
            // Another load may have ended since the miss.
            byte[] value = entries.read(name, key, null);
            if (value == null) {
                value = loads.callLoader(key, loader);
                if (isCurrent.getAsBoolean()) {
                    write(name, key, value, ttl);
                    if (!isCurrent.getAsBoolean()) {
                        remove(key); // The change that came meanwhile may have reached the server first.
                    }
                }
            }
            return completedFuture(value);
        }));
    }

    @Override
    public boolean supportsAsyncRetrieve() {
        return true;
    }

    @Override
    public CompletableFuture<byte[]> retrieve(String name, byte[] key, @Nullable Duration timeToIdle) {
        return entries.readAsync(name, key, timeToIdle).thenApply(value -> counted(name, value));
    }

    /** The async form of the {@code get} that loads. The loader stores what it has loaded. */
    CompletableFuture<byte[]> retrieve(
            String name, byte[] key, @Nullable Duration timeToIdle, SharedLoads.Load loader) {
        boolean nested = loads.isNested(key);
        SharedLoads.Load load = isCurrent -> entries.readAsync(name, key, null)
                .thenCompose(late ->
                        late != null ? completedFuture(late) : loads.callLoader(key, () -> loader.start(isCurrent)));
        return retrieve(name, key, timeToIdle)
                .thenCompose(found -> found != null ? completedFuture(found) : loads.share(name, key, nested, load));
    }

    /** Stores what an async load gave, as the {@code get} that loads does. */
    CompletableFuture<?> storeLoaded(
            String name, byte[] key, byte[] value, @Nullable Duration ttl, BooleanSupplier isCurrent) {
        if (!isCurrent.getAsBoolean()) {
            return completedFuture(true);
        }
        return entries.writeAsync(key, value, ttl).thenRun(() -> {
            statistics.incPuts(name);
            if (!isCurrent.getAsBoolean()) {
                remove(key);
            }
        });
    }

    /** Each change outdates the loads before it is sent, so a load that is still current once stored came first. */
    @Override
    public void put(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        loads.outdate(key);
        write(name, key, value, ttl);
    }

    private void write(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        if (!Waiting.runIfAllowed(() -> entries.write(key, value, ttl))) {
            entries.writeOrRemove(key, value, ttl);
        }
        statistics.incPuts(name);
    }

    @Override
    public CompletableFuture<Void> store(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        loads.outdate(key);
        return entries.writeAsync(key, value, ttl).thenRun(() -> statistics.incPuts(name));
    }

    @Override
    public byte @Nullable [] putIfAbsent(String name, byte[] key, byte[] value, @Nullable Duration ttl) {
        byte[] present = entries.writeIfAbsent(name, key, value, ttl);
        if (present == null) {
            loads.outdate(key); // Only now, because a call that changes nothing must not undo a load.
            statistics.incPuts(name);
        }
        return present;
    }

    @Override
    public void evict(String name, byte[] key) {
        loads.outdate(key);
        remove(key);
        statistics.incDeletes(name);
    }

    private void remove(byte[] key) {
        if (!Waiting.runIfAllowed(() -> entries.remove(key))) {
            entries.removeEventually(key);
        }
    }

    @Override
    public boolean evictIfPresent(String name, byte[] key) {
        if (Waiting.skipsAnswer()) {
            evict(name, key);
            return false;
        }
        loads.outdate(key);
        boolean present = entries.remove(key);
        statistics.incDeletes(name);
        return present;
    }

    /** Only a final {@code *} is a wildcard: Spring passes the cache's name and prefix in the pattern, unescaped. */
    @Override
    public void clear(String name, byte[] pattern) {
        clearMatching(name, Globs.literalButForFinalStar(pattern));
    }

    void clearMatching(String name, byte[] glob) {
        Runnable clear = () -> removeMatching(name, glob);
        if (!Waiting.runIfAllowed(clear)) {
            loads.outdateAll(name);
            entries.stale().addPattern(name, glob, clear);
        }
    }

    /** Reads the pattern as {@link #clear} does. */
    @Override
    public boolean invalidate(String name, byte[] pattern) {
        if (Waiting.skipsAnswer()) {
            clear(name, pattern);
            return false;
        }
        return removeMatching(name, Globs.literalButForFinalStar(pattern));
    }

    @Override
    public <T> T execute(Function<RedisConnection, T> callback) {
        try (RedisConnection connection = factory.getConnection()) {
            return callback.apply(connection);
        }
    }

    @Override
    public CacheStatistics getCacheStatistics(String name) {
        return statistics.getCacheStatistics(name);
    }

    @Override
    public void clearStatistics(String name) {
        statistics.reset(name);
    }

    @Override
    public ArknetCacheWriter withStatisticsCollector(CacheStatisticsCollector collector) {
        return new ArknetCacheWriter(factory, entries, loads, collector);
    }

    /** Ends the threads that complete futures, for this writer and its copies. The client stays open. */
    @Override
    public void close() {
        entries.close();
    }

    /** The factory whose server it writes to. */
    public ArknetBlockingConnectionFactory factory() {
        return factory;
    }

    boolean hasLocalCache() {
        return entries.hasLocalCache();
    }

    /** Has another writer's futures complete on this writer's threads. */
    RedisCacheWriter offIoThread(RedisCacheWriter other) {
        return new OffIoThreadWriter(other, entries);
    }

    private boolean removeMatching(String name, byte[] glob) {
        loads.outdateAll(name);
        return entries.removeMatching(name, glob, removed -> statistics.incDeletesBy(name, removed));
    }

    private byte @Nullable [] counted(String name, byte @Nullable [] value) {
        statistics.incGets(name);
        if (value == null) {
            statistics.incMisses(name);
        } else {
            statistics.incHits(name);
        }
        return value;
    }
}
