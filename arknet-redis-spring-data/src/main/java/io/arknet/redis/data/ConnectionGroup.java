package io.arknet.redis.data;

import org.jspecify.annotations.Nullable;

/** The commands that Spring puts on the connection itself. */
final class ConnectionGroup extends CommandGroup {
    ConnectionGroup(Session session) {
        super(session);
    }

    void select(int database) {
        session.keepLease();
        callUnreported(() -> COMMANDS.select(database));
    }

    byte @Nullable [] echo(byte[] message) {
        return call(() -> COMMANDS.echo(message));
    }

    @Nullable
    String ping() {
        return call(COMMANDS::ping);
    }

    @Nullable
    Long publish(byte[] channel, byte[] message) {
        return call(() -> COMMANDS.publish(channel, message));
    }
}
