package io.arknet.redis.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The calls that workloads make, all on strings. A client implements those of the workloads that it takes part in. Each
 * JVM loads one implementation, so the JIT can inline it.
 */
interface Client extends AutoCloseable {

    default @Nullable String get(String key) {
        throw new UnsupportedOperationException();
    }

    default void getAsync(String key, Load.Callback callback) {
        throw new UnsupportedOperationException();
    }

    /** Sends one GET per key as a pipeline and waits for all the replies. */
    default List<? extends @Nullable String> getPipelined(List<String> keys) {
        throw new UnsupportedOperationException();
    }

    /** Borrows a connection for one GET and returns it. */
    default @Nullable String getLeased(String key) {
        throw new UnsupportedOperationException();
    }

    /** Stores an entry for {@link #getCached} to find. */
    default void cacheIfAbsent(String key, Object value) {
        throw new UnsupportedOperationException();
    }

    /** Calls a {@code @Cacheable} method, and throws on a miss. */
    default String getCached(String key) {
        throw new UnsupportedOperationException();
    }

    default String echo(String message) {
        throw new UnsupportedOperationException();
    }

    default List<String> echoPipelined(List<String> messages) {
        throw new UnsupportedOperationException();
    }

    /** Reads the whole list. */
    default List<String> lrange(String key) {
        throw new UnsupportedOperationException();
    }

    default Map<String, String> hgetall(String key) {
        throw new UnsupportedOperationException();
    }

    @Override
    void close();

    /** Queues a pipeline's commands or reads its replies, at the same cost for every client. */
    static <T, R extends @Nullable Object> List<R> each(List<T> inputs, Function<T, R> step) {
        List<R> outputs = new ArrayList<>(inputs.size());
        for (T input : inputs) {
            outputs.add(step.apply(input));
        }
        return outputs;
    }
}
