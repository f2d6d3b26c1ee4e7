package io.arknet.redis.data.cache;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entries that a caller replaced or removed without being able to wait, and that the server may still hold. They
 * count as misses, and are removed in the background until that works. For a cache, a removal is safe to repeat.
 */
final class StaleEntries {
    private static final Logger log = LoggerFactory.getLogger(StaleEntries.class);
    private static final int MOST_KEYS = 65_536;

    private final ConcurrentMap<ByteBuffer, Removal> keys = new ConcurrentHashMap<>();
    private final ConcurrentMap<Pattern, Removal> patterns = new ConcurrentHashMap<>();
    private final AtomicBoolean sweeping = new AtomicBoolean();
    private final Executor background;
    private boolean failing;
    private volatile boolean closed;

    private record Pattern(String cache, ByteBuffer glob) {}

    /** Compared by identity, so that a removal that was under way does not stand for one asked for later. */
    private static final class Removal {
        final Runnable command;

        Removal(Runnable command) {
            this.command = command;
        }
    }

    StaleEntries(Executor background) {
        this.background = background;
    }

    boolean contains(String cache, byte[] key) {
        return (!keys.isEmpty() && keys.containsKey(ByteBuffer.wrap(key)))
                || (!patterns.isEmpty()
                        && patterns.keySet().stream().anyMatch(it -> it.cache().equals(cache)));
    }

    void addKey(byte[] key, Runnable removal) {
        if (keys.size() >= MOST_KEYS) {
            log.error("A cache entry may stay stale until it expires: {} others are waiting for removal", MOST_KEYS);
            return;
        }
        keys.put(ByteBuffer.wrap(key), new Removal(removal));
        startSweep();
    }

    void addPattern(String cache, byte[] glob, Runnable removal) {
        patterns.put(new Pattern(cache, ByteBuffer.wrap(glob)), new Removal(removal));
        startSweep();
    }

    /** Makes a last attempt, on the caller's thread. */
    void close() {
        closed = true;
        RuntimeException failure = removeAll();
        if (failure != null) {
            log.error("{} cache entries and {} caches may be left stale", keys.size(), patterns.size(), failure);
        }
    }

    private void startSweep() {
        if (!closed && !(keys.isEmpty() && patterns.isEmpty()) && sweeping.compareAndSet(false, true)) {
            background.execute(this::sweep);
        }
    }

    private void sweep() {
        if (closed) {
            return;
        }
        RuntimeException failure = removeAll();
        if (failure != null) {
            if (!failing) {
                log.warn("Could not remove stale cache entries; trying again every second", failure);
            }
            failing = true;
            CompletableFuture.delayedExecutor(1, SECONDS, background).execute(this::sweep);
            return;
        }
        failing = false;
        sweeping.set(false);
        startSweep();
    }

    private @Nullable RuntimeException removeAll() {
        RuntimeException ofPatterns = removeAll(patterns);
        RuntimeException ofKeys = removeAll(keys);
        return ofKeys != null ? ofKeys : ofPatterns;
    }

    /** Goes on after a failure, which may be one node's, unless the application is waiting to stop. */
    private <K> @Nullable RuntimeException removeAll(ConcurrentMap<K, Removal> removals) {
        RuntimeException failure = null;
        for (Map.Entry<K, Removal> entry : removals.entrySet()) {
            try {
                entry.getValue().command.run();
                removals.remove(entry.getKey(), entry.getValue());
            } catch (RuntimeException e) {
                if (closed) {
                    return e;
                }
                failure = e;
            }
        }
        return failure;
    }
}
