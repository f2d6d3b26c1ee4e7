package io.arknet.redis.args;

/** When the server frees the memory of what it flushes. Either way the data is gone once the command returns. */
public enum FlushMode {
    /** Before it answers, holding up all other clients. */
    SYNC,
    /** In the background. */
    ASYNC
}
