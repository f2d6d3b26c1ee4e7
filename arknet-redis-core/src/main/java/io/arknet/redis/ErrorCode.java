package io.arknet.redis;

/** Why a call failed. Whether the server may have run it is a separate fact: {@link RedisException#mayHaveRun()}. */
public enum ErrorCode {
    /** The connection is gone and will not be replaced: a lease's, or a client's with {@code reconnect: false}. */
    NOT_CONNECTED,
    /** The command is empty or malformed. */
    INVALID_COMMAND,
    /** The command would break "one request, one reply", or change the state of a shared connection. */
    UNSUPPORTED_COMMAND,
    /** There is no room for the request in the budget, or for another waiter in the pool. */
    QUEUE_FULL,
    /** The deadline passed. */
    TIMEOUT,
    /** The call was cancelled, or its thread interrupted. */
    CANCELLED,
    /** The connection closed while the request was pending. */
    DISCONNECTED,
    /** The server could not be reached, or cannot take a connection at the moment. */
    CONNECTION_FAILED,
    /** The server definitely refused the connection; see {@link HandshakeException}. */
    HANDSHAKE_FAILED,
    /** The server's bytes were not RESP, or a reply did not have the shape of the command's result. */
    PROTOCOL_ERROR,
    /** A reply broke one of the response limits. */
    RESPONSE_LIMIT,
    /** The client or pool is closed, or the lease has been returned. */
    CLOSED,
    /** A call that waits was made on a thread that must not wait. */
    OPERATION_NOT_SUPPORTED,
    /** The server answered a typed command with an error; see {@link ServerException}. */
    SERVER_ERROR,
    /** The command ran, but a user's codec or decoder threw on its reply. */
    CODEC_ERROR,
    /** One command is larger than the 512 MiB that a server accepts. It was not sent. */
    REQUEST_TOO_LARGE,
    /** A transaction did not run, because a watched key had changed. */
    CONFLICT
}
