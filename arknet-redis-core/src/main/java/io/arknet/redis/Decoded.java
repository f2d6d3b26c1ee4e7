package io.arknet.redis;

import io.arknet.redis.result.Undecodable;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A command's result, with any elements that its codec could not decode set apart. Other failures are still thrown.
 *
 * <pre>{@code
 * Decoded<List<Job>> jobs = Decoded.of(() -> redis.lpop("jobs", 10));
 * jobs.value().forEach(this::run);
 * jobs.undecodable().forEach(bad -> binary.rpush("dead", bad.bytes()));
 * }</pre>
 *
 * @param value as {@link CodecException#partial()} if any element is undecodable
 */
public record Decoded<T extends @Nullable Object>(T value, List<Undecodable> undecodable) {
    /** Makes one blocking call, or reads one {@link Queued} result. */
    public static <T extends @Nullable Object> Decoded<T> of(Supplier<T> call) {
        try {
            return new Decoded<>(call.get(), List.of());
        } catch (CodecException | CompletionException failure) {
            return from(failure);
        }
    }

    /** For an async call: {@code future.handle(Decoded::of)}. */
    public static <T extends @Nullable Object> Decoded<T> of(T value, @Nullable Throwable failure) {
        return failure == null ? new Decoded<>(value, List.of()) : from(failure);
    }

    @SuppressWarnings("NullAway") // Null where the command returns a single element.
    private static <T extends @Nullable Object> Decoded<T> from(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        if (cause instanceof CodecException partly) {
            return new Decoded<>(partly.<T>partial(), partly.undecodable());
        }
        throw failure instanceof CompletionException wrapped ? wrapped : new CompletionException(failure);
    }
}
