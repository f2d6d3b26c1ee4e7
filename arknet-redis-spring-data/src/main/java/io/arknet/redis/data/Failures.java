package io.arknet.redis.data;

import io.arknet.redis.RedisException;
import io.arknet.redis.ServerException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;

/** The client's failures as the exceptions that Spring's callers catch. The client's own is the cause. */
final class Failures {
    private static final String NO_SUCH_KEY = "ERR no such key";

    private Failures() {}

    static DataAccessException translate(RedisException failure) {
        String message = String.valueOf(failure.getMessage());
        if (failure instanceof ServerException refusal) {
            return new RedisSystemException(message, inServersWords(refusal));
        }
        return switch (failure.code()) {
            case NOT_CONNECTED, DISCONNECTED, CONNECTION_FAILED, HANDSHAKE_FAILED ->
                new RedisConnectionFailureException(message, failure);
            case TIMEOUT ->
                foundNoServer(failure)
                        ? new RedisConnectionFailureException(message, failure)
                        : new QueryTimeoutException(message, failure);
            case INVALID_COMMAND, UNSUPPORTED_COMMAND, OPERATION_NOT_SUPPORTED, REQUEST_TOO_LARGE ->
                new InvalidDataAccessApiUsageException(message, failure);
            case SERVER_ERROR, QUEUE_FULL, CANCELLED, PROTOCOL_ERROR, RESPONSE_LIMIT, CLOSED, CODEC_ERROR, CONFLICT ->
                new RedisSystemException(message, failure);
        };
    }

    static DataAccessException closedConnection() {
        return new RedisSystemException("The connection is closed, by close() or by closing a cursor", null);
    }

    /** Spring Session lets a rename fail only if the innermost cause's message starts with the server's words. */
    static DataAccessException noSuchKey(String message) {
        return new RedisSystemException(message, new ServerException(NO_SUCH_KEY, true, NO_SUCH_KEY, null));
    }

    /** Applications test whether a cause's message starts with the server's word, such as {@code BUSYGROUP}. */
    private static ServerException inServersWords(ServerException refusal) {
        ServerException cause = refusal.getCause() instanceof ServerException first ? inServersWords(first) : null;
        return new ServerException(refusal.error(), refusal.mayHaveRun(), refusal.error(), cause);
    }

    /** A call that spent its time waiting for a connection has the last attempt's failure as its cause. */
    private static boolean foundNoServer(RedisException timeout) {
        return !timeout.mayHaveRun() && timeout.getCause() != null;
    }
}
