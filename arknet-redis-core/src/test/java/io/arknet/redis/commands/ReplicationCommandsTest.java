package io.arknet.redis.commands;

import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.Reply;
import io.arknet.redis.result.Fsynced;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class ReplicationCommandsTest extends TypedCommandTest {
    private static final Duration BRIEFLY = Duration.ofMillis(10);

    @Test
    void waitCoversTheWritesOfItsLeaseOrPipeline() {
        server.command("CONFIG", "SET", "repl-diskless-sync", "no");
        try (RedisServer replica = RedisServer.builder()
                .flavor(flavor)
                .config("replicaof", server.host(), "" + server.port())
                .start()) {
            await().until(() ->
                    replica.command("INFO", "replication").toString().contains("master_link_status:up"));
            var leased =
                    clients.acquire(clients.pool(server.url(), options -> {})).sync();
            leased.set("k", "first");
            assertThat(leased.waitForReplicas(1, Blocked.FOR_EVER)).isEqualTo(1);

            replica.freeze();
            leased.set("k", "second");
            assertThat(leased.waitForReplicas(1, BRIEFLY)).isZero();
            var pipeline = client.pipeline();
            pipeline.set("k", "third");
            Queued<Long> acknowledged = pipeline.waitForReplicas(1, BRIEFLY);
            pipeline.execute();
            assertThat(acknowledged.get()).isZero();

            replica.thaw();
            leased.set("k", "fourth");
            assertThat(leased.waitForReplicas(1, Blocked.FOR_EVER)).isEqualTo(1);
            assertThat(replica.command("GET", "k")).isEqualTo("fourth");
        }
    }

    @Test
    void aWaitWithoutItsWritesIsRefusedInsteadOfVouchingForNothing() {
        var pipeline = client.pipeline();
        pipeline.get("k");
        pipeline.waitForReplicas(0, BRIEFLY);
        redis.set("k", "v");

        assertThat(notRun(UNSUPPORTED_COMMAND, () -> redis.waitForReplicas(0, BRIEFLY)))
                .hasMessageContaining("pipeline or lease");
        notRun(UNSUPPORTED_COMMAND, client.async().waitForReplicas(0, BRIEFLY));
        notRun(UNSUPPORTED_COMMAND, pipeline::execute);
    }

    @Test
    void aLoneWaitaofIsRefusedButOneBehindItsWritesIsSent() {
        Command<Reply> wait = Command.of("waitaof", "0", "0", "10");

        assertThat(notRun(UNSUPPORTED_COMMAND, () -> client.call(wait))).hasMessageContaining("pipeline or lease");
        assertThat(client.callAll(List.of(Command.of("SET", "k", "v"), wait))).hasSize(2);
    }

    @Test
    void waitaofSaysWhoHasTheWritesOnDisk() {
        try (RedisServer durable = RedisServer.builder()
                .flavor(flavor)
                .config("appendonly", "yes")
                .config("appendfsync", "always")
                .start()) {
            var pipeline = clients.connect(
                            ConnectOptions.fromUrl(durable.url()).toBuilder()
                                    .protocol(protocol)
                                    .build(),
                            options -> {})
                    .pipeline();
            pipeline.set("k", "v");
            Queued<Fsynced> local = pipeline.waitaof(true, 0, Blocked.FOR_EVER);
            Queued<Fsynced> replicas = pipeline.waitaof(true, 1, BRIEFLY);
            pipeline.execute();

            assertThat(local.get()).isEqualTo(new Fsynced(true, 0));
            assertThat(replicas.get()).isEqualTo(new Fsynced(true, 0));
        }
        var leased = clients.acquire(clients.pool(server.url(), options -> {})).sync();
        leased.set("k", "v");
        assertThat(leased.waitaof(false, 0, BRIEFLY)).isEqualTo(new Fsynced(false, 0));
    }
}
