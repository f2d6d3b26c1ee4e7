package io.arknet.redis.internal.node;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.connection.Wire;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.node.PooledConnection.State;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The pool that gives each blocking command a connection to itself. Their number is bounded by the send queue's budget,
 * which is separate from that of ordinary calls, so consumers cannot crowd those out.
 */
final class BlockingConnections extends NodePool<BlockingConnections.Member> implements Wire, Recoverable {
    private static final int MOST_DIALS_AT_ONCE = 16;
    private static final long IDLE_LIFE = TimeUnit.SECONDS.toNanos(30);

    private final SendQueue sendQueue;
    private final Supplier<Role> expectedRole;
    private final Alarm eviction;
    /** What {@link #isWritable} has found: the oldest idle connection, so that the surplus goes unused and ages. */
    private @Nullable Member next;

    private boolean failing;
    private @Nullable Failure termination;

    BlockingConnections(Loop loop, Dialer dialer, SendQueue sendQueue, Supplier<Role> expectedRole) {
        super(loop, dialer, Integer.MAX_VALUE);
        this.expectedRole = expectedRole;
        this.sendQueue = sendQueue;
        this.eviction = new Alarm(loop, this::evict);
        loop.register(this);
    }

    @Override
    protected Member adopt(Connection connection, ServerInfo server) {
        failing = server.role() == Role.REPLICA && expectedRole() == Role.PRIMARY;
        sendQueue.noteOutage(null);
        if (connection.clientId() == 0) {
            // CLIENT UNBLOCK needs it, and RESP2's handshake does not tell it.
            InternalRequest.send(
                    connection,
                    List.of("CLIENT", "ID"),
                    reply -> connection.noteClientId(reply.reply() instanceof Reply.Int id ? id.asLong() : 0));
        }
        return new Member(connection);
    }

    @Override
    protected void serve() {
        sendQueue.pump();
    }

    @Override
    protected boolean needsMoreThan(int dials) {
        int waiting = sendQueue.backlog();
        return waiting > dials && dials < (failing ? 1 : MOST_DIALS_AT_ONCE) && waiting > dials + count(State.IDLE);
    }

    @Override
    protected void onDialFailed(RedisException failure) {
        sendQueue.noteOutage(failure);
        failing = true;
        pauseDialling();
    }

    @Override
    protected @Nullable Failure closedBy() {
        return termination;
    }

    @Override
    protected Role expectedRole() {
        return expectedRole.get();
    }

    @Override
    public boolean isWritable() {
        next = connections.stream().filter(Member::isReady).findFirst().orElse(null);
        return next != null;
    }

    @Override
    public boolean holdsWrites() {
        return next != null && next.connection.holdsWrites();
    }

    /** The send queue that feeds this one has kept each thread's order already. */
    @Override
    public boolean isSeveral() {
        return false;
    }

    /** Blocking commands keep no order among themselves. */
    @Override
    public boolean isIdle() {
        return true;
    }

    @Override
    public void offer(Request<?> request) {
        Member member = Objects.requireNonNull(next);
        member.holder.set(State.IN_USE);
        member.connection.offer(request);
        if (member.connection.isIdle()) {
            loop.execute(member::onProgress); // It was cancelled at the last moment.
        }
        member.connection.flush();
    }

    /** Ends each round of writing, so whatever is left in the send queue needs more connections. */
    @Override
    public void flush() {
        openLacking();
    }

    @Override
    public void sweep() {
        inUse().forEach(Connection::sweep);
    }

    @Override
    public void failBlocked(Failure failure) {
        inUse().forEach(connection -> connection.failBlocked(failure));
    }

    private List<Connection> inUse() {
        return connections.stream()
                .filter(member -> member.state() == State.IN_USE)
                .map(member -> member.connection)
                .toList();
    }

    /**
     * Closes the connections that the server no longer has, after a silence. Behind a proxy nothing else would end a
     * command that blocks for ever.
     *
     * @param seemDead what to assume if the server will not say
     */
    void closeThoseUnknownTo(Connection shared, boolean seemDead) {
        Failure gone = new Failure(ErrorCode.DISCONNECTED, "the server went silent; check it and the network");
        for (Connection blocked : inUse()) {
            InternalRequest.send(shared, List.of("CLIENT", "LIST", "ID", Long.toString(blocked.clientId())), reply -> {
                boolean says = !reply.isError() && blocked.clientId() != 0;
                String text = reply.text();
                if (says ? text.isEmpty() : seemDead && !ServerErrors.isTemporary(text)) {
                    loop.execute(() -> blocked.close(gone));
                }
            });
        }
        connections.forEach(Member::retire);
        pass();
    }

    void terminate(Failure failure) {
        termination = failure;
        loop.unregister(this);
        sendQueue.terminate(failure);
        closeAll();
    }

    private void evict() {
        for (Member member : connections) {
            if (member.state() == State.IDLE && member.idleUntil <= loop.now()) {
                member.retire();
            } else if (member.state() == State.IDLE) {
                eviction.ringBy(member.idleUntil);
            }
        }
        pass();
    }

    final class Member extends PooledConnection {
        private long idleUntil;
        private boolean fresh = true;

        Member(Connection connection) {
            super(BlockingConnections.this, connection);
            startIdling();
        }

        private boolean isReady() {
            return state() == State.IDLE && !isRetired() && connection.isWritable();
        }

        private void startIdling() {
            idleUntil = loop.now() + IDLE_LIFE;
            eviction.ringBy(idleUntil);
        }

        @Override
        public void onProgress() {
            if (connection.isIdle() && holder.compareAndSet(State.IN_USE, State.IDLE)) {
                fresh = false;
                startIdling();
            }
            pass();
        }

        @Override
        public boolean mayRetry(Request<?> request, ServerError refusal) {
            return refusal != ServerError.READONLY || expectedRole().expectsPrimary(!fresh);
        }
    }
}
