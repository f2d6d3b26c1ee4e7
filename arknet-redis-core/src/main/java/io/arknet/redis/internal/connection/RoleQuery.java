package io.arknet.redis.internal.connection;

import io.arknet.redis.Protocol;
import io.arknet.redis.internal.resp.ReplyReader;

/** Asks a server for its role. {@code HELLO} tells it, and needs no rights as {@code ROLE} would. */
public final class RoleQuery extends Errand {
    private Role role = Role.UNKNOWN;

    /** @param protocol the connection's, which this leaves as it is */
    public RoleQuery(Protocol protocol) {
        super("HELLO", protocol == Protocol.RESP3 ? "3" : "2");
    }

    /** {@link Role#UNKNOWN} unless the server has said. */
    public Role role() {
        return role;
    }

    @Override
    protected void accept(int index, ReplyReader in) {
        for (int left = in.isAggregate() ? in.count() / 2 : 0; left > 0; left--) {
            if (in.text().equals("role")) {
                role = in.text().equals("master") ? Role.PRIMARY : Role.REPLICA;
            } else {
                in.skip();
            }
        }
    }
}
