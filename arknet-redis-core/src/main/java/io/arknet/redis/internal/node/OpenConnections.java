package io.arknet.redis.internal.node;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.ServerInfo;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** The connections and dials to one server, whoever owns them, for when that server is replaced. */
public final class OpenConnections {
    private final List<Connection> connections = new ArrayList<>();
    private final Set<Dialer.Outcome> dials = new LinkedHashSet<>();
    private boolean holdingWrites;

    /** A dialer whose dials and connections are recorded here. */
    Dialer tracking(Dialer direct) {
        return direct.dialling((outcome, since) -> {
            Dialer.Outcome dial = new TrackedDial(outcome);
            direct.dial(since, dial);
            dials.add(dial);
        });
    }

    public void add(Connection connection) {
        connections.removeIf(old -> !old.isOpen());
        connections.add(connection);
        if (holdingWrites) {
            connection.holdWrites(true);
        }
    }

    /** Applies to those that are added later, too. */
    public void holdWrites(boolean held) {
        if (holdingWrites != held) {
            holdingWrites = held;
            List.copyOf(connections).forEach(connection -> connection.holdWrites(held));
        }
    }

    /** Their owners then do what they do after any loss. */
    public void closeAll(Failure failure) {
        List<Connection> all = List.copyOf(connections);
        connections.clear();
        all.forEach(connection -> connection.close(failure));
    }

    /** As {@link #closeAll}, and fails the dials under way. */
    void sever(Failure failure, String endpoint) {
        List<Dialer.Outcome> underWay = List.copyOf(dials);
        closeAll(failure);
        underWay.forEach(dial -> dial.onFailed(failure.toException("Connecting", endpoint, false)));
    }

    private final class TrackedDial implements Dialer.Outcome {
        private final Dialer.Outcome outcome;

        TrackedDial(Dialer.Outcome outcome) {
            this.outcome = outcome;
        }

        @Override
        public void onReady(Connection connection, ServerInfo server) {
            if (dials.remove(this)) {
                add(connection);
                outcome.onReady(connection, server);
            } else {
                connection.close(Failure.CANCELLED);
            }
        }

        @Override
        public void onFailed(RedisException failure) {
            if (dials.remove(this)) {
                outcome.onFailed(failure);
            }
        }
    }
}
