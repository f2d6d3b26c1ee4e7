package io.arknet.redis;

import java.util.List;

/** A raw pipeline that failed, with the replies that arrived before it did. */
public final class PipelineException extends RedisException {
    private static final long serialVersionUID = 1L;

    private final transient List<Reply> replies;

    public PipelineException(RedisException failure, List<Reply> replies) {
        super(failure.code(), failure.mayHaveRun(), String.valueOf(failure.getMessage()), failure.getCause());
        this.replies = List.copyOf(replies);
    }

    /** The replies to the first commands, in order. The outcome of the others is {@link #mayHaveRun()}. */
    public List<Reply> replies() {
        return replies;
    }
}
