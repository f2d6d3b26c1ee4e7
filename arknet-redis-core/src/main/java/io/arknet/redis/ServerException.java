package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/** The server's error reply to a typed command. The connection is unharmed. */
public final class ServerException extends RedisException {
    private static final long serialVersionUID = 1L;

    private final String error;

    public ServerException(String error, boolean mayHaveRun, String message, @Nullable Throwable cause) {
        super(ErrorCode.SERVER_ERROR, mayHaveRun, message, cause);
        this.error = error;
    }

    /** The server's text, such as {@code ERR value is not an integer or out of range}. */
    public String error() {
        return error;
    }

    /** The first word of the server's text, such as {@code WRONGTYPE}. */
    public String prefix() {
        return new Reply.SimpleError(error).prefix();
    }
}
