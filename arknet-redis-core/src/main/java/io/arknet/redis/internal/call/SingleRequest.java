package io.arknet.redis.internal.call;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command. */
public class SingleRequest<T extends @Nullable Object> extends Request<T> {
    private final CommandSpec<T> command;
    private final String endpoint;
    private @Nullable T value;
    private @Nullable RedisException error;
    private @Nullable ServerError refusal;

    public SingleRequest(CommandSpec<T> command, String endpoint) {
        super(Cost.of(command));
        this.command = command;
        this.endpoint = endpoint;
    }

    @Override
    public int size() {
        return 1;
    }

    @Override
    public CommandSpec<?> command(int index) {
        return command;
    }

    @Override
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        command.writeTo(writer);
    }

    @Override
    protected boolean isRepeatable(int answered) {
        return readsOnly();
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        refusal = refusalOf(command, reply);
        error = null;
        if (!isSettled()) {
            try {
                value = command.decode(reply, endpoint);
            } catch (RedisException e) {
                error = e;
            }
        }
    }

    /** A script can write and then return any error, so none of its errors counts as a refusal. */
    static @Nullable ServerError refusalOf(CommandSpec<?> command, ReplyReader reply) {
        ServerError refusal = RetryPolicy.refusalIn(reply);
        return refusal == null || command.is(Trait.SCRIPT) ? null : refusal;
    }

    /** Completes it with a reply that came for another request. */
    public void answerWith(ReplyReader reply) {
        accept(0, reply);
        finish();
    }

    void answerEmpty() {
        succeed(command.emptyResult());
    }

    /** Fails it as the request that it waited for did. */
    public void failLike(RedisException shared) {
        fail(new RedisException(
                shared.code(), shared.mayHaveRun(), String.valueOf(shared.getMessage()), shared.getCause()));
    }

    @Override
    public @Nullable ServerError refusal() {
        return refusal;
    }

    @Override
    public void finish() {
        if (error == null) {
            succeed(value);
        } else {
            fail(error);
        }
    }

    @Override
    protected RedisException exception(Failure failure, boolean written) {
        return failure.toException(command.name().isEmpty() ? "A command" : command.name(), endpoint, written);
    }
}
