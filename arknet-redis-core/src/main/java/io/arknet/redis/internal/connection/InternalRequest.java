package io.arknet.redis.internal.connection;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command that the client sends for its own ends, and for whose reply nobody waits. */
public class InternalRequest extends Request<Void> {
    private final CommandSpec<?> command;
    private @Nullable String error;

    public InternalRequest(String... arguments) {
        this(CommandSpec.raw(arguments));
    }

    InternalRequest(CommandSpec<?> command) {
        super(Cost.NONE);
        this.command = command;
    }

    /** Sends a command with no deadline. The reader gets its reply, if any comes, and closes the connection by throwing. */
    public static void send(Connection connection, List<String> command, Consumer<ReplyReader> reader) {
        new InternalRequest(command.toArray(String[]::new)) {
            @Override
            public void accept(int index, ReplyReader reply) {
                reader.accept(reply);
            }
        }.sendOn(connection, Deadlines.NEVER);
    }

    /** The server's error, if that was the reply and a subclass has not taken it. */
    final @Nullable String error() {
        return error;
    }

    @Override
    public final int size() {
        return 1;
    }

    @Override
    public final CommandSpec<?> command(int index) {
        return command;
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        error = reply.isError() ? ServerErrors.withoutArguments(reply.text()) : null;
    }

    @Override
    public final void finish() {
        succeed(null);
    }

    @Override
    protected final RedisException exception(Failure failure, boolean written) {
        return failure.toException(command.name(), "the server", written);
    }
}
