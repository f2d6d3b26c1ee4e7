package io.arknet.redis.internal.connection;

import io.arknet.redis.Protocol;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Asks a server for one field of its reply to {@code HELLO}, which needs no rights as {@code ROLE} or {@code INFO} would. */
public final class HelloQuery extends InternalRequest {
    private final String field;
    private @Nullable String value;

    /** @param protocol the connection's, which this leaves as it is */
    HelloQuery(Protocol protocol, String field) {
        super("HELLO", protocol == Protocol.RESP3 ? "3" : "2");
        this.field = field;
    }

    @Nullable
    String value() {
        return value;
    }

    /** Reports in a later task, with null if the server has not said by the deadline. */
    public static void ask(
            Loop loop,
            Connection connection,
            Protocol protocol,
            String field,
            long deadline,
            Consumer<@Nullable String> next) {
        HelloQuery query = new HelloQuery(protocol, field);
        Callbacks.afterDone(query, loop, (done, lost) -> next.accept(query.value));
        query.sendOn(connection, deadline);
    }

    /** As {@link #ask}, for the server's role. */
    public static void askRole(
            Loop loop, Connection connection, Protocol protocol, long deadline, Consumer<Role> next) {
        ask(loop, connection, protocol, "role", deadline, role -> next.accept(Role.named(role)));
    }

    @Override
    public void accept(int index, ReplyReader in) {
        for (int left = in.isAggregate() ? in.count() / 2 : 0; left > 0; left--) {
            if (in.text().equals(field)) {
                value = in.text();
            } else {
                in.skip();
            }
        }
    }
}
