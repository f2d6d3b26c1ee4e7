package io.arknet.redis.commands;

import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicationCommandsTest extends TypedCommandTest {
    private static final Duration BRIEFLY = Duration.ofMillis(10);

    @Test
    void waitCoversTheSharedConnectionsEarlierWritesAloneOrInAPipeline() {
        server.command("CONFIG", "SET", "repl-diskless-sync", "no");
        try (RedisServer replica = RedisServer.builder()
                .flavor(flavor)
                .config("replicaof", server.host(), "" + server.port())
                .start()) {
            await().until(() ->
                    replica.command("INFO", "replication").toString().contains("master_link_status:up"));
            redis.set("k", "first");
            // This also leaves an idle connection, which by itself knows nothing of the next write.
            assertThat(redis.waitForReplicas(1, Blocked.FOR_EVER)).isEqualTo(1);

            replica.freeze();
            redis.set("k", "second");
            assertThat(redis.waitForReplicas(1, BRIEFLY)).isZero();
            var pipeline = client.pipeline();
            pipeline.set("k", "third");
            Queued<Long> acknowledged = pipeline.waitForReplicas(1, BRIEFLY);
            pipeline.execute();
            assertThat(acknowledged.get()).isZero();

            replica.thaw();
            assertThat(redis.waitForReplicas(1, Blocked.FOR_EVER)).isEqualTo(1);
            assertThat(replica.command("GET", "k")).isEqualTo("third");
        }
    }

    @Test
    void withoutTheRightToPublishALoneWaitFailsInsteadOfVouchingForNothing() {
        server.command("ACL", "SETUSER", "app", "on", ">secret", "~*", "resetchannels", "+@all");
        RedisClient restricted = clients.connect(
                target().toBuilder().username("app").password("secret").build(), options -> {});
        var pipeline = restricted.pipeline();
        pipeline.set("k", "v");
        Queued<Long> acknowledged = pipeline.waitForReplicas(0, BRIEFLY);

        assertThatThrownBy(() -> restricted.sync().waitForReplicas(0, BRIEFLY))
                .isInstanceOfSatisfying(
                        RedisException.class, e -> assertThat(e.code()).isEqualTo(UNSUPPORTED_COMMAND))
                .hasMessageContainingAll("__arknet__:wait", "NOPERM");

        assertThat(pipeline.execute().errors()).isEmpty();
        assertThat(acknowledged.get()).isNotNegative();
        server.command("ACL", "SETUSER", "app", "&__arknet__:wait");
        assertThat(restricted.sync().waitForReplicas(0, BRIEFLY)).isNotNegative();
    }

    @Test
    void aLoneWaitaofIsRefusedButOneBehindItsWritesIsSent() {
        Command<Reply> wait = Command.of("waitaof", "0", "0", "10");

        assertThat(notRun(UNSUPPORTED_COMMAND, () -> client.call(wait))).hasMessageContaining("pipeline or lease");
        assertThat(client.callAll(List.of(Command.of("SET", "k", "v"), wait))).hasSize(2);
    }
}
