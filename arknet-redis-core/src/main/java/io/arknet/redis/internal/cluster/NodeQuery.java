package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.node.Node;
import org.jspecify.annotations.Nullable;

/** A question of the client's own to a reachable node, whose asker looks for the answer when it is next run. */
final class NodeQuery {
    final Node node;
    final CommandSpec<Reply> question;
    private final SingleRequest<Reply> request;

    NodeQuery(Node node, CommandSpec<Reply> question, Runnable whenOver) {
        this.node = node;
        this.question = question;
        request = new SingleRequest<>(question, node.address().toString());
        Callbacks.whenDone(request, (reply, failure) -> whenOver.run());
        request.sendOn(requireNonNull(node.connection()), Deadlines.NEVER);
    }

    /** Whether an answer is still worth waiting for. */
    boolean isPending() {
        return !request.isDone() && node.isReachable();
    }

    @Nullable
    Reply answer() {
        return request.isDone() && !request.isCompletedExceptionally() ? request.join() : null;
    }
}
