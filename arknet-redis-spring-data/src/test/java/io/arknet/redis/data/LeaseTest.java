package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.RedisCallback;
import org.springframework.data.redis.core.ScanOptions;

/** When a connection takes a lease, and that it gives it back. */
class LeaseTest extends DriverTestBase {
    @Test
    void aWatchHoldsALeaseOnlyUntilItEnds() {
        List<Consumer<RedisConnection>> endings = List.of(
                RedisConnection::unwatch,
                RedisConnection::close,
                connection -> {
                    connection.multi();
                    connection.exec();
                },
                connection -> {
                    connection.multi();
                    connection.discard();
                },
                connection -> {
                    connection.openPipeline();
                    connection.multi();
                    connection.exec();
                    connection.closePipeline();
                });
        for (Consumer<RedisConnection> ending : endings) {
            RedisConnection connection = factory.getConnection();
            connection.watch(b("k"));
            assertThat(leased()).isOne();

            ending.accept(connection);

            await().until(() -> leased() == 0);
        }
    }

    @Test
    void aSelectedDatabaseOutlastsATransactionAndIsNobodyElses() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.select(1);
            connection.watch(b("k"));
            connection.stringCommands().incr(b("k"));
            connection.unwatch();
            connection.multi();
            connection.stringCommands().incr(b("k"));

            assertThat(connection.exec()).containsExactly(2L);
            assertThat(connection.stringCommands().incr(b("k"))).isEqualTo(3);
            assertThat(template.hasKey("k")).isFalse();
        }
        await().until(() -> leased() == 0);
    }

    @Test
    void aNameGoesOnALeaseAndNotOnTheSharedConnection() {
        try (RedisConnection typed = factory.getConnection();
                RedisConnection raw = factory.getConnection()) {
            typed.serverCommands().setClientName(b("typed"));
            raw.execute("client", b("setname"), b("raw"));

            assertThat(typed.serverCommands().getClientName()).isEqualTo("typed");
            assertThat(raw.serverCommands().getClientName()).isEqualTo("raw");
            assertThat(factory.client().sync().clientGetname()).isNull();
        }
    }

    @Test
    void aClosedConnectionDoesNotCarryOnInTheWrongDatabaseOrTakeALease() {
        RedisConnection selected = factory.getConnection();
        selected.select(1);
        selected.keyCommands().scan(ScanOptions.NONE).close();
        RedisConnection plain = factory.getConnection();
        plain.close();

        assertThatThrownBy(() -> selected.stringCommands().incr(b("k"))).isInstanceOf(RedisSystemException.class);
        assertThatThrownBy(() -> plain.watch(b("k"))).isInstanceOf(RedisSystemException.class);
        assertThat(template.hasKey("k")).isFalse();
        await().until(() -> leased() == 0);
    }

    @Test
    void aTransactionWhoseWatchWasLostDoesNotRun() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.watch(b("k"));
            server.restart();
            connection.multi();
            connection.stringCommands().incr(b("k"));

            assertThatThrownBy(connection::exec).isInstanceOf(RedisConnectionFailureException.class);
            assertThat(connection.keyCommands().exists(b("k"))).isFalse();
        }
    }

    @Test
    void aBlockedCallHoldsUpNobodyAndTakesNoLease() throws Exception {
        CompletableFuture<String> popped =
                CompletableFuture.supplyAsync(() -> template.opsForList().leftPop("jobs", Duration.ofSeconds(30)));
        await().until(() -> factory.client().sync().info("clients").getLong("blocked_clients") == 1);

        assertThat(leased()).isZero();
        template.opsForList().rightPush("jobs", "job");

        assertThat(popped.get(10, TimeUnit.SECONDS)).isEqualTo("job");
    }

    @Test
    void aCursorPagesOnAfterItsConnectionWasClosed() {
        IntStream.range(0, 1000).forEach(i -> template.opsForSet().add("set", "member" + i));
        ScanOptions inPages = ScanOptions.scanOptions().count(50).build();

        try (Cursor<byte[]> members = template.execute((RedisCallback<Cursor<byte[]>>)
                connection -> connection.setCommands().sScan(b("set"), inPages))) {
            assertThat(members.getId().isInitial()).isFalse();
            assertThat(members.stream().map(Shown::of).distinct()).hasSize(1000);
        }
    }
}
