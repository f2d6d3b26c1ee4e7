package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ScarceHeapIoThread;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SlotMove;
import java.net.InetAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cluster client whose IO thread runs out of heap at arbitrary points, while calls are split and redirected. */
class ClusterRecoveryTest {
    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder()
            .replicasPerPrimary(0)
            .nodeTimeout(Duration.ofSeconds(30))
            .build();

    @ParameterizedTest
    @ValueSource(ints = {15, 60, 250})
    void everyCallEndsHonestlyAndTheClientWorksAgain(int oneIn) throws Exception {
        cluster.flushAll();
        List<RedisServer> primaries = cluster.primaries();
        RedisServer target = primaries.get((primaries.indexOf(cluster.primaryOf("a")) + 1) % 3);
        ScarceHeapIoThread io = new ScarceHeapIoThread();
        RedisClient client = RedisClient.start(
                ConnectOptions.builder()
                        .cluster(ClusterOptions.of(cluster.nodes().get(0)))
                        .build(),
                ClientOptions.builder().commandTimeout(Duration.ofMinutes(1)).build(),
                () -> io,
                InetAddress::getAllByName);
        try {
            List.of("a", "b", "c").forEach(key -> client.sync().set(key, key));
            SlotMove move = cluster.beginMove(RedisCluster.slot("a"), target);
            List<RedisFuture<Long>> increments = new ArrayList<>();
            io.beginShortage(new SplittableRandom(oneIn), oneIn);
            while (io.errorsThrown() < 25) {
                runRound(client, increments);
            }
            io.endShortage();
            move.finish();

            assertThat(client.sync().mget("a", "b", "c")).containsExactly("a", "b", "c");
            assertThat(client.sync().incr("{a}n") - 1)
                    .isBetween(
                            increments.stream()
                                    .filter(call -> !call.isCompletedExceptionally())
                                    .count(),
                            increments.stream().filter(RedisFuture::mayHaveRun).count());
            assertThat(client.sync().dbsize()).isEqualTo(4);
            await().until(() -> client.status().connected() && client.status().pendingCommands() == 0);
        } finally {
            io.endShortage();
            client.closeAndWait();
        }
    }

    @Test
    void oneAddressLeadsToTheWholeClusterWhereverTheHeapRanOutOnTheWay() {
        cluster.flushAll();
        ConnectOptions target =
                ConnectOptions.fromUrl(cluster.primaries().get(0).url());
        String foreign = cluster.keyOn(cluster.primaries().get(1), "k");
        long errors = 1;
        for (int step = 1; errors > 0; step++) {
            ScarceHeapIoThread io = new ScarceHeapIoThread();
            io.failStep("becomeCluster", step);
            try (RedisClient client =
                    RedisClient.start(target, ClientOptions.defaults(), () -> io, InetAddress::getAllByName)) {
                await().until(() -> client.status().connected());

                assertThat(client.sync().incr(foreign)).isEqualTo(step);
                errors = io.errorsThrown();
            }
        }
    }

    /** Waits for much less than the calls' deadline, which would otherwise end a call that was lost. */
    private static void runRound(RedisClient client, List<RedisFuture<Long>> increments) throws Exception {
        increments.add(client.async().incr("{a}n"));
        var values = client.async().mget("a", "b", "c");
        var unknown = client.callAsync("NO.SUCH", "a");
        var keys = client.async().keys("?");
        increments.add(client.async().incr("{a}n"));

        List<CompletableFuture<?>> calls = new ArrayList<>(List.of(values, unknown, keys));
        calls.addAll(increments.subList(increments.size() - 2, increments.size()));
        for (CompletableFuture<?> call : calls) {
            call.handle((value, failure) -> true).get(20, TimeUnit.SECONDS);
        }
        if (!values.isCompletedExceptionally()) {
            assertThat(values.join()).containsExactly("a", "b", "c");
        }
        if (!keys.isCompletedExceptionally()) {
            assertThat(keys.join()).containsExactlyInAnyOrder("a", "b", "c");
        }
    }
}
