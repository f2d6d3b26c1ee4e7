package io.arknet.redis;

/** One command of a {@linkplain CommandRunner#load bulk load} that the server answered with an error. */
public final class LoadError {
    private final long index;
    private final Command<?> command;
    private final RedisException cause;

    LoadError(long index, Command<?> command, RedisException cause) {
        this.index = index;
        this.command = command;
        this.cause = cause;
    }

    /** How many commands came before it. */
    public long index() {
        return index;
    }

    public Command<?> command() {
        return command;
    }

    public RedisException cause() {
        return cause;
    }

    @Override
    public String toString() {
        return "Command " + index + ": " + cause.getMessage();
    }
}
