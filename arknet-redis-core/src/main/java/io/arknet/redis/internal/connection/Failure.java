package io.arknet.redis.internal.connection;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.resp.RespException;
import org.jspecify.annotations.Nullable;

/**
 * Why requests fail, apart from what differs for each of them.
 *
 * @param reason what happened and what to do, as the end of a sentence that names the command and the endpoint
 */
public record Failure(
        ErrorCode code, String reason, @Nullable Throwable cause) {
    public static final Failure CANCELLED = new Failure(ErrorCode.CANCELLED, "the call was cancelled");
    public static final Failure INTERRUPTED = new Failure(ErrorCode.CANCELLED, "the calling thread was interrupted");
    public static final Failure EXHAUSTED = exhausted(null);
    static final Failure UNANSWERED = new Failure(
            ErrorCode.TIMEOUT,
            "no reply came in time; see SLOWLOG and the network, or raise command_timeout or the call's own");

    public Failure(ErrorCode code, String reason) {
        this(code, reason, null);
    }

    /** An error such as a full heap has stopped the client half way. */
    public static Failure exhausted(@Nullable Throwable error) {
        String reason = "an error inside the client, such as a full heap or stack, cut it short; see the log";
        return new Failure(ErrorCode.DISCONNECTED, reason, error);
    }

    /** Reading or writing has thrown this. */
    static Failure broken(Throwable cause) {
        if (cause instanceof RespException broken) {
            return new Failure(broken.code(), "the connection was closed because " + broken.getMessage(), cause);
        }
        String reason = "the connection broke (" + cause + "); check the network and the server's log";
        return new Failure(ErrorCode.DISCONNECTED, reason, cause);
    }

    static Failure oversized(String limit) {
        String reason = "the reply exceeds " + limit + "; read less at once or raise the limit";
        return new Failure(ErrorCode.RESPONSE_LIMIT, reason);
    }

    public static Failure unreachable(@Nullable Throwable lastDialFailure) {
        String reason = "the server has been unreachable for longer than command_timeout; check that it is up";
        return new Failure(ErrorCode.CONNECTION_FAILED, reason, lastDialFailure);
    }

    public static Failure notReconnecting(Throwable why) {
        return new Failure(
                ErrorCode.NOT_CONNECTED, "the connection is gone and reconnect is false; make a new client", why);
    }

    public static Failure acrossSlots(String whose) {
        String cure = "give them the same hash tag, as in {user:1}:name and {user:1}:cart";
        return new Failure(ErrorCode.UNSUPPORTED_COMMAND, whose + " keys are in different slots (CROSSSLOT); " + cure);
    }

    /** A failure to connect, of the same kind, with a sentence in front that says how the address was found. */
    public static RedisException introduced(String sentence, RedisException failure) {
        String message = sentence + " " + failure.getMessage();
        return failure instanceof HandshakeException refusal
                ? new HandshakeException(refusal.reason(), message, failure.getCause())
                : new RedisException(failure.code(), false, message, failure.getCause());
    }

    public RedisException toException(String command, String endpoint, boolean mayHaveRun) {
        String outcome = mayHaveRun ? "It may have run, so check before repeating a write." : "It did not run.";
        Throwable why = equals(INTERRUPTED) ? new InterruptedException() : cause;
        return new RedisException(
                code, mayHaveRun, command + " on " + endpoint + " failed: " + reason + ". " + outcome, why);
    }
}
