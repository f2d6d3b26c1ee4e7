package io.arknet.redis;

import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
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

    /** Whether the error tends to pass by itself, as while a server loads its data, runs a long script or fails over. */
    public boolean isTransient() {
        return ServerErrors.isTemporary(error) || ServerError.of(error).means(ServerError.Meaning.RETRYABLE);
    }

    /**
     * Whether nothing ran because a cluster node does not serve the keys now. A lease gives this where a client would
     * follow the slot: take a new lease and start again.
     */
    public boolean isRedirect() {
        // A discarded transaction has the redirect as its cause.
        ServerException first = getCause() instanceof ServerException queueing ? queueing : this;
        return !mayHaveRun() && ServerErrors.isRedirect(first.error);
    }
}
