package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.swapped;
import static io.arknet.redis.data.autoconfigure.SettingsTest.connectOptions;
import static io.arknet.redis.data.autoconfigure.SettingsTest.refusal;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.StringRedisTemplate;

@ExtendWith(OutputCaptureExtension.class)
class ClusterSettingsTest {
    @RegisterExtension
    static RedisCluster cluster = RedisCluster.builder().password("s3cret").build();

    private static ApplicationContextRunner onSpringsCluster() {
        return swapped()
                .withPropertyValues(
                        "spring.data.redis.cluster.nodes=" + String.join(",", cluster.nodes()),
                        "spring.data.redis.password=s3cret");
    }

    @Test
    void springsPropertiesApplyAndThoseWithNoEffectAreLogged(CapturedOutput log) {
        ConnectOptions options = connectOptions(onSpringsCluster()
                .withPropertyValues(
                        "spring.data.redis.host=unused.invalid",
                        "spring.data.redis.database=3",
                        "spring.data.redis.cluster.max-redirects=3",
                        "spring.data.redis.lettuce.cluster.refresh.period=30s"));

        assertThat(options.cluster().nodes()).isEqualTo(cluster.nodes());
        assertThat(options.cluster().refreshInterval()).hasSeconds(30);
        assertThat(options.database()).isZero();
        assertThat(log)
                .contains(
                        "[spring.data.redis.cluster.max-redirects, spring.data.redis.database, spring.data.redis.host]");
    }

    @ParameterizedTest
    @CsvSource({
        "upstream, PRIMARY",
        "replica-preferred, REPLICA_PREFERRED",
        "SLAVE_PREFERRED, REPLICA_PREFERRED",
        "anyReplica, REPLICA"
    })
    void lettucesReadFromBecomesOurs(String theirs, ReadFrom ours) {
        assertThat(connectOptions(
                                onSpringsCluster().withPropertyValues("spring.data.redis.lettuce.read-from=" + theirs))
                        .readFrom())
                .isEqualTo(ours);
    }

    @Test
    void oneHostThatIsAClustersNodeGivesClusterConnections() {
        swapped()
                .withPropertyValues(
                        "spring.data.redis.host=" + cluster.primaries().get(0).host(),
                        "spring.data.redis.port=" + cluster.primaries().get(0).port(),
                        "spring.data.redis.password=s3cret")
                .run(context -> {
                    StringRedisTemplate template = context.getBean(StringRedisTemplate.class);
                    String foreign = cluster.keyOn(cluster.primaries().get(1), "foreign");

                    assertThat(template.opsForValue().increment(foreign)).isOne();
                    assertThat(template.execute(
                                    (RedisConnection connection) -> connection instanceof RedisClusterConnection, true))
                            .isTrue();
                });
    }

    @Test
    void ourOptionsOverrideSpringsForTheSameCluster() {
        ConnectOptions options = connectOptions(onSpringsCluster()
                .withPropertyValues(
                        "spring.data.redis.lettuce.read-from=lowest-latency",
                        "arknet.redis.read_from=replica",
                        "arknet.redis.cluster.nodes=" + cluster.nodes().get(1)));

        assertThat(options.readFrom()).isEqualTo(ReadFrom.REPLICA);
        assertThat(options.cluster().nodes()).containsExactly(cluster.nodes().get(1));
        assertThat(options.password()).isEqualTo("s3cret");
    }

    @Test
    void theClustersLoginAndReplicaReadsDoNotCarryOverToAnotherServer() {
        try (RedisServer other = RedisServer.builder().start()) {
            ConnectOptions options = connectOptions(onSpringsCluster()
                    .withPropertyValues(
                            "spring.data.redis.lettuce.read-from=replica", "arknet.redis.url=" + other.url()));

            assertThat(options.cluster()).isNull();
            assertThat(options.password()).isNull();
        }
    }

    @Test
    void bootsDetailsAndAConfigurationBeanCanNameIt() {
        RedisClusterConfiguration bean = new RedisClusterConfiguration(cluster.nodes());
        bean.setPassword("s3cret");
        DataRedisConnectionDetails details = new DataRedisConnectionDetails() {
            @Override
            public Cluster getCluster() {
                return () -> cluster.primaries().stream()
                        .map(server -> new Node(server.host(), server.port()))
                        .toList();
            }

            @Override
            public String getPassword() {
                return "s3cret";
            }
        };

        assertEveryShardAnswers(swapped().withBean(RedisClusterConfiguration.class, () -> bean));
        assertEveryShardAnswers(swapped().withBean(DataRedisConnectionDetails.class, () -> details));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.data.redis.lettuce.read-from=upstream-preferred | spring.data.redis.lettuce.read-from
            spring.data.redis.lettuce.cluster.refresh.period=0s    | spring.data.redis.lettuce.cluster.refresh.period
            spring.data.redis.url=redis://:s3cret@127.0.0.1:1      | spring.data.redis.url together with
            arknet.redis.port=1                                    | is set together with a cluster
            """)
    void whatCannotGoWithAClusterStopsStartUpByName(String setting, String name) {
        assertThat(refusal(onSpringsCluster().withPropertyValues(setting)))
                .contains(name)
                .doesNotContain("s3cret");
    }

    private static void assertEveryShardAnswers(ApplicationContextRunner runner) {
        runner.run(context -> assertThat(cluster.primaries())
                .allMatch(primary -> context.getBean(RedisClient.class).sync().incr(cluster.keyOn(primary, "n")) > 0));
    }
}
