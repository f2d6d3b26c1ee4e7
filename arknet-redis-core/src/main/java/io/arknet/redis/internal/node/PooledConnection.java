package io.arknet.redis.internal.node;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;

/** A connection in a {@link NodePool}. For the IO thread, except where a method says otherwise. */
public abstract class PooledConnection implements Connection.Listener {
    public enum State {
        IDLE,
        IN_USE,
        /** Waiting for a borrower's replies, then being reset. */
        RETURNING,
        /** To be closed by the pool's next pass. */
        DOOMED
    }

    private static final Failure DISPOSED = new Failure(ErrorCode.DISCONNECTED, "the pool disposed of the connection");

    protected final Connection connection;
    /** A {@link State}, or the user that has it. Any thread can take or return the connection with one operation. */
    protected final AtomicReference<Object> holder = new AtomicReference<>(State.IDLE);

    private final NodePool<?> pool;
    private volatile boolean retired;

    protected PooledConnection(NodePool<?> pool, Connection connection) {
        this.pool = pool;
        this.connection = connection;
    }

    /** For any thread. */
    public final State state() {
        return holder.get() instanceof State state ? state : State.IN_USE;
    }

    /** It is closed as soon as it is idle. */
    public final void retire() {
        retired = true;
    }

    /** For any thread. */
    protected final boolean isRetired() {
        return retired;
    }

    /** For any thread. */
    public final void doom() {
        holder.set(State.DOOMED);
    }

    final void closeIfDoomed() {
        if (retired) {
            holder.compareAndSet(State.IDLE, State.DOOMED);
        }
        if (state() == State.DOOMED) {
            close(Objects.requireNonNullElse(pool.closedBy(), DISPOSED));
        }
    }

    protected void close(Failure why) {
        doom();
        connection.close(why);
    }

    @Override
    public final boolean wantsHeartbeat() {
        return state() == State.IDLE;
    }

    @Override
    public final void onSilent() {
        retire();
        pool.pass();
    }

    @Override
    public final void onReplica() {
        pool.noteReplica();
    }

    @Override
    public void onClosed(Failure failure) {
        doom();
        pool.forget(this);
    }
}
