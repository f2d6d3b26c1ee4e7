package io.arknet.redis;

import java.util.Optional;

/**
 * A pool's state at one moment.
 *
 * <p>Only the client implements this, and it may gain methods.
 */
public interface PoolDiagnostics {
    int maxConnections();

    int idle();

    int leased();

    int opening();

    /** Connections that have been returned and are not yet ready for the next borrower. */
    int resetting();

    /** Connections that the pool has yet to close; they count against {@link #maxConnections()}. */
    int awaitingDisposal();

    /** Pending acquisitions, including those whose connection is being opened. */
    int waiters();

    boolean closed();

    /**
     * How often a return could not be handed to the IO thread, or its connection then not be closed. It stops at {@link
     * Long#MAX_VALUE}.
     */
    long returnSubmissionFailures();

    /** The latest of the {@link #returnSubmissionFailures()}. */
    Optional<Throwable> lastReturnSubmissionFailure();
}
