package io.arknet.redis.internal.resp;

import io.arknet.redis.ErrorCode;

/** Input after which the stream cannot be trusted, so that its connection must close. */
public final class RespException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final ErrorCode code;

    public RespException(ErrorCode code, String message) {
        super(message);
        this.code = code;
    }

    static RespException malformed(String what) {
        return new RespException(ErrorCode.PROTOCOL_ERROR, "the server sent " + what);
    }

    public ErrorCode code() {
        return code;
    }
}
