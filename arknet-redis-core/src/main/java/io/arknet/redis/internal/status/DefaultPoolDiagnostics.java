package io.arknet.redis.internal.status;

import io.arknet.redis.PoolDiagnostics;
import java.util.Optional;

/** The implementation of {@link PoolDiagnostics}. */
public record DefaultPoolDiagnostics(
        int maxConnections,
        int idle,
        int leased,
        int opening,
        int resetting,
        int awaitingDisposal,
        int waiters,
        boolean closed,
        long returnSubmissionFailures,
        Optional<Throwable> lastReturnSubmissionFailure)
        implements PoolDiagnostics {}
