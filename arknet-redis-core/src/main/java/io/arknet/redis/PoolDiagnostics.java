package io.arknet.redis;

import java.util.Optional;

/**
 * A pool's state at one moment.
 *
 * @param resetting connections that have been returned and are not yet ready for the next borrower
 * @param awaitingDisposal connections that the pool has yet to close; they count against {@code maxConnections}
 * @param waiters pending acquisitions, including those whose connection is being opened
 * @param returnSubmissionFailures how often a return could not be handed to the IO thread, or its connection then not
 *     be closed; it stops at {@link Long#MAX_VALUE}
 * @param lastReturnSubmissionFailure the latest of those
 */
public record PoolDiagnostics(
        int maxConnections,
        int idle,
        int leased,
        int opening,
        int resetting,
        int awaitingDisposal,
        int waiters,
        boolean closed,
        long returnSubmissionFailures,
        Optional<Throwable> lastReturnSubmissionFailure) {}
