package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Why there is no connection, and whether that has lasted so long that new calls should not wait for one. */
public final class Outage {
    private final Loop loop;
    private final Duration commandTimeout;
    private long since = Deadlines.NEVER;
    private volatile @Nullable Throwable cause;
    private volatile long failFastAt = Deadlines.NEVER;
    private volatile boolean callRefused;

    public Outage(Loop loop, Duration commandTimeout) {
        this.loop = loop;
        this.commandTimeout = commandTimeout;
    }

    public void begin(@Nullable Throwable why, long time) {
        since = Math.min(since, time);
        cause = why;
    }

    /** Only a failed dial shows that the server is unreachable. */
    public void noteDialFailure(Throwable why) {
        begin(why, loop.now());
        failFastAt = Deadlines.after(since, commandTimeout);
    }

    public void end() {
        since = failFastAt = Deadlines.NEVER;
        cause = null;
    }

    /** For any thread. */
    @Nullable
    Throwable cause() {
        return cause;
    }

    /** For any thread. A consumer that blocks still waits, or its loop would spin. */
    @Nullable
    Failure refusalOf(Request<?> request) {
        return request.blocks() ? null : refusal();
    }

    public @Nullable Failure refusal() {
        long from = failFastAt;
        if (from == Deadlines.NEVER || loop.now() < from) {
            return null;
        }
        callRefused = true;
        return Failure.unreachable(cause);
    }

    /** Whether a call has been refused since this was last asked. */
    boolean takeCallRefused() {
        boolean refused = callRefused;
        callRefused = false;
        return refused;
    }
}
