package io.arknet.redis.internal.connection;

import org.jspecify.annotations.Nullable;

/** What the server said of itself in reply to {@code HELLO}, which RESP2 does not send. */
public record ServerInfo(@Nullable String name, @Nullable String version, Role role) {
    public static final ServerInfo UNKNOWN = new ServerInfo(null, null, Role.UNKNOWN);

    ServerInfo as(Role told) {
        return new ServerInfo(name, version, told);
    }
}
