package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;

/**
 * A dialer that hands a connection over only if the server itself confirms the role that others have given it. A demoted
 * primary would refuse writes, and a replica that has restarted as a primary may be empty.
 */
public record RoleCheck(Loop loop, Dialer dialer, Role required, Protocol protocol, Duration connectTimeout)
        implements Dialer {
    @Override
    public void dial(long since, Outcome outcome) {
        dialer.dial(since, new Outcome() {
            @Override
            public void onReady(Connection connection, ServerInfo server) {
                if (server.role() == Role.UNKNOWN) {
                    HelloQuery.askRole(
                            loop,
                            connection,
                            protocol,
                            Deadlines.after(since, connectTimeout),
                            role -> confirm(connection, server.as(role), outcome));
                } else {
                    confirm(connection, server, outcome);
                }
            }

            @Override
            public void onFailed(RedisException failure) {
                outcome.onFailed(failure);
            }
        });
    }

    private void confirm(Connection connection, ServerInfo server, Outcome outcome) {
        if (server.role() == required && connection.isOpen()) {
            outcome.onReady(connection, server);
        } else {
            connection.close(Failure.CANCELLED);
            String message = "It did not confirm that it is one; a failover may be under way.";
            outcome.onFailed(new RedisException(ErrorCode.CONNECTION_FAILED, false, message, null));
        }
    }

    @Override
    public void reset(Connection connection, Runnable whenClean) {
        dialer.reset(connection, whenClean);
    }
}
