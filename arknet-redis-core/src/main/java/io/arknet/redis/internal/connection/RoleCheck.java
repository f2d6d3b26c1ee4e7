package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;

/**
 * Hands a new connection over only if the server itself confirms the role that others have given it. A demoted primary
 * would refuse writes, and a replica that has restarted as a primary may be empty.
 */
public record RoleCheck(Loop loop, Role required, Protocol protocol, long deadline, Dialer.Outcome outcome)
        implements Dialer.Outcome {
    /** A dialer whose every connection is checked. */
    public static Dialer around(Loop loop, Dialer dialer, Role required, Protocol protocol, Duration connectTimeout) {
        return dialer.dialling((outcome, since) -> dialer.dial(
                since, new RoleCheck(loop, required, protocol, Deadlines.after(since, connectTimeout), outcome)));
    }

    @Override
    public void onReady(Connection connection, ServerInfo server) {
        if (server.role() == Role.UNKNOWN) {
            HelloQuery.askRole(loop, connection, protocol, deadline, role -> confirm(connection, server.as(role)));
        } else {
            confirm(connection, server);
        }
    }

    private void confirm(Connection connection, ServerInfo server) {
        if (server.role() == required && connection.isOpen()) {
            outcome.onReady(connection, server);
        } else {
            String message = server.role() == Role.UNKNOWN && connection.isOpen()
                    ? "It did not say whether it is one; check that the user may run HELLO (+hello)."
                    : "It did not confirm that it is one; a failover may be under way.";
            connection.close(Failure.CANCELLED);
            onFailed(new RedisException(ErrorCode.CONNECTION_FAILED, false, message, null));
        }
    }

    @Override
    public void onFailed(RedisException failure) {
        outcome.onFailed(failure);
    }
}
