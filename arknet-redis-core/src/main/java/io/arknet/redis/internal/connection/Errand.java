package io.arknet.redis.internal.connection;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.resp.ReplyReader;

/** A command that the client sends for its own ends, and for whose reply nobody waits. */
public class Errand extends Request<Void> {
    private final CommandSpec<?> command;

    public Errand(String... arguments) {
        super(0);
        this.command = CommandSpec.raw(arguments);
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
    protected void accept(int index, ReplyReader reply) {}

    @Override
    protected final void finish() {
        succeed(null);
    }

    @Override
    protected final RedisException exception(Failure failure, boolean written) {
        return failure.toException(command.name(), "the server", written);
    }
}
