package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisAsyncCommands;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A host and port that turn out to name a cluster's node. */
class ClusterByOneAddressTest {
    @RegisterExtension
    static final RedisCluster cluster =
            RedisCluster.builder().replicasPerPrimary(0).build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final RedisServer node = cluster.primaries().get(0);
    private final RedisServer other = cluster.primaries().get(1);
    private final String own = cluster.keyOn(node, "own");
    private final String foreign = cluster.keyOn(other, "foreign");

    @BeforeEach
    void flush() {
        cluster.flushAll();
    }

    @Test
    void theClientItsPoolAndItsCacheUseTheWholeCluster() {
        RedisClient client = clients.connect(node.url());

        client.sync().mset(Map.of(own, "1", foreign, "2"));
        assertThat(client.sync().dbsize()).isEqualTo(2);
        assertThat(client.connectOptions().cluster().nodes()).containsExactly(node.host() + ":" + node.port());
        assertThat(client.status().cluster().nodes()).hasSize(3);
        assertThat(client.node(other.host() + ":" + other.port()).sync().dbsize())
                .isOne();
        assertThat(clients.track(client.pool().acquire(foreign)).sync().get(foreign))
                .isEqualTo("2");
        assertThat(client.cached().sync().get(foreign)).isEqualTo("2");
        other.command("SET", foreign, "3");
        await().until(() -> client.cached().sync().get(foreign).equals("3"));
    }

    @Test
    void aPoolWithoutAClientFindsItToo() {
        RedisPool pool = clients.pool(node.url(), options -> {});

        assertThat(clients.track(pool.acquire(foreign)).sync().incr(foreign)).isOne();
    }

    @Test
    @SuppressWarnings("ThreadPriorityCheck") // The yield only spreads the calls over the switch.
    void whatWasAskedForWhileItWasUnreachableIsDoneInOrder() throws Exception {
        other.command("SET", "{" + foreign + "}seen", "v");
        try (FaultRelay relay = FaultRelay.to(node)) {
            relay.blackhole();
            ClientOptions patient = ClientOptions.builder()
                    .connectTimeout(Duration.ofSeconds(1))
                    .commandTimeout(Duration.ofSeconds(30))
                    .build();
            RedisClient client = clients.track(RedisClient.start(ConnectOptions.fromUrl(relay.url()), patient));
            RedisAsyncCommands<String, String> early = client.async();
            BlockingQueue<String> heard = new LinkedBlockingQueue<>();
            var subscribed = CompletableFuture.runAsync(
                    () -> client.pubSub().subscribe(message -> heard.add(message.payload()), "news"));
            var popped = early.blpop(Duration.ofSeconds(30), "{" + foreign + "}jobs");
            var pool = client.pool();

            List<RedisFuture<Long>> counts = new ArrayList<>();
            IntStream.range(0, 100).forEach(i -> counts.add(early.incr(foreign)));
            assertThatThrownBy(() -> client.firstConnection().join()).hasCauseInstanceOf(RedisException.class);

            relay.restore();
            while (client.connectOptions().cluster() == null && counts.size() < 20_000) {
                counts.add(early.incr(foreign));
                Thread.yield();
            }
            counts.add(early.incr(foreign));

            for (int i = 0; i < counts.size(); i++) {
                assertThat(counts.get(i).join()).isEqualTo(i + 1);
            }
            subscribed.get();
            other.command("PUBLISH", "news", "hello");
            assertThat(heard.take()).isEqualTo("hello");
            other.command("LPUSH", "{" + foreign + "}jobs", "job");
            assertThat(popped.join().value()).isEqualTo("job");
            assertThat(early.dbsize().join()).isEqualTo(2);
            assertThat(clients.track(pool.acquire(foreign)).sync().get(foreign)).isEqualTo("" + counts.size());
        }
    }

    @Test
    void aGracefulShutdownFinishesTheClustersCalls() {
        RedisClient client = clients.connect(node.url());
        var last = client.async().incr(foreign);

        client.closeAndWait();

        assertThat(last.join()).isOne();
        assertThatThrownBy(() -> client.sync().get(own))
                .isInstanceOfSatisfying(
                        RedisException.class,
                        closed -> assertThat(closed.code()).isEqualTo(ErrorCode.CLOSED));
    }

    @Test
    void soDoesOneThatBeganBeforeTheClusterWasFound() {
        RedisClient client;
        RedisFuture<Long> last;
        CompletableFuture<Void> closing;
        node.freeze();
        try {
            client = clients.track(RedisClient.start(ConnectOptions.fromUrl(node.url()), ClientOptions.defaults()));
            last = client.async().incr(foreign);
            var pop = client.async().blpop(Duration.ZERO, own);
            closing = CompletableFuture.runAsync(client::closeAndWait);
            await().until(pop::isDone);
        } finally {
            node.thaw();
        }

        closing.join();
        assertThat(last.join()).isOne();
    }

    @ParameterizedTest
    @EnumSource
    void oneNodeCanBeUsedAlone(Protocol protocol) {
        other.command("SET", foreign, "v");
        RedisClient client = clients.connect(
                ConnectOptions.fromUrl(node.url()).toBuilder()
                        .discoverCluster(false)
                        .protocol(protocol)
                        .build(),
                options -> {});

        assertThat(client.sync().incr(own)).isOne();
        assertThat(client.sync().dbsize()).isOne();
        assertThat(clients.acquire(client.pool()).sync().dbsize()).isOne();
        assertThatThrownBy(() -> client.sync().get(foreign)).hasMessageContaining("MOVED");
    }

    @Test
    void aSingleServerIsAskedNothingAboutClusters() {
        try (RedisServer single =
                RedisServer.builder().user("app", "secret", "~*", "+incr").start()) {
            RedisClient client = clients.connect(
                    ConnectOptions.fromUrl(single.url()).toBuilder()
                            .username("app")
                            .password("secret")
                            .build(),
                    options -> {});

            assertThat(client.sync().incr("n")).isOne();
            assertThat(single.command("ACL", "LOG").toString()).doesNotContain("cluster", "object, info");
        }
    }
}
