package io.arknet.redis;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The pools that a {@link RedisClient} has made, which end with it. */
final class ClientPools {
    private final Function<PoolOptions, RedisPool> factory;
    private final List<RedisPool> pools = new CopyOnWriteArrayList<>();
    private final ReentrantLock sharedLock = new ReentrantLock();
    private @Nullable RedisPool shared;
    private volatile boolean closed;

    ClientPools(Function<PoolOptions, RedisPool> factory) {
        this.factory = factory;
    }

    RedisPool shared() {
        sharedLock.lock();
        try {
            if (shared == null || (shared.isClosed() && !closed)) {
                shared = create(PoolOptions.defaults());
            }
            return shared;
        } finally {
            sharedLock.unlock();
        }
    }

    RedisPool create(PoolOptions options) {
        RedisPool pool = factory.apply(options);
        pools.removeIf(RedisPool::isClosed);
        pools.add(pool);
        if (closed) {
            pool.close();
        }
        return pool;
    }

    void close() {
        shut().forEach(RedisPool::close);
    }

    /** Shuts the pools down and then their client, all within one grace period. */
    void closeAndWait(Duration grace, Consumer<Duration> client) {
        long start = System.nanoTime();
        RedisException firstFailure = null;
        for (RedisPool pool : shut()) {
            try {
                pool.closeAndWait(left(grace, start));
            } catch (RedisException blocked) {
                firstFailure = firstFailure == null ? blocked : firstFailure;
            }
        }
        client.accept(left(grace, start));
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    private static Duration left(Duration grace, long start) {
        Duration left = grace.minusNanos(System.nanoTime() - start);
        return left.isNegative() ? Duration.ZERO : left;
    }

    private List<RedisPool> shut() {
        closed = true;
        return List.copyOf(pools);
    }
}
