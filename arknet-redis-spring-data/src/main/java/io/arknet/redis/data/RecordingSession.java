package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.Cursor;
import org.springframework.util.Assert;

/**
 * Keeps what one method of a {@link CommandGroup} asks for, and runs nothing. As in a pipeline, the method returns null.
 */
final class RecordingSession implements Session {
    private final RedisClient client;
    private final RedisPool pool;

    private @Nullable Call<?> call;
    private @Nullable Pages<?, ?> pages;

    RecordingSession(RedisClient client, RedisPool pool) {
        this.client = client;
        this.pool = pool;
    }

    /** The method's one command. Null if it has steps that block instead, and so needs a {@link BlockingSession}. */
    @Nullable
    Call<?> recordedCall() {
        return call;
    }

    @Nullable
    Pages<?, ?> recordedPages() {
        return pages;
    }

    @Override
    public RedisClient client() {
        return client;
    }

    @Override
    public RedisPool pool() {
        return pool;
    }

    @Override
    public boolean isQueueing() {
        return false;
    }

    @Override
    public boolean defers() {
        return true;
    }

    /** The reactive driver takes a lease for any command that {@linkplain Command#needsLease() needs one}. */
    @Override
    public void keepLease() {}

    @Override
    public <T extends @Nullable Object, R extends @Nullable Object> @Nullable R call(
            Command<T> command, Function<T, R> converter) {
        Assert.state(call == null, "A method that sends several commands must do so in callAlone");
        call = new Call<>(command, converter);
        return null;
    }

    @Override
    public <T extends @Nullable Object> @Nullable T callUnreported(Command<T> command) {
        return this.<T, T>call(command, result -> result);
    }

    @Override
    public void runAlone(Consumer<CommandRunner> step) {}

    @Override
    public <R extends @Nullable Object> @Nullable R callAlone(Function<CommandRunner, R> step) {
        return null;
    }

    @Override
    public <T> @Nullable Cursor<T> scan(Pages<?, T> pages) {
        this.pages = pages;
        return null;
    }
}
