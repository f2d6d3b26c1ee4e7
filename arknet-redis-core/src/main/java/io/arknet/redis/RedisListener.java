package io.arknet.redis;

import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Hears what a client or pool does, for metrics and traces. It is never shown an argument, a reply or a message that
 * might quote one. It is called on any thread, the IO thread included, and must not block; what it throws is logged.
 *
 * <p>For what can be polled, see {@link RedisClient#status()} and {@link RedisPool#diagnostics()}.
 */
public interface RedisListener {
    /** Stands for a command or an error that is not known to be the server's own word, and so could be a secret. */
    String OTHER = "_OTHER";

    /** A command or batch that is about to be submitted. */
    interface Call {
        /** The command's name, {@code PIPELINE} or {@code MULTI}. A raw command can have any name. */
        String operation();

        /**
         * The operation as a tag may hold it: {@link #OTHER}, unless the client knows the command or it is among the
         * first 100 others to succeed. The call's own success counts, so ask when its outcome is told.
         */
        String knownOperation();

        /** How many commands the caller gave. */
        int commands();

        /** The time since the call was made. Asked when its outcome is told, it is the call's duration. */
        long elapsedNanos();

        /** Looks a key up in a reactive subscriber's context; null for every key in other calls. */
        Function<Object, @Nullable Object> context();
    }

    /**
     * How something ended.
     *
     * @param code null for success. An error that a raw command or a batch returns is a {@link ErrorCode#SERVER_ERROR}.
     * @param mayHaveRun as {@link RedisException#mayHaveRun()}; true when the call returns, with or without errors
     * @param serverError the first word of the server's error, which a script can choose freely; otherwise null
     * @param knownServerError that word as a tag may hold it: {@link #OTHER}, unless it is one of the server's own
     */
    record Outcome(
            @Nullable ErrorCode code,
            boolean mayHaveRun,
            @Nullable String serverError,
            @Nullable String knownServerError) {
        public static final Outcome SUCCESS = new Outcome(null, true, null, null);
    }

    /**
     * A call begins, on its caller's thread. A read that the local cache answers is not a call.
     *
     * @return what is told of its outcome, once and before the caller is; or null
     */
    default @Nullable Consumer<Outcome> onCall(Call call) {
        return null;
    }

    /** A cluster node has turned a command away, with {@code MOVED}, {@code ASK} or another of a few fixed words. */
    default void onRedirect(String kind) {}

    /** A wait for a lease has ended. {@link RedisPool#tryAcquire} never queues, and is not reported. */
    default void onAcquisition(long waitedNanos, Outcome outcome) {}
}
