package io.arknet.redis.data.cache;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.data.autoconfigure.Applications;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.cache.RedisCacheWriter;

/** The replica is writable, so that a test can put it in the state of one that is behind. */
class ReplicaReadsTest {
    @RegisterExtension
    static final RedisServer PRIMARY =
            RedisServer.builder().config("repl-diskless-sync", "no").build();

    @RegisterExtension
    static final RedisServer REPLICA =
            RedisServer.builder().config("replica-read-only", "no").build();

    @BeforeAll
    static void replicate() {
        REPLICA.command("REPLICAOF", PRIMARY.host(), "" + PRIMARY.port());
        await().until(() -> REPLICA.command("INFO", "replication").toString().contains("master_link_status:up"));
    }

    @Test
    void anEntryThatThisInstanceRemovedIsNotFoundOnAReplica() {
        withWriter(writer -> {
            REPLICA.command("MSET", "a::evicted", "old", "a::other", "kept", "b::cleared", "old");

            writer.evict("a", bytes("a::evicted"));
            writer.clear("b", bytes("b::*"));

            assertThat(writer.get("a", bytes("a::evicted"))).isNull();
            assertThat(writer.retrieve("b", bytes("b::cleared")).join()).isNull();
            assertThat(writer.get("a", bytes("a::other"))).isEqualTo(bytes("kept"));
        });
    }

    @Test
    void aClearRemovesWhatTheReplicaLacks() {
        withWriter(writer -> {
            setOnThePrimaryOnly("c::k");

            writer.clear("c", bytes("c::*"));

            assertThat(PRIMARY.command("EXISTS", "c::k")).isEqualTo(0L);
        });
    }

    @Test
    void putIfAbsentGivesWhatTheReplicaLacks() {
        withWriter(writer -> {
            setOnThePrimaryOnly("d::k");

            assertThat(CompletableFuture.supplyAsync(() -> writer.putIfAbsent("d", bytes("d::k"), bytes("new"), null)))
                    .succeedsWithin(Duration.ofSeconds(10))
                    .isEqualTo(bytes("v"));
        });
    }

    private static void setOnThePrimaryOnly(String key) {
        PRIMARY.command("SET", key, "v");
        await().until(() -> REPLICA.command("DEL", key).equals(1L));
    }

    private static void withWriter(Consumer<RedisCacheWriter> test) {
        Applications.swapped(PRIMARY)
                .withPropertyValues(
                        "spring.data.redis.masterreplica.nodes=%s:%d,%s:%d"
                                .formatted(PRIMARY.host(), PRIMARY.port(), REPLICA.host(), REPLICA.port()),
                        "spring.data.redis.lettuce.read-from=replica")
                .run(context -> test.accept(context.getBean(ArknetCacheWriter.class)));
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
