package io.arknet.redis.spring;

import static io.arknet.redis.spring.Applications.refusal;
import static io.arknet.redis.spring.Applications.runner;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

class ClusterStartupTest {
    private static final String CLIENT = "arknetRedisHealthContributor";
    private static final String POOL = "arknetRedisPoolHealthContributor";

    @RegisterExtension
    static final RedisCluster cluster =
            RedisCluster.builder().password("s3cret").build();

    private static ApplicationContextRunner on(RedisCluster cluster) {
        return runner().withPropertyValues(
                        "arknet.redis.cluster.nodes=" + String.join(", ", cluster.nodes()),
                        "arknet.redis.password=s3cret");
    }

    @Test
    void clientAndPoolReachEveryShard() {
        on(cluster).run(ClusterStartupTest::assertEveryShardIsReached);
    }

    @Test
    void connectionDetailsCanNameACluster() {
        ConnectOptions discovered = ConnectOptions.builder()
                .cluster(ClusterOptions.of(cluster.nodes().get(0)))
                .password("s3cret")
                .build();

        runner().withBean(ArknetRedisConnectionDetails.class, () -> () -> discovered)
                .withPropertyValues(
                        "arknet.redis.read_from=replica_preferred", "arknet.redis.cluster.refresh_interval=3s")
                .run(context -> {
                    assertEveryShardIsReached(context);
                    ConnectOptions inForce = context.getBean(RedisClient.class).connectOptions();
                    assertThat(inForce.readFrom()).isEqualTo(ReadFrom.REPLICA_PREFERRED);
                    assertThat(inForce.cluster().refreshInterval()).hasSeconds(3);
                });
    }

    @Test
    void aRefusalStopsStartUp() {
        assertThat(refusal(on(cluster).withPropertyValues("arknet.redis.password=wrong")))
                .contains("WRONGPASS");
    }

    @Test
    void oneAddressReachesEveryShard() {
        runner(cluster.primaries().get(0))
                .withPropertyValues("arknet.redis.password=s3cret")
                .run(ClusterStartupTest::assertEveryShardIsReached);
    }

    @Test
    void anAddressThatIsUnreachableAtStartUpMayTurnOutToBeACluster() {
        try (FaultRelay relay = FaultRelay.to(cluster.primaries().get(0))) {
            relay.blackhole();
            runner().withPropertyValues(
                            "arknet.redis.url=" + "redis://:s3cret@" + relay.host() + ":" + relay.port(),
                            "arknet.redis.client_options.connect_timeout=2s")
                    .run(context -> {
                        assertThat(context.getBean(RedisClient.class).status().connected())
                                .isFalse();
                        relay.restore();
                        awaitHealth(
                                context,
                                CLIENT,
                                Status.UP,
                                health -> assertThat(health.getDetails())
                                        .containsEntry("coveredSlots", ClusterStatus.SLOTS));
                        assertEveryShardIsReached(context);
                    });
        }
    }

    @Test
    void healthListsALostReplicaAndIsDownWhileSlotsHaveNoPrimary() {
        try (RedisCluster own = RedisCluster.builder().password("s3cret").start()) {
            RedisServer primary = own.primaryOf(0);
            RedisServer replica = own.replicasOf(primary).get(0);
            on(own).run(context -> {
                awaitHealth(
                        context,
                        CLIENT,
                        Status.UP,
                        health -> assertThat(health.getDetails())
                                .containsEntry("coveredSlots", ClusterStatus.SLOTS)
                                .containsEntry("nodes", 6)
                                .containsEntry("unreachableNodes", List.of()));
                awaitHealth(context, POOL, Status.UP, ClusterStartupTest::wasPinged);

                replica.stop();
                awaitHealth(
                        context,
                        CLIENT,
                        Status.UP,
                        health -> assertThat(health.getDetails())
                                .containsEntry("unreachableNodes", List.of(replica.host() + ":" + replica.port())));

                primary.freeze();
                awaitHealth(
                        context,
                        CLIENT,
                        Status.DOWN,
                        health -> assertThat(health.getDetails().get("error"))
                                .asString()
                                .matches("546\\d of 16384 slots have no reachable primary."));

                primary.thaw();
                awaitHealth(
                        context,
                        CLIENT,
                        Status.UP,
                        health -> assertThat(health.getDetails()).containsEntry("coveredSlots", ClusterStatus.SLOTS));
                awaitHealth(context, POOL, Status.UP, ClusterStartupTest::wasPinged);

                own.servers().forEach(RedisServer::stop);
                awaitHealth(
                        context,
                        POOL,
                        Status.DOWN,
                        health -> assertThat(health.getDetails()).containsKey("error"));
            });
        }
    }

    @Test
    void bothHealthChecksRecoverAfterAFailover() {
        try (RedisCluster own = RedisCluster.builder().password("s3cret").start()) {
            on(own).run(context -> {
                awaitHealth(context, POOL, Status.UP, ClusterStartupTest::wasPinged);
                RedisServer checked;
                try (Lease lease = context.getBean(RedisPool.class).acquire()) {
                    String info = lease.call("INFO", "server").asString();
                    checked = own.primaries().stream()
                            .filter(server -> info.contains("tcp_port:" + server.port() + "\r"))
                            .findFirst()
                            .orElseThrow();
                }

                checked.stop();
                own.awaitPromotion(checked);

                awaitHealth(
                        context,
                        CLIENT,
                        Status.UP,
                        health -> assertThat(health.getDetails())
                                .containsEntry("unreachableNodes", List.of(checked.host() + ":" + checked.port())));
                awaitHealth(context, POOL, Status.UP, ClusterStartupTest::wasPinged);
            });
        }
    }

    private static void wasPinged(Health pool) {
        assertThat(pool.getDetails()).containsEntry("busy", false);
    }

    private static void awaitHealth(ApplicationContext context, String bean, Status status, Consumer<Health> details) {
        await().atMost(Duration.ofSeconds(30)).untilAsserted(() -> {
            Health health = context.getBean(bean, HealthIndicator.class).health();
            assertThat(health.getStatus()).as("%s", health).isEqualTo(status);
            details.accept(health);
        });
    }

    private static void assertEveryShardIsReached(ApplicationContext context) {
        for (RedisServer primary : cluster.primaries()) {
            String key = cluster.keyOn(primary, "key");
            context.getBean(RedisClient.class).sync().set(key, "client");
            try (Lease lease = context.getBean(RedisPool.class).acquire(key)) {
                lease.sync().append(key, " and pool");
            }
            assertThat(primary.command("GET", key)).isEqualTo("client and pool");
        }
    }
}
