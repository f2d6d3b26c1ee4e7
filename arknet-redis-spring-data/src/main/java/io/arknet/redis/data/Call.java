package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.RedisSystemException;

/**
 * A command that waits in a pipeline, a transaction or a publisher, and how its result becomes Spring's.
 *
 * @param converter null for a command whose success Spring leaves out of the results
 */
record Call<T extends @Nullable Object>(
        Command<T> command, @Nullable Function<T, ? extends @Nullable Object> converter) {
    /** Adds a call's result to a list, or throws its failure. Only for after the batch has run. */
    interface Outcome {
        void addTo(List<@Nullable Object> results);
    }

    static List<Outcome> addAll(List<Call<?>> calls, RedisBatch<?, ?> batch) {
        return calls.stream().map(call -> call.addTo(batch)).toList();
    }

    /** A result of an unexpected form fails its own call only, and with one of Spring's exceptions. */
    static <T extends @Nullable Object, R extends @Nullable Object> R convert(
            Command<T> command, T result, Function<T, R> converter) {
        try {
            return converter.apply(result);
        } catch (DataAccessException e) {
            throw e;
        } catch (RuntimeException e) {
            throw new RedisSystemException(command.name() + " ran, but its reply could not be converted", e);
        }
    }

    /** For a result that came without its type. */
    @SuppressWarnings({"unchecked", "NullAway"}) // Null only where T is nullable.
    @Nullable
    Object converted(@Nullable Object result) {
        return converter == null ? null : convert(command, (T) result, converter);
    }

    private Outcome addTo(RedisBatch<?, ?> batch) {
        Queued<T> queued = batch.call(command);
        return results -> {
            T result = queued.get();
            if (converter != null) {
                results.add(convert(command, result, converter));
            }
        };
    }
}
