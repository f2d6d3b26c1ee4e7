package io.arknet.redis.internal.command;

/** On which connections a command may run. */
public enum Scope {
    /** On any. */
    SHARED,
    /** Only on a lease, because it changes the connection's state. */
    LEASE,
    /** Only on a lease, whose connection is then not reused: {@code RESET} does not undo it on every server. */
    LAST_LEASE,
    /** On none: it does not get exactly one reply, or changes how later commands are answered. */
    NOWHERE
}
