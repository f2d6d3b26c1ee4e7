package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.core.Cursor;

/**
 * What a {@link CommandGroup} hands its commands to. A {@link BlockingSession} runs them. A {@link RecordingSession}
 * keeps them for the reactive driver, so that both drivers use the same mappings.
 */
interface Session {
    RedisClient client();

    RedisPool pool();

    default boolean isOnCluster() {
        return client().connectOptions().cluster() != null;
    }

    boolean isQueueing();

    /** Whether calls wait to be run later, and so return null. */
    boolean defers();

    /** Moves to a lease until closed, for a command that leaves state on its connection. */
    void keepLease();

    /** Returns null if the command runs later. */
    <T extends @Nullable Object, R extends @Nullable Object> @Nullable R call(
            Command<T> command, Function<T, R> converter);

    /** For a command whose success is not among a pipeline's or transaction's results. */
    <T extends @Nullable Object> @Nullable T callUnreported(Command<T> command);

    /** Runs something that blocks, has no result and cannot share a batch: now, or at its place in the pipeline. */
    void runAlone(Consumer<CommandRunner> step);

    /** As {@link #runAlone}, for something that has a result. */
    <R extends @Nullable Object> @Nullable R callAlone(Function<CommandRunner, R> step);

    <T> @Nullable Cursor<T> scan(Pages<?, T> pages);
}
