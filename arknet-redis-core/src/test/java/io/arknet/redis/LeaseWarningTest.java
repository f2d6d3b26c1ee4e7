package io.arknet.redis;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.read.ListAppender;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

class LeaseWarningTest extends FaultScenario {
    private static final Duration LIMIT = ofMinutes(2);

    private final Logger logger = (Logger) LoggerFactory.getLogger("io.arknet.redis.RedisPool");
    private final ListAppender<ILoggingEvent> log = new ListAppender<>();

    @BeforeEach
    void listen() {
        log.start();
        logger.addAppender(log);
    }

    @AfterEach
    void stopListening() {
        logger.detachAppender(log);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLeaseHeldTooLongIsReportedOnceWithTheStackThatTookIt(boolean async) {
        Lease lease = takeAndForget(pool(target(), poolOptions().leaseWarningAfter(LIMIT)), async);
        io.skip(LIMIT.dividedBy(2));
        assertThat(log.list).isEmpty();

        io.skip(LIMIT);
        io.skip(LIMIT);

        assertThat(log.list).singleElement().satisfies(warning -> {
            assertThat(warning.toString()).contains("WARN", "lease_warning_after");
            assertThat(ThrowableProxyUtil.asString(warning.getThrowableProxy()))
                    .contains(
                            "takeAndForget",
                            "on thread " + Thread.currentThread().getName());
        });
        assertThat(lease.sync().ping()).isEqualTo("PONG");
    }

    @Test
    void eachBorrowerOfAConnectionHasTheWholeTime() {
        RedisPool pool = pool(target(), poolOptions().maxConnections(1).leaseWarningAfter(LIMIT));

        for (int i = 0; i < 3; i++) {
            try (Lease lease = pool.acquire()) {
                io.skip(LIMIT.dividedBy(2));
                lease.sync().ping();
            }
        }
        io.skip(LIMIT);

        assertThat(log.list).isEmpty();
    }

    @Test
    void nothingIsReportedByDefault() {
        clients.acquire(pool(target(), poolOptions()));

        io.skip(LONG_WAIT);

        assertThat(log.list).isEmpty();
    }

    private Lease takeAndForget(RedisPool pool, boolean async) {
        return clients.track(async ? pool.acquireAsync().join() : pool.acquire());
    }
}
