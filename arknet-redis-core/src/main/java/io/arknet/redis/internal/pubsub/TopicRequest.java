package io.arknet.redis.internal.pubsub;

import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands on a subscribed connection. It succeeds with a given value if the server refuses none. */
class TopicRequest<T> extends Request<T> {
    private final List<? extends CommandSpec<?>> commands;
    private final String endpoint;
    private final T result;
    private @Nullable ServerException refusal;
    private int refusedAt;

    TopicRequest(List<? extends CommandSpec<?>> commands, String endpoint, T result) {
        super(Cost.of(commands.size(), commands::get));
        this.commands = commands;
        this.endpoint = endpoint;
        this.result = result;
    }

    @Override
    public final int size() {
        return commands.size();
    }

    @Override
    public final CommandSpec<?> command(int index) {
        return commands.get(index);
    }

    /** The index of the first command that the server has refused, or 0. */
    final int refusedAt() {
        return refusedAt;
    }

    @Override
    public final void accept(int index, ReplyReader reply) {
        if (reply.isError() && refusal == null) {
            refusal = ServerErrors.exception(command(index), endpoint, reply.text());
            refusedAt = index;
        }
    }

    @Override
    public final void finish() {
        if (refusal == null) {
            succeed(result);
        } else {
            fail(refusal);
        }
    }

    final void refuse(ServerException why) {
        fail(why);
    }

    @Override
    protected final RedisException exception(Failure failure, boolean written) {
        return failure.toException(command(0).name(), endpoint, written);
    }
}
