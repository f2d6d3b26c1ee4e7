package io.arknet.redis.data.cache;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import org.springframework.dao.PessimisticLockingFailureException;
import org.springframework.util.ReflectionUtils;

/** Lets the callers that miss one key at the same time share one load, and its failure if it fails. */
final class SharedLoads {
    private final Map<ByteBuffer, Running> running = new ConcurrentHashMap<>();
    private final Set<LoaderCall> loaderCalls = ConcurrentHashMap.newKeySet();

    private final long patienceNanos;

    /** @param patience how long a load is joined, so that one that hangs does not hold up its key for good */
    SharedLoads(Duration patience) {
        patienceNanos = patience.toNanos();
    }

    /** Loads a value, and stores it if nothing has changed the entry since the load began. */
    interface Load {
        CompletableFuture<byte[]> start(BooleanSupplier isCurrent);
    }

    /** @param version shared with the slow loads that this one stands in for, which may still store their values */
    private record Running(String cache, CompletableFuture<byte[]> value, long start, Object version) {}

    private record LoaderCall(Thread thread, ByteBuffer key) {
        static LoaderCall here(byte[] key) {
            return new LoaderCall(Thread.currentThread(), ByteBuffer.wrap(key));
        }
    }

    /**
     * Joins the key's load, or starts it on this thread.
     *
     * @param nested whether the key's own loader is asking, which would wait for itself if it joined
     */
    @SuppressWarnings({"FutureReturnValueIgnored", "ReferenceEquality"}) // The outcome goes to the one shared future.
    CompletableFuture<byte[]> share(String cache, byte[] key, boolean nested, Load load) {
        ByteBuffer id = ByteBuffer.wrap(key);
        if (nested) {
            Running outer = running.get(id);
            return load.start(() -> outer != null && isCurrent(id, outer));
        }
        CompletableFuture<byte[]> mine = new CompletableFuture<>();
        long now = System.nanoTime();
        Running entry = running.compute(
                id,
                (same, earlier) -> earlier != null && now - earlier.start() < patienceNanos
                        ? earlier
                        : new Running(cache, mine, now, earlier == null ? new Object() : earlier.version()));
        if (entry.value() != mine) {
            return entry.value();
        }
        // Starting in a stage turns whatever is thrown into a failure, so nobody is left waiting.
        CompletableFuture.supplyAsync(() -> load.start(() -> isCurrent(id, entry)), Runnable::run)
                .thenCompose(Function.identity())
                .whenComplete((value, failure) -> {
                    running.remove(id, entry);
                    if (failure == null) {
                        mine.complete(value);
                    } else {
                        mine.completeExceptionally(failure);
                    }
                });
        return mine;
    }

    private boolean isCurrent(ByteBuffer id, Running load) {
        Running latest = running.get(id);
        return latest != null && latest.version().equals(load.version());
    }

    /** The entry has changed, so a load under way may hold an older value: nobody joins it, and it stores nothing. */
    void outdate(byte[] key) {
        running.remove(ByteBuffer.wrap(key));
    }

    void outdateAll(String cache) {
        running.values().removeIf(load -> load.cache().equals(cache));
    }

    /** Whether this thread is inside the key's loader, as when one cached method calls another with the same key. */
    boolean isNested(byte[] key) {
        return !loaderCalls.isEmpty() && loaderCalls.contains(LoaderCall.here(key));
    }

    <T> T callLoader(byte[] key, Supplier<T> loader) {
        LoaderCall call = LoaderCall.here(key);
        boolean outermost = loaderCalls.add(call);
        try {
            return loader.get();
        } finally {
            if (outermost) {
                loaderCalls.remove(call);
            }
        }
    }

    /** The load's value, or its failure as the loader threw it. */
    static byte[] await(CompletableFuture<byte[]> load) {
        try {
            return load.get();
        } catch (ExecutionException e) {
            ReflectionUtils.rethrowRuntimeException(Objects.requireNonNull(e.getCause()));
            throw new AssertionError(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new PessimisticLockingFailureException("Interrupted while waiting for a cache entry to load", e);
        }
    }
}
