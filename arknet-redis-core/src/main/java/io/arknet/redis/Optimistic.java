package io.arknet.redis;

import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.definitions.ConnectionCommands;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs read-then-write transactions: {@code WATCH}, your reads, {@code MULTI}, your writes, {@code EXEC}, on a lease.
 * Thread-safe, and cheap to make.
 *
 * <pre>{@code
 * pool.optimistic().run(List.of("stock"), (reads, writes) ->
 *         "0".equals(reads.get("stock")) ? null : writes.decr("stock"));
 * }</pre>
 *
 * <p>It tries again only when the server says that a watched key changed or its slot is moving, which proves that nothing ran. Any other
 * failure, one whose outcome is unknown above all, goes to the caller.
 */
public final class Optimistic<K, V> {
    /** How often a transaction is tried, unless {@link #withMaxAttempts} says otherwise. */
    public static final int DEFAULT_MAX_ATTEMPTS = 32;

    private static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    /** One attempt. It may run several times, so it should have no effect outside the transaction. */
    @FunctionalInterface
    public interface Body<K, V, T extends @Nullable Object> {
        /**
         * Reads, and queues the writes without executing them.
         *
         * @return what {@link #run} returns if this attempt commits, such as a {@link Queued} result
         */
        T prepare(RedisCommands<K, V> reads, RedisBatch<K, V> writes);
    }

    private final RedisPool pool;
    private final Codecs<K, V> codecs;
    private final int maxAttempts;

    Optimistic(RedisPool pool, Codecs<K, V> codecs, int maxAttempts) {
        this.pool = pool;
        this.codecs = codecs;
        this.maxAttempts = maxAttempts;
    }

    /** The same with another bound on the attempts, the first included. */
    public Optimistic<K, V> withMaxAttempts(int attempts) {
        if (attempts <= 0) {
            throw new IllegalArgumentException("The number of attempts must be positive, but is " + attempts);
        }
        return new Optimistic<>(pool, codecs, attempts);
    }

    /**
     * Runs the body until it commits. A body that queues nothing is checked in the same way, so what it read was true
     * at one moment.
     *
     * @throws ConflictException if a watched key changed on every attempt
     * @throws RedisException if a queued command gave an error, in which case the others did run
     */
    public <T extends @Nullable Object> T run(List<K> watchedKeys, Body<K, V, T> body) {
        if (watchedKeys.isEmpty()) {
            throw new IllegalArgumentException("Name at least one key to watch; without any, use transaction()");
        }
        Command<Void> watch = new ConnectionCommands<>(codecs).watch(watchedKeys);
        byte[] place = codecs.keys().encode(watchedKeys.get(0));
        Lease lease = pool.acquire(place);
        try {
            for (int attempt = 0; attempt < maxAttempts; attempt++) {
                pauseBefore(attempt);
                RedisCommands<K, V> reads = lease.sync(codecs.keys(), codecs.values());
                T result;
                BatchResult outcome;
                try {
                    reads.call(watch);
                    RedisBatch<K, V> writes = lease.transaction(codecs.keys(), codecs.values());
                    result = body.prepare(reads, writes);
                    outcome = writes.execute();
                } catch (ServerException refusal) {
                    if (!refusal.isRedirect() || attempt == maxAttempts - 1) {
                        throw refusal;
                    }
                    lease.release();
                    lease = pool.acquire(place);
                    continue;
                }
                Batch.requireNoError(outcome, "transaction");
                if (!outcome.aborted()) {
                    return result;
                }
            }
        } finally {
            lease.release();
        }
        throw new ConflictException("A transaction on " + pool + " did not run: a watched key changed on each of "
                + maxAttempts + " attempts. Allow more, or use a script for a key this busy.");
    }

    /** A random and growing pause, so that rivals fall out of step. An interrupt ends the attempts. */
    private void pauseBefore(int attempt) {
        if (attempt > 0) {
            long longest = Math.min(LONGEST_PAUSE, 100_000L << Math.min(attempt, 16));
            LockSupport.parkNanos(ThreadLocalRandom.current().nextLong(longest));
            if (Thread.currentThread().isInterrupted()) {
                throw Failure.INTERRUPTED.toException("A transaction", pool.toString(), false);
            }
        }
    }
}
