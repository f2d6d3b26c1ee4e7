package io.arknet.redis.internal.loop;

/** Provokes a stack overflow ahead of a step that one must not cut in half. */
public final class Stacks {
    private Stacks() {}

    /** Throws {@link StackOverflowError} unless the stack has room for so many small frames. */
    public static int require(int frames) {
        return frames == 0 ? 0 : 1 + require(frames - 1);
    }
}
