package io.arknet.redis;

/** An {@link Optimistic} transaction that lost to other writers on every attempt. None of them ran. */
public final class ConflictException extends RedisException {
    private static final long serialVersionUID = 1L;

    public ConflictException(String message) {
        super(ErrorCode.CONFLICT, false, message, null);
    }
}
