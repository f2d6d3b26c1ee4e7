package io.arknet.redis.internal.loop;

import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Lets a blocking caller stand in for the IO thread; see {@link LendableEventLoop}. By default it never happens. */
public interface Lending {
    Lending NEVER = new Lending() {};

    /** Names the thread that has been calling alone and is owed no reply now, if any. Call it on the IO thread. */
    default void invite(@Nullable Thread caller) {}

    /** Makes this thread the loop's, if it was invited and the loop is free. It must then {@link #giveBack}. */
    default boolean borrow() {
        return false;
    }

    /** Whether code on the loop is running on a caller's thread, and so must leave callbacks to a task. */
    default boolean isBorrowed() {
        return false;
    }

    /** Runs the socket until the future is done, or the loop is wanted back. */
    default void driveUntil(Future<?> reply) {}

    default void giveBack() {}
}
