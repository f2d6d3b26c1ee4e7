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
    NOWHERE;

    static Scope of(CommandSpec<?> command) {
        return switch (command.name()) {
            case "SUBSCRIBE", "UNSUBSCRIBE", "PSUBSCRIBE", "PUNSUBSCRIBE", "SSUBSCRIBE", "SUNSUBSCRIBE" -> NOWHERE;
            case "MONITOR", "HELLO", "SYNC", "PSYNC", "REPLCONF" -> NOWHERE;
            case "MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH" -> LEASE;
            case "SELECT", "AUTH", "RESET", "READONLY", "READWRITE", "ASKING" -> LEASE;
            case "QUIT" -> LAST_LEASE;
            case "SCRIPT" -> command.subcommand().equals("DEBUG") ? NOWHERE : SHARED;
            case "CLIENT" ->
                switch (command.subcommand()) {
                    case "REPLY" -> NOWHERE;
                    case "TRACKING", "CACHING", "SETNAME" -> LEASE;
                    case "NO-EVICT", "NO-TOUCH", "SETINFO", "CAPA", "IMPORT-SOURCE" -> LAST_LEASE;
                    default -> SHARED;
                };
            default -> SHARED;
        };
    }
}
