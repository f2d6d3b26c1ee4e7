package io.arknet.redis.data;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.data.redis.health.DataRedisHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisSentinelConnection;

class SentinelConnectionTest {
    @RegisterExtension
    static final SentinelGroup GROUP =
            SentinelGroup.builder().sentinelPassword("watch-s3cret").build();

    @Test
    void administersTheFirstSentinelThatAnswers() throws Exception {
        SentinelOptions sentinels = SentinelOptions.builder()
                .nodes(GROUP.sentinelAddresses())
                .master(GROUP.masterName())
                .password("watch-s3cret")
                .build();
        ArknetConnectionFactory factory =
                Drivers.factory(ConnectOptions.builder().sentinel(sentinels).build(), ClientOptions.defaults());
        RedisServer primary = GROUP.primary();
        RedisServer replica = GROUP.replica();
        RedisServer answering = GROUP.sentinels().get(1);
        GROUP.sentinels().get(0).stop();
        try (RedisSentinelConnection connection = factory.getSentinelConnection()) {
            assertThat(new DataRedisHealthIndicator(factory).health().getStatus())
                    .isEqualTo(Status.UP);
            var monitored = connection.masters().iterator().next();
            assertThat(monitored.getName()).isEqualTo(GROUP.masterName());
            assertThat(monitored.getPort()).isEqualTo(primary.port());
            assertThat(connection.replicas(monitored))
                    .extracting(RedisNode::getPort)
                    .containsExactly(replica.port());

            connection.failover(monitored);
            assertThat(GROUP.awaitPromotion(primary)).isSameAs(replica);

            connection.remove(monitored);
            assertThat(answering.command("SENTINEL", "MASTERS")).isEqualTo(List.of());
            assertThatThrownBy(() -> connection.replicas(monitored)).hasMessageContaining("No such master");
            connection.monitor(monitored);
            assertThat(connection.masters()).extracting(RedisNode::getName).containsExactly(GROUP.masterName());

            GROUP.sentinels().forEach(RedisServer::stop);
            assertThatThrownBy(factory.getConnection()::getSentinelConnection)
                    .isInstanceOf(RedisConnectionFailureException.class)
                    .hasMessageContaining("None of the sentinels");
        } finally {
            Drivers.close(factory);
        }
    }
}
