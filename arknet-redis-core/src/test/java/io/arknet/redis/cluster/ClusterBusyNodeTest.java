package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClusterStatus;
import io.arknet.redis.RedisClient;
import io.arknet.redis.support.Clients;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterBusyNodeTest {
    @RegisterExtension
    final Clients clients = new Clients();

    @ParameterizedTest
    @CsvSource({"35, 100", "4, 900"})
    void aNodeThatWorksThroughSlowCommandsStaysReachable(int commands, int millisEach) {
        try (FakeNode node = new FakeNode()) {
            node.answer = command -> {
                LockSupport.parkNanos(Duration.ofMillis(millisEach).toNanos());
                return "+OK\r\n";
            };
            RedisClient client =
                    clients.connect(node.target(), options -> options.commandTimeout(Duration.ofMinutes(1)));
            List<? extends CompletableFuture<?>> writes = IntStream.range(0, commands)
                    .mapToObj(i -> client.async().set("k", "v"))
                    .toList();

            await().pollInterval(Duration.ofMillis(20))
                    .atMost(Duration.ofSeconds(30))
                    .until(() -> {
                        assertThat(client.status().cluster().nodes()).allMatch(ClusterStatus.Node::reachable);
                        return writes.stream().allMatch(CompletableFuture::isDone);
                    });
            assertThat(writes).noneMatch(CompletableFuture::isCompletedExceptionally);
        }
    }
}
