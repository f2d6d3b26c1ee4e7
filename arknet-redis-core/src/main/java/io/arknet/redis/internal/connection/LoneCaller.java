package io.arknet.redis.internal.connection;

import org.jspecify.annotations.Nullable;

/** Spots a thread that makes one blocking call after another with the connection to itself. */
final class LoneCaller {
    private static final int CALLS_IN_A_ROW = 3;

    private @Nullable Thread thread;
    private int calls;

    /** Whether its caller could run it on the loop without running any of the user's code there. */
    static boolean couldDrive(Request<?> request) {
        for (int i = 0; i < request.size(); i++) {
            if (request.command(i).hasUserDecoding()) {
                return false;
            }
        }
        return !request.blocks();
    }

    /** Notes a round of writing: its one request on an idle connection, or null if it was anything else. */
    void note(@Nullable Request<?> alone) {
        Thread caller = alone != null && alone.isAwaited() && couldDrive(alone) ? alone.waiter() : null;
        calls = caller == thread ? Math.min(calls + 1, CALLS_IN_A_ROW) : 1;
        thread = caller;
    }

    /** Once for each of its calls, so that a later push or heartbeat invites nobody. */
    @Nullable
    Thread take() {
        if (calls < CALLS_IN_A_ROW) {
            return null;
        }
        calls--;
        return thread;
    }
}
