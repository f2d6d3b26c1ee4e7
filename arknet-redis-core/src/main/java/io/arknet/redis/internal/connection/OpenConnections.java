package io.arknet.redis.internal.connection;

import java.util.ArrayList;
import java.util.List;

/** The connections that a dialer has handed out, for when their server is replaced. */
public final class OpenConnections {
    private final List<Connection> connections = new ArrayList<>();
    private boolean holdingWrites;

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
}
