package io.arknet.redis;

/** The wire protocol of a connection. The client never falls back from one to the other. */
public enum Protocol {
    /** For servers and proxies without {@code HELLO}. Logs in with {@code AUTH} and has no pushes. */
    RESP2,
    /** Typed replies and pushes. Connecting fails unless {@code HELLO 3} succeeds. */
    RESP3
}
