package io.arknet.redis;

import org.jspecify.annotations.Nullable;

/** A failed call: {@linkplain #code() why}, and whether the server {@linkplain #mayHaveRun() may have run it}. */
public class RedisException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;
    private final boolean mayHaveRun;

    public RedisException(ErrorCode code, boolean mayHaveRun, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.code = code;
        this.mayHaveRun = mayHaveRun;
    }

    /** Why the call failed. */
    public ErrorCode code() {
        return code;
    }

    /** False only if the server certainly did not run the command, so that sending it again is safe. */
    public boolean mayHaveRun() {
        return mayHaveRun;
    }
}
