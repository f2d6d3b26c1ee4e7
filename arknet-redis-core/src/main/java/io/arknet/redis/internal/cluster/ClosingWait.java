package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The {@code WAIT} or {@code WAITAOF} that ends a pipeline. It covers only its own connection, so it ends every node request,
 * redirected ones too, and the pipeline gets the lowest counts.
 */
final class ClosingWait {
    private final CommandSpec<?> command;
    private final List<ReplyReader> replies = new ArrayList<>();
    private @Nullable ReplyReader afterRefusalsOnly;

    ClosingWait(CommandSpec<?> command) {
        this.command = command;
    }

    CommandSpec<?> command() {
        return command;
    }

    /** @param followsWork false if the node refused all the commands before the wait, whose count then says nothing */
    void accept(ReplyReader reply, boolean followsWork) {
        if (followsWork) {
            replies.add(reply.copy());
        } else {
            afterRefusalsOnly = reply.copy();
        }
    }

    ReplyReader result() {
        return replies.isEmpty()
                ? requireNonNull(afterRefusalsOnly)
                : Merges.unlessError(replies, false, Merges::least);
    }
}
