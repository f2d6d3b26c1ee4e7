package io.arknet.redis.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The calls that workloads make. Each JVM loads one implementation, so the JIT can inline it. */
interface Client extends AutoCloseable {

    @Nullable
    String get(String key);

    /** Sends one GET per key as a pipeline and waits for all the replies. */
    List<@Nullable String> getPipelined(List<String> keys);

    default CompletionStage<? extends @Nullable String> getAsync(String key) {
        throw new UnsupportedOperationException("This client has no async API");
    }

    @Override
    void close();

    /** Reads a finished pipeline's replies, at the same cost for every client. */
    static <T> List<@Nullable String> replies(List<T> queued, Function<T, @Nullable String> read) {
        List<@Nullable String> replies = new ArrayList<>(queued.size());
        for (T handle : queued) {
            replies.add(read.apply(handle));
        }
        return replies;
    }
}
