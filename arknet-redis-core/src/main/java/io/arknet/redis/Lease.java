package io.arknet.redis;

import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.pool.Loan;
import io.arknet.redis.internal.pool.PoolSetup;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The sole use of one of a {@link RedisPool}'s connections, for commands that change its state: {@code WATCH}, {@code
 * SELECT} and the like. Return it with try-with-resources.
 *
 * <p>A lease never reconnects, so half a transaction cannot land on a new connection. Once its connection is lost,
 * calls fail with {@link ErrorCode#NOT_CONNECTED}; once it is returned, with {@link ErrorCode#CLOSED}.
 */
public final class Lease extends CommandRunner implements AutoCloseable {
    private final Loan loan;

    Lease(Loan loan, RequestSink sink, PoolSetup setup, Telemetry telemetry) {
        super(new CommandExecutor(
                sink, setup.loop(), setup.client(), setup.endpoint(), () -> ConnectionMode.LEASE, telemetry));
        this.loan = loan;
    }

    /** Sets who gets this connection's RESP3 pushes, or nobody. The handler runs on the IO thread and must not block. */
    public void setPushHandler(@Nullable Consumer<? super Reply.Push> handler) {
        loan.pushHandler().set(handler);
    }

    /**
     * Returns the connection without waiting. Calls already made still finish, and the pool then resets it. Does
     * nothing the second time.
     */
    public void release() {
        loan.giveBack(true);
    }

    /** As {@link #release}, but the connection is closed instead of reused. */
    public void discard() {
        loan.giveBack(false);
    }

    /** The same as {@link #release}. */
    @Override
    public void close() {
        release();
    }
}
