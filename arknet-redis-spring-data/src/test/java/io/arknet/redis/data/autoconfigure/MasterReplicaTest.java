package io.arknet.redis.data.autoconfigure;

import static io.arknet.redis.data.autoconfigure.Applications.swapped;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.data.redis.connection.RedisStaticMasterReplicaConfiguration;
import org.springframework.data.redis.core.StringRedisTemplate;

class MasterReplicaTest {
    @RegisterExtension
    static final RedisServer PRIMARY = RedisServer.builder()
            .password("s3cret")
            .config("repl-diskless-sync-delay", "0")
            .build();

    @RegisterExtension
    static final RedisServer REPLICA = RedisServer.builder()
            .password("s3cret")
            .config("masterauth", "s3cret")
            .build();

    @BeforeAll
    static void replicate() {
        REPLICA.command("REPLICAOF", PRIMARY.host(), "" + PRIMARY.port());
        await().until(() -> REPLICA.command("INFO", "replication").toString().contains("master_link_status:up"));
    }

    @Test
    void writesGoToThePrimaryAndReadsWhereReadFromSays() {
        listed().withPropertyValues("spring.data.redis.lettuce.read-from=replica", "spring.data.redis.database=2")
                .run(context -> {
                    StringRedisTemplate template = context.getBean(StringRedisTemplate.class);

                    template.opsForValue().set("k", "v");

                    await().until(() -> "v".equals(template.opsForValue().get("k")));
                    assertThat(REPLICA.command("INFO", "commandstats"))
                            .asString()
                            .contains("cmdstat_get:");
                    assertThat(PRIMARY.command("INFO", "all"))
                            .asString()
                            .contains("db2:keys=1")
                            .doesNotContain("cmdstat_get:");
                });
    }

    @Test
    void aConfigurationBeanOrConnectionDetailsCanListTheServers() {
        var bean = new RedisStaticMasterReplicaConfiguration(REPLICA.host(), REPLICA.port());
        bean.addNode(PRIMARY.host(), PRIMARY.port());
        bean.setPassword("s3cret");
        DataRedisConnectionDetails details = new DataRedisConnectionDetails() {
            @Override
            public String getPassword() {
                return "s3cret";
            }

            @Override
            public MasterReplica getMasterReplica() {
                return () ->
                        List.of(new Node(REPLICA.host(), REPLICA.port()), new Node(PRIMARY.host(), PRIMARY.port()));
            }
        };

        for (ApplicationContextRunner runner : List.of(
                swapped(REPLICA).withBean(RedisStaticMasterReplicaConfiguration.class, () -> bean),
                swapped(REPLICA).withBean(DataRedisConnectionDetails.class, () -> details))) {
            assertThat(SettingsTest.connectOptions(runner).servers())
                    .containsExactly(address(REPLICA), address(PRIMARY));
        }
    }

    @Test
    void theLoginGoesOnlyToAListedServer() {
        ConnectOptions same =
                SettingsTest.connectOptions(listed().withPropertyValues("arknet.redis.url=" + PRIMARY.url()));
        assertThat(same.servers()).isEmpty();
        assertThat(same.password()).isEqualTo("s3cret");

        try (RedisServer other = RedisServer.builder().start()) {
            assertThat(SettingsTest.connectOptions(listed().withPropertyValues("arknet.redis.url=" + other.url()))
                            .password())
                    .isNull();
        }
    }

    private static ApplicationContextRunner listed() {
        return swapped(REPLICA)
                .withPropertyValues(
                        "spring.data.redis.masterreplica.nodes=" + address(REPLICA) + "," + address(PRIMARY),
                        "spring.data.redis.password=s3cret");
    }

    private static String address(RedisServer server) {
        return server.host() + ":" + server.port();
    }
}
