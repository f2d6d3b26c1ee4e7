package io.arknet.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class SentinelGroupTest {
    @Test
    void aSecuredGroupFailsOverAndClosingStopsEveryServer() {
        RedisServer old;
        List<RedisServer> sentinels;
        try (SentinelGroup group = SentinelGroup.builder()
                .flavor(Flavor.VALKEY)
                .tls()
                .password("data")
                .sentinelPassword("watch")
                .start()) {
            old = group.primary();
            sentinels = group.sentinels();

            RedisServer next = group.failover();

            assertThat(next).isNotSameAs(old).isSameAs(group.primary());
            assertThat(next.command("SET", "k", "v")).isEqualTo("OK");
            assertThat(group.sentinelAddresses()).hasSize(3).doesNotHaveDuplicates();
        }
        assertThat(old.isAwake()).isFalse();
        assertThat(sentinels).noneMatch(RedisServer::isAwake);
    }

    @Test
    void itCanFailBack() {
        try (SentinelGroup group = SentinelGroup.builder().start()) {
            RedisServer first = group.primary();
            group.failover();

            assertThat(group.failover()).isSameAs(first);
            assertThat(first.command("SET", "k", "v")).isEqualTo("OK");
        }
    }

    @Test
    void withoutALocalProgramItGivesInstructions() {
        ServerFinder finder = new ServerFinder(name -> null, Path.of("/"));

        assertThatIllegalStateException()
                .isThrownBy(() -> finder.requireProgram(List.of(Flavor.REDIS)))
                .withMessageContainingAll("redis-server", "ARKNET_REDIS_SERVER", "container");
    }
}
