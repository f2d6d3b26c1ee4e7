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
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Gives each blocking command a connection to itself, opened on demand and kept for a while for the next. Their number
 * is bounded by the send queue's budget, which is separate from that of ordinary calls, so consumers cannot crowd those out.
 */
final class BlockingConnections implements Wire, Dialer.Outcome, Recoverable {
    private static final int MOST_DIALS_AT_ONCE = 16;
    private static final long IDLE_LIFE = TimeUnit.SECONDS.toNanos(30);

    private final Loop loop;
    private final Dialer dialer;
    private final SendQueue sendQueue;
    private final Supplier<Role> expectedRole;
    private final Set<Lane> busy = new LinkedHashSet<>();
    /** Most recently used last, so that the surplus ages at the other end. */
    private final List<Lane> idle = new ArrayList<>();

    private final Backoff backoff = new Backoff();
    private final Alarm redial;
    private final Alarm eviction;
    private int dialling;
    private boolean failing;
    private boolean paused;
    private boolean terminated;
    private @Nullable Runnable whenNoneBusy;

    BlockingConnections(Loop loop, Dialer dialer, SendQueue sendQueue, Supplier<Role> expectedRole) {
        this.expectedRole = expectedRole;
        this.loop = loop;
        this.dialer = dialer;
        this.sendQueue = sendQueue;
        this.eviction = new Alarm(loop, this::evict);
        this.redial = new Alarm(loop, () -> {
            paused = false;
            sendQueue.pump();
        });
        loop.register(this);
    }

    @Override
    public boolean isWritable() {
        return !idle.isEmpty() && idle.get(idle.size() - 1).connection.isOpen();
    }

    @Override
    public boolean holdsWrites() {
        return !idle.isEmpty() && idle.get(idle.size() - 1).connection.holdsWrites();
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
        Lane lane = idle.get(idle.size() - 1);
        busy.add(lane);
        idle.remove(idle.size() - 1);
        lane.connection.offer(request);
        if (lane.connection.isIdle()) {
            loop.execute(lane::onProgress); // It was cancelled at the last moment.
        }
        lane.connection.flush();
    }

    /** Ends each round of writing, so whatever is left in the send queue needs more connections. */
    @Override
    public void flush() {
        int wanted = Math.min(sendQueue.backlog(), failing ? 1 : MOST_DIALS_AT_ONCE);
        for (; dialling < wanted && !paused && !terminated; dialling++) {
            dialer.dial(loop.now(), this);
        }
    }

    @Override
    public void sweep() {
        List.copyOf(busy).forEach(lane -> lane.connection.sweep());
    }

    @Override
    public void failBlocked(Failure failure) {
        List.copyOf(busy).forEach(lane -> lane.connection.failBlocked(failure));
    }

    /** Reports when no connection has anything left to do, such as putting an element back. */
    void whenNoneBusy(Runnable action) {
        whenNoneBusy = action;
        reportIfNoneBusy();
    }

    private void reportIfNoneBusy() {
        Runnable action = whenNoneBusy;
        if (action != null && busy.isEmpty()) {
            whenNoneBusy = null;
            action.run();
        }
    }

    @Override
    public void recover() {
        busy.clear();
        idle.clear();
        dialling = 0;
        paused = false;
    }

    /**
     * Closes the connections that the server no longer has, after a silence. Behind a proxy nothing else would end a
     * command that blocks for ever.
     *
     * @param seemDead what to assume if the server will not say
     */
    void closeThoseUnknownTo(Connection shared, boolean seemDead) {
        Failure gone = new Failure(ErrorCode.DISCONNECTED, "the server went silent; check it and the network");
        close(idle.stream(), gone);
        for (Lane lane : List.copyOf(busy)) {
            new InternalRequest("CLIENT", "LIST", "ID", Long.toString(lane.connection.clientId())) {
                @Override
                public void accept(int index, ReplyReader reply) {
                    boolean says = !reply.isError() && lane.connection.clientId() != 0;
                    String text = reply.text();
                    if (says ? text.isEmpty() : seemDead && !ServerErrors.isTemporary(text)) {
                        loop.execute(() -> lane.connection.close(gone));
                    }
                }
            }.sendOn(shared, Deadlines.NEVER);
        }
    }

    void terminate(Failure failure) {
        terminated = true;
        loop.unregister(this);
        sendQueue.terminate(failure);
        close(Stream.concat(busy.stream(), idle.stream()), failure);
    }

    private void close(Stream<Lane> lanes, Failure failure) {
        List<Lane> doomed = lanes.toList();
        // First, because each close pumps the send queue, which must not write on the next to go.
        idle.removeAll(doomed);
        doomed.forEach(lane -> lane.connection.close(failure));
    }

    @Override
    public void onReady(Connection connection, ServerInfo server) {
        dialling = Math.max(0, dialling - 1);
        if (terminated) {
            connection.close(Failure.CANCELLED);
            return;
        }
        failing = server.role() == Role.REPLICA && expectedRole.get() == Role.PRIMARY;
        sendQueue.noteOutage(null);
        Lane lane = new Lane(connection);
        connection.listen(lane);
        if (connection.clientId() == 0) {
            askForClientId(connection);
        }
        rest(lane);
    }

    /** {@code CLIENT UNBLOCK} needs it, and RESP2's handshake does not tell it. */
    private static void askForClientId(Connection connection) {
        new InternalRequest("CLIENT", "ID") {
            @Override
            public void accept(int index, ReplyReader reply) {
                connection.noteClientId(reply.reply() instanceof Reply.Int id ? id.asLong() : 0);
            }
        }.sendOn(connection, Deadlines.NEVER);
    }

    @Override
    public void onFailed(RedisException failure) {
        dialling = Math.max(0, dialling - 1);
        sendQueue.noteOutage(failure);
        pauseDialling();
    }

    private void pauseDialling() {
        failing = true;
        if (!paused) {
            paused = true;
            redial.ringBy(loop.now() + backoff.next());
        }
    }

    private void rest(Lane lane) {
        lane.expiry = loop.now() + IDLE_LIFE;
        idle.add(lane);
        eviction.ringBy(lane.expiry);
        sendQueue.pump();
        reportIfNoneBusy();
    }

    private void evict() {
        while (!idle.isEmpty() && idle.get(0).expiry <= loop.now()) {
            idle.remove(0).connection.close(Failure.CANCELLED);
        }
        if (!idle.isEmpty()) {
            eviction.ringBy(idle.get(0).expiry);
        }
    }

    private final class Lane implements Connection.Listener {
        private final Connection connection;
        private long expiry;
        private boolean fresh = true;
        private boolean demoted;

        Lane(Connection connection) {
            this.connection = connection;
        }

        @Override
        public void onProgress() {
            if (demoted && connection.isIdle()) {
                pauseDialling();
                close(Stream.concat(Stream.of(this), idle.stream()), Failure.CANCELLED);
            } else if (connection.isIdle() && busy.remove(this)) {
                fresh = false;
                backoff.reset();
                rest(this);
            } else if (sendQueue.backlog() > 0) {
                sendQueue.pump(); // Writes may no longer be held.
            }
        }

        @Override
        public boolean wantsHeartbeat() {
            return true;
        }

        @Override
        public void onSilent() {
            if (idle.contains(this)) {
                connection.close(Failure.CANCELLED);
            }
        }

        @Override
        public void onReplica() {
            demoted = expectedRole.get() != Role.REPLICA;
        }

        @Override
        public boolean mayRetry(Request<?> request, ServerError refusal) {
            return refusal != ServerError.READONLY
                    || switch (expectedRole.get()) {
                        case PRIMARY -> true;
                        case REPLICA -> false;
                        // RESP2 does not say, so a new connection has the last word.
                        case UNKNOWN -> !fresh;
                    };
        }

        @Override
        public void onClosed(Failure failure) {
            busy.remove(this);
            idle.remove(this);
            sendQueue.pump();
            reportIfNoneBusy();
        }
    }
}
