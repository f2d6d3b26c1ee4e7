package io.arknet.redis.spring;

import static io.arknet.redis.spring.internal.HealthChecks.POOL_DEADLINE;

import io.arknet.redis.Lease;
import io.arknet.redis.PoolDiagnostics;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.spring.internal.HealthChecks;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/** Up if a pooled connection answers a PING in time, or if every connection is in use: it never queues for one. */
final class PoolHealthIndicator implements HealthIndicator {
    /** A connection that opened just inside the deadline still gets a fair chance to answer. */
    private static final long SHORTEST_PING_NANOS = Duration.ofMillis(100).toNanos();

    private final RedisPool pool;
    private volatile @Nullable RedisException lastFailure;

    PoolHealthIndicator(RedisPool pool) {
        this.pool = pool;
    }

    @Override
    public Health health() {
        // Taken first, so that the counts leave out this check's own lease.
        Health.Builder health = describe(pool.diagnostics());
        try {
            if (pingIfFree()) {
                lastFailure = null;
                return health.up().withDetail("busy", false).build();
            }
        } catch (RedisException e) {
            lastFailure = e;
            return down(health, e);
        }
        // With nothing lent out, what fills the pool may be this check's own unanswered PINGs.
        RedisException standing = pool.diagnostics().leased() == 0 ? lastFailure : null;
        if (standing != null) {
            return down(health, standing);
        }
        lastFailure = null;
        return health.up().withDetail("busy", true).build();
    }

    private static Health down(Health.Builder health, RedisException failure) {
        return health.down()
                .withDetail("error", HealthChecks.describe(failure, "PING", POOL_DEADLINE))
                .build();
    }

    private boolean pingIfFree() {
        long deadline = System.nanoTime() + POOL_DEADLINE.toNanos();
        Optional<Lease> free = pool.tryAcquire(POOL_DEADLINE);
        if (free.isEmpty()) {
            return false;
        }
        try (Lease lease = free.get()) {
            Duration left = Duration.ofNanos(Math.max(SHORTEST_PING_NANOS, deadline - System.nanoTime()));
            lease.sync().withTimeout(left).ping();
            return true;
        }
    }

    private static Health.Builder describe(PoolDiagnostics counts) {
        Health.Builder health = Health.unknown()
                .withDetail("maxConnections", counts.maxConnections())
                .withDetail("idle", counts.idle())
                .withDetail("leased", counts.leased())
                .withDetail("opening", counts.opening())
                .withDetail("resetting", counts.resetting())
                .withDetail("awaitingDisposal", counts.awaitingDisposal())
                .withDetail("waiters", counts.waiters())
                .withDetail("returnSubmissionFailures", counts.returnSubmissionFailures());
        counts.lastReturnSubmissionFailure()
                .ifPresent(failure -> health.withDetail("lastReturnSubmissionFailure", failure.toString()));
        return health;
    }
}
