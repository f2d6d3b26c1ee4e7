package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/** An error with which the server turns a command away for reasons that pass. Named by the error's prefix. */
public enum Refusal {
    READONLY(ServerError.READONLY),
    MASTERDOWN(ServerError.MASTERDOWN),
    LOADING(ServerError.LOADING);

    private final ServerError error;

    Refusal(ServerError error) {
        this.error = error;
    }

    /** The refusal of this command. A script can write and then return any error, so none of its errors counts. */
    public static @Nullable Refusal of(CommandSpec<?> command, ReplyReader reply) {
        Refusal refusal = in(reply);
        return refusal == null || command.is(Trait.SCRIPT) ? null : refusal;
    }

    /** Looks at a whole reply without consuming it. */
    public static @Nullable Refusal in(ReplyReader reply) {
        ServerError error = ServerError.in(reply);
        if (error != null) {
            for (Refusal refusal : values()) {
                if (refusal.error == error) {
                    return refusal;
                }
            }
        }
        return null;
    }

    /** Whether only a replica says this. */
    boolean marksReplica() {
        return error.means(ServerError.Meaning.FROM_REPLICA);
    }
}
