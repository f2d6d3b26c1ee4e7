package io.arknet.redis.internal.pool;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.ServerInfo;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** Dials and resets that end when and how the test says, on connections that carry no commands. */
final class FakeDialer implements Dialer {
    final Deque<Outcome> dials = new ArrayDeque<>();
    final Deque<Runnable> resets = new ArrayDeque<>();
    final List<FakeConnection> connections = new ArrayList<>();
    RuntimeException dialFailure;
    private int mostAtOnce;

    @Override
    public void dial(long since, Outcome outcome) {
        if (dialFailure != null) {
            throw dialFailure;
        }
        dials.add(outcome);
        mostAtOnce = Math.max(mostAtOnce, dials.size() + open());
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {
        resets.add(whenClean);
    }

    FakeConnection connect() {
        FakeConnection connection = new FakeConnection();
        connections.add(connection);
        dials.remove().onReady(connection, ServerInfo.UNKNOWN);
        return connection;
    }

    void refuse() {
        dials.remove().onFailed(new RedisException(ErrorCode.CONNECTION_FAILED, false, "refused", null));
    }

    int open() {
        return (int) connections.stream().filter(Connection::isOpen).count();
    }

    /** The most connections that were ever open or being opened together. */
    int mostAtOnce() {
        return mostAtOnce;
    }

    static final class FakeConnection implements Connection {
        @Override
        public Listener listener() {
            return listener;
        }

        @Override
        public long heardAt() {
            return 0;
        }

        @Override
        public void holdWrites(boolean held) {}

        @Override
        public long clientId() {
            return 0;
        }

        @Override
        public void noteClientId(long id) {}

        RuntimeException closeFailure;
        int closeAttempts;
        private Listener listener = new Listener() {};
        private boolean open = true;

        void drop() {
            end(new Failure(ErrorCode.DISCONNECTED, "the server hung up"));
        }

        @Override
        public void close(Failure failure) {
            closeAttempts++;
            if (closeFailure != null) {
                throw closeFailure;
            }
            end(failure);
        }

        private void end(Failure failure) {
            if (open) {
                open = false;
                listener.onClosed(failure);
            }
        }

        @Override
        public void listen(Listener owner) {
            listener = owner;
        }

        @Override
        public boolean isOpen() {
            return open;
        }

        @Override
        public boolean isIdle() {
            return true;
        }

        @Override
        public boolean isWritable() {
            return open;
        }

        @Override
        public void write(Request<?> request) {
            throw new AssertionError("The pool wrote " + request.command(0));
        }

        @Override
        public void sortWith(Sorter sorter) {}

        @Override
        public void stopDraining() {}

        @Override
        public void flush() {}

        @Override
        public void sweep() {}

        @Override
        public void failBlocked(Failure failure) {}
    }
}
