package io.arknet.redis.internal.pubsub;

import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Subscribes to or unsubscribes from some topics, and succeeds with a given value if the server confirms them all. */
class TopicRequest<T> extends Request<T> {
    private final List<? extends CommandSpec<?>> commands;
    private final String endpoint;
    private final T result;
    private @Nullable ServerException refusal;

    TopicRequest(String verb, List<Topic> topics, String endpoint, T result) {
        this(topics.stream().map(topic -> topic.command(verb)).toList(), endpoint, result);
    }

    private TopicRequest(List<? extends CommandSpec<?>> commands, String endpoint, T result) {
        super(commands.stream().mapToLong(CommandSpec::encodedSize).sum());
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

    @Override
    public final void accept(int index, ReplyReader reply) {
        if (reply.isError() && refusal == null) {
            refusal = ServerErrors.exception(command(index).name(), endpoint, reply.text());
        }
    }

    /** Called on the IO thread once the server has confirmed every topic, and before the next message is read. */
    void confirmed() {}

    @Override
    public final void finish() {
        if (refusal != null) {
            fail(refusal);
        } else if (!isSettled()) {
            confirmed();
            succeed(result);
        }
    }

    @Override
    protected final RedisException exception(Failure failure, boolean written) {
        return failure.toException(command(0).name(), endpoint, written);
    }
}
