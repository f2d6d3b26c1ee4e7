package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisListener;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.RedisConnection;

/** {@code WAIT} covers only the writes of its own connection, so it must share theirs. */
class WaitTest extends DriverTestBase {
    @Test
    void itStaysInOneBatchWithALongPipeline() {
        ArknetConnectionFactory roomy = factory(
                server.url(), ClientOptions.builder().maxPendingCommands(10_000).build());
        List<String> operations = operationsOf(roomy.client()::addListener);
        try (RedisConnection connection = roomy.getConnection()) {
            connection.openPipeline();
            IntStream.range(0, 5000).forEach(i -> connection.stringCommands().incr(b("n")));
            awaitNoReplicas(connection);

            assertThat(connection.closePipeline()).hasSize(5001).endsWith(5000L, 0L);
        }
        assertThat(operations).containsExactly("PIPELINE");
    }

    @Test
    void itSharesALeaseWithATransactionInItsPipeline() {
        List<String> onLease = operationsOf(factory.pool()::addListener);
        try (RedisConnection connection = factory.getConnection()) {
            connection.openPipeline();
            connection.multi();
            connection.stringCommands().incr(b("n"));
            connection.exec();
            awaitNoReplicas(connection);

            assertThat(connection.closePipeline()).containsExactly(List.of(1L), 0L);
            await().until(() -> leased() == 0);
        }
        assertThat(onLease).containsExactly("MULTI", "PIPELINE");
    }

    @Test
    void onALeaseItIsRefusedUntilThatHasWritten() {
        try (RedisConnection connection = factory.getConnection()) {
            connection.stringCommands().incr(b("n"));
            connection.select(0);
            connection.stringCommands().get(b("n"));

            assertThatThrownBy(() -> awaitNoReplicas(connection))
                    .isInstanceOf(InvalidDataAccessApiUsageException.class)
                    .hasMessageContaining("pipeline");

            connection.stringCommands().incr(b("n"));
            assertThat(awaitNoReplicas(connection)).isEqualTo(0L);
        }
    }

    private static Object awaitNoReplicas(RedisConnection connection) {
        return connection.execute("WAIT", b("0"), b("100"));
    }

    private static List<String> operationsOf(Consumer<RedisListener> source) {
        List<String> operations = new CopyOnWriteArrayList<>();
        source.accept(new RedisListener() {
            @Override
            public Consumer<Outcome> onCall(Call call) {
                operations.add(call.operation());
                return null;
            }
        });
        return operations;
    }
}
