package io.arknet.redis.internal.topology;

import static io.arknet.redis.support.Failures.notRun;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.internal.pool.ConnectionPool;
import io.arknet.redis.internal.pool.Loan;
import io.arknet.redis.internal.pool.PoolSetup;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

@SuppressWarnings("FutureReturnValueIgnored") // Some calls are judged by what the servers received.
class PoolOnClusterTopologyTest extends ClusterTopologyScenario {
    /** In slot 3300, on the primary 2. */
    private static final byte[] KEY = "b".getBytes(UTF_8);

    private ConnectionPool pool;

    @BeforeEach
    void poolOfOneConnectionAndTwoWaiters() {
        connect();
        PoolOptions options =
                PoolOptions.builder().maxConnections(1).maxWaiters(2).build();
        pool = new ConnectionPool(new PoolSetup(loop, "cluster", options, OPTIONS), topology, dialers);
    }

    private CompletableFuture<Loan> acquire() {
        CompletableFuture<Loan> waiter =
                pool.acquire(KEY, loop.now() + ofSeconds(5).toNanos(), true, loan -> loan);
        loop.runTasks();
        return waiter;
    }

    private void assertIsOn(int port, CompletableFuture<Loan> lease) {
        assertThat(lease).isCompleted();
        send(lease.getNow(null), "INCR", "b");
        assertThat(server(port).count("INCR b")).isOne();
    }

    @Test
    void waitersKeepTheirOrderAndTheirLimitThroughAFailover() {
        server(2).kill();
        var first = acquire();
        var second = acquire();
        loop.advance(ofSeconds(1));
        notRun(ErrorCode.QUEUE_FULL, acquire());

        map(range(0, 99, 1, 3), range(100, 16383, 4));
        loop.advance(ofSeconds(1));

        assertIsOn(4, first);
        assertThat(second).isNotDone();
    }

    @Test
    void aWaiterIsServedWhenItsPrimaryComesBack() {
        server(2).kill();
        var waiter = acquire();
        loop.advance(ofSeconds(2));

        server(2).revive();
        loop.advance(ofSeconds(1));

        assertIsOn(2, waiter);
    }

    @Test
    void aPrimaryThatAnswersButRefusesNewConnectionsFailsTheWaiter() {
        server(2).refuseConnections();
        var waiter = acquire();

        loop.advance(ofMillis(100));

        assertThat(waiter).isDone();
        notRun(ErrorCode.CONNECTION_FAILED, waiter);
    }

    @Test
    void anAcquisitionFollowsMoved() {
        server(2).answers = command -> command.equals("EXISTS b") ? "-MOVED 3300 host:1\r\n" : null;

        var waiter = acquire();
        loop.advance(ofMillis(2));

        assertIsOn(1, waiter);
    }

    @Test
    void acquisitionsThatWaitOutAMigrationAreBoundedAndTimeOutWithTheReason() {
        server(2).answers = command -> command.equals("EXISTS b") ? "-ASK 3300 host:1\r\n" : null;
        var first = acquire();
        var unused = acquire();
        notRun(ErrorCode.QUEUE_FULL, acquire());

        loop.advance(ofMillis(5001));

        assertThat(first).isDone();
        assertThat(notRun(ErrorCode.TIMEOUT, first)).cause().hasMessageContaining("ASK");
        assertThat(pool.diagnostics().leased()).isZero();
    }

    @Test
    void aRetiredNodeCountsUntilItsLeaseIsBack() {
        Loan held = acquire().getNow(null);
        map(range(0, 16383, 1));
        refresh();
        assertIsOn(1, acquire());
        loop.advance(ofSeconds(7));
        assertThat(pool.diagnostics().maxConnections()).isEqualTo(2);

        held.giveBack(true);
        loop.advance(ofSeconds(1));

        assertThat(pool.diagnostics().maxConnections()).isOne();
        assertThat(server(2).connections()).isZero();
    }

    @Test
    void endingThePoolLeavesTheTopologyRunning() {
        assertIsOn(2, acquire());

        pool.shutAdmission();
        pool.terminate();

        assertThat(server(2).connections()).isOne();
        assertThat(node(2).isReachable()).isTrue();
    }
}
