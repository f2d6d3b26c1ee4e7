package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** A transaction manager only logs what {@code exec()} throws, so whatever would stop it must throw earlier. */
class ManagedTransactionTest extends DriverTestBase {
    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).build();

    private final TransactionTemplate transactions = new TransactionTemplate(new NoResourceTransactions());

    @BeforeEach
    void startEmpty() {
        CLUSTER.flushAll();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MONITOR",
                "HELLO 3",
                "AUTH secret",
                "WAIT 1 100",
                "RESET",
                "CLIENT REPLY OFF",
                "SET k v IFDEQ 1 GET"
            })
    void aRefusedCommandThrowsWhenQueuedAndTheRestCanCommit(String line) {
        StringRedisTemplate joined = joined(false);

        transactions.executeWithoutResult(status -> {
            joined.opsForValue().increment("n");
            assertThatThrownBy(() -> execute(joined, line)).isInstanceOf(InvalidDataAccessApiUsageException.class);
        });

        assertThat(joined.opsForValue().get("n")).isEqualTo("1");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INCR b", "MSET {a}1 1 b 2", "FLUSHALL", "SCAN 0"})
    void whatLeavesItsSlotThrowsWhenQueued(String line) {
        StringRedisTemplate joined = joined(true);

        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> {
                    joined.opsForValue().increment("a");
                    execute(joined, line);
                }))
                .isInstanceOf(InvalidDataAccessApiUsageException.class);

        assertThat(joined.keys("*")).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void oneLargerThanTheBudgetCommitsWhole(boolean onCluster) {
        StringRedisTemplate joined = joined(onCluster);
        int valueBytes = 20 << 20;

        transactions.executeWithoutResult(status -> {
            IntStream.range(0, 3000).forEach(i -> joined.opsForValue().increment("n"));
            joined.opsForValue().set("{n}large", "v".repeat(valueBytes));
        });

        assertThat(joined.opsForValue().get("n")).isEqualTo("3000");
        assertThat(joined.opsForValue().size("{n}large")).isEqualTo(valueBytes);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anInterruptedThreadStillReleasesItsLockAndCommits(boolean onCluster) {
        StringRedisTemplate joined = joined(onCluster);
        joined.opsForValue().set("lock", "mine");

        Thread.currentThread().interrupt();
        try {
            joined.delete("lock");
            transactions.executeWithoutResult(status -> joined.opsForValue().increment("n"));
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }

        assertThat(joined.keys("*")).containsExactly("n");
    }

    @Test
    void aCommandOverTheServersLimitThrowsWhenQueued() {
        byte[][] elements = new byte[513][];
        Arrays.fill(elements, new byte[1 << 20]);
        try (RedisConnection connection = factory.getConnection()) {
            connection.multi();

            assertThatThrownBy(() -> connection.listCommands().rPush(b("k"), elements))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("512 MiB");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aClosedClientThrowsWhenQueuedOrElseAtTheCommit(boolean onCluster) {
        StringRedisTemplate joined = joined(onCluster);
        RedisClient client = ((ArknetConnectionFactory) joined.getConnectionFactory()).client();

        Throwable atCommit = catchThrowable(() -> transactions.executeWithoutResult(status -> {
            joined.opsForValue().increment("n");
            client.closeAndWait();
        }));
        assertThat(clientFailureIn(atCommit).code()).isEqualTo(ErrorCode.CLOSED);

        transactions.executeWithoutResult(status -> {
            Throwable whenQueued = catchThrowable(() -> joined.opsForValue().increment("n"));
            assertThat(clientFailureIn(whenQueued).code()).isEqualTo(ErrorCode.CLOSED);
        });
    }

    @Test
    void aServerThatWentAwayFailsTheCommit() {
        ClientOptions impatient =
                ClientOptions.builder().commandTimeout(Duration.ofMillis(500)).build();
        ArknetConnectionFactory own = factory(server.url(), impatient);
        StringRedisTemplate joined = new StringRedisTemplate(own);
        joined.setEnableTransactionSupport(true);

        assertThatThrownBy(() -> transactions.executeWithoutResult(status -> {
                    joined.opsForValue().increment("n");
                    server.stop();
                    // A probe written before the client has seen the close would end as a timeout.
                    await().until(() -> !own.client().status().connected());
                }))
                .isInstanceOf(RedisConnectionFailureException.class);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aUserWhoMayOnlyWriteCanCommit(boolean onCluster) {
        StringRedisTemplate joined = joined(onCluster);
        RedisServer node = onCluster ? CLUSTER.primaryOf("n") : server;
        String probe = onCluster ? "exists" : "ping";
        node.command("ACL", "SETUSER", "default", "-" + probe);
        try {
            transactions.executeWithoutResult(status -> joined.opsForValue().increment("n"));
        } finally {
            node.command("ACL", "SETUSER", "default", "+" + probe);
        }

        assertThat(joined.opsForValue().get("n")).isEqualTo("1");
    }

    private StringRedisTemplate joined(boolean onCluster) {
        StringRedisTemplate joined = new StringRedisTemplate(
                onCluster ? factory(Drivers.target(CLUSTER), ClientOptions.defaults()) : factory);
        joined.setEnableTransactionSupport(true);
        return joined;
    }

    private static void execute(StringRedisTemplate joined, String line) {
        String[] words = line.split(" ", -1);
        byte[][] arguments = Stream.of(words).skip(1).map(word -> b(word)).toArray(byte[][]::new);
        joined.execute((RedisCallback<?>) connection -> connection.execute(words[0], arguments));
    }
}
