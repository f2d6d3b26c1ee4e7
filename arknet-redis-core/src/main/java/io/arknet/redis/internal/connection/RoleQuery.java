package io.arknet.redis.internal.connection;

import io.arknet.redis.Protocol;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.function.Consumer;

/** Asks a server for its role. {@code HELLO} tells it, and needs no rights as {@code ROLE} would. */
public final class RoleQuery extends InternalRequest {
    private Role role = Role.UNKNOWN;

    /** @param protocol the connection's, which this leaves as it is */
    private RoleQuery(Protocol protocol) {
        super("HELLO", protocol == Protocol.RESP3 ? "3" : "2");
    }

    /** Reports in a later task, with {@link Role#UNKNOWN} if the server has not said by the deadline. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    public static void ask(Loop loop, Connection connection, Protocol protocol, long deadline, Consumer<Role> next) {
        RoleQuery query = new RoleQuery(protocol);
        query.whenComplete(
                Callbacks.internal((done, lost) -> loop.executeUnlessStopped(() -> next.accept(query.role))));
        query.sendOn(connection, deadline);
    }

    /** As {@link #ask}, for a new connection. It reports at once if the handshake has told, as RESP3's does. */
    public static void askUnlessKnown(
            Loop loop,
            Connection connection,
            ServerInfo server,
            Protocol protocol,
            long deadline,
            Consumer<Role> next) {
        if (server.role() == Role.UNKNOWN) {
            ask(loop, connection, protocol, deadline, next);
        } else {
            next.accept(server.role());
        }
    }

    @Override
    public void accept(int index, ReplyReader in) {
        for (int left = in.isAggregate() ? in.count() / 2 : 0; left > 0; left--) {
            if (in.text().equals("role")) {
                role = in.text().equals("master") ? Role.PRIMARY : Role.REPLICA;
            } else {
                in.skip();
            }
        }
    }
}
