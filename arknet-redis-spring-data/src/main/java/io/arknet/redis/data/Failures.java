package io.arknet.redis.data;

import io.arknet.redis.RedisException;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;

/** The client's failures as the exceptions that Spring's callers catch. The original is always the cause. */
final class Failures {
    private Failures() {}

    static DataAccessException translate(RedisException failure) {
        String message = String.valueOf(failure.getMessage());
        return switch (failure.code()) {
            case NOT_CONNECTED, DISCONNECTED, CONNECTION_FAILED, HANDSHAKE_FAILED ->
                new RedisConnectionFailureException(message, failure);
            case TIMEOUT ->
                foundNoServer(failure)
                        ? new RedisConnectionFailureException(message, failure)
                        : new QueryTimeoutException(message, failure);
            case INVALID_COMMAND, UNSUPPORTED_COMMAND, OPERATION_NOT_SUPPORTED ->
                new InvalidDataAccessApiUsageException(message, failure);
            case SERVER_ERROR, QUEUE_FULL, CANCELLED, PROTOCOL_ERROR, RESPONSE_LIMIT, CLOSED ->
                new RedisSystemException(message, failure);
        };
    }

    static DataAccessException noSentinels() {
        return new InvalidDataAccessResourceUsageException(
                "RedisSentinelConnection is not supported; to send SENTINEL commands, connect a RedisClient to a sentinel");
    }

    /** A call that spent its time waiting for a connection has the last attempt's failure as its cause. */
    private static boolean foundNoServer(RedisException timeout) {
        return !timeout.mayHaveRun() && timeout.getCause() != null;
    }
}
