package io.arknet.redis.internal.command;

/** A yes-or-no fact about a command, from the {@link CommandTable}. */
public enum Trait {
    /** It reads data and changes none. */
    READ_ONLY,
    /** It only reports on the server or the connection, as {@code PING} and {@code INFO} do. */
    INFORMATIONAL,
    /** Its result depends on nothing but its key's value, so a local cache can keep it. */
    CACHEABLE,
    /** It is read-only, but a replica is the wrong server for it. */
    PRIMARY_ONLY,
    /** It takes or returns a cursor, which means something only to the server that gave it. */
    CURSOR,
    /** Its first argument is a cursor over all of a server's keys. */
    SCANS_KEYSPACE,
    /** Its second argument is a cursor over its key's elements. */
    SCANS_ELEMENTS,
    /** It runs the user's code, which can write and then return any error. */
    SCRIPT,
    /** It names its script by a digest that the server may not have. */
    BY_DIGEST,
    /** It can change every key without naming any. */
    FLUSHES_EVERYTHING,
    /** It waits for replicas or the disk, which the server does only for its own connection's writes. */
    AWAITS_DURABILITY,
    /** It sends a message to subscribers. A replica accepts it too, and only its own subscribers hear it. */
    PUBLISHES,
    /** Its first argument is a channel that a cluster serves by slot, as it does a key. */
    SHARD_CHANNEL,
    /** If it fails while another reply is pending, newer servers do not answer it at all. */
    LOGS_IN,
    /** It has no keys, and yet neither reports on its connection nor administers the server. */
    ANY_CONNECTION,
    /** It changes its connection's database or user. */
    SWITCHES_SESSION,
    /** The server queues what follows it. */
    BEGINS_TRANSACTION,
    /** It leaves no transaction open, and no key watched. */
    ENDS_TRANSACTION,
    /** It watches its keys, or without any stops watching. */
    SETS_WATCH,
    /** Inside {@code MULTI} the server runs or rejects it at once instead of queueing it. */
    NOT_QUEUED,
    /** An id follows its keys for each of them, and {@code $} stands for the stream's last id when the command arrives. */
    READS_AFTER_IDS,
    /** It is a blocking pop whose {@link PopEnd} follows its keys. */
    NAMES_POP_END,
    /** It takes the options of {@code SET}, which include a comparison with a digest. */
    SET_OPTIONS
}
