package io.arknet.redis;

/** A {@linkplain CommandRunner#load bulk load} that stopped part of the way through. */
public final class LoadException extends RedisException {
    private static final long serialVersionUID = 1L;

    private final long answered;
    private final long taken;

    LoadException(RedisException failure, long answered, long taken) {
        super(
                failure.code(),
                answered > 0 || failure.mayHaveRun(),
                "A load stopped after " + answered + " commands. " + failure.getMessage(),
                failure);
        this.answered = answered;
        this.taken = taken;
    }

    /** How many commands, from the first, have had their reply. Their errors have been reported. */
    public long answered() {
        return answered;
    }

    /**
     * How many commands were taken from the iterator. The cause's {@link #mayHaveRun()} covers those that are not
     * {@link #answered()}.
     */
    public long taken() {
        return taken;
    }
}
