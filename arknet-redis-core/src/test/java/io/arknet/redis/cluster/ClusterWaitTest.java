package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** {@code WAIT} and {@code WAITAOF}, which cover only their own connection's writes. */
class ClusterWaitTest extends ClusterScenario {
    private static long acknowledged(RedisClient client, List<String> written, Duration wait) {
        var pipeline = client.pipeline();
        written.forEach(pipeline::incr);
        Queued<Long> count = pipeline.waitForReplicas(1, wait);
        pipeline.execute().throwFirstError();
        return count.get();
    }

    @Test
    void itGivesTheLowestCountOfTheNodesThatThePipelineUsed() {
        RedisClient client = connect();
        RedisServer replica = cluster.replicasOf(primaries.get(1)).get(0);
        assertThat(acknowledged(client, keys, Duration.ZERO)).isOne();

        replica.freeze();
        assertThat(acknowledged(client, keys, BRIEFLY)).isZero();
        assertThat(acknowledged(client, List.of("a", "b"), Duration.ZERO)).isOne();

        replica.thaw();
        assertThat(acknowledged(client, keys, Duration.ZERO)).isOne();
        assertThat(client.sync().mget(keys)).containsExactly("4", "3", "4");
    }

    @Test
    void itHoldsUpOnlyItsOwnThreadAndCoversASplitCommand() {
        RedisClient client = connect();
        RedisServer replica = cluster.replicasOf(primaries.get(1)).get(0);
        replica.freeze();
        var pipeline = client.pipeline();
        pipeline.mset(onEveryPrimary("v"));
        Queued<Long> count = pipeline.waitForReplicas(1, Duration.ZERO);
        var waiting = pipeline.executeAsync();
        awaitBlocked(primaries.get(1), 1);

        var ownLaterWrite = client.async().set("c", "later");
        assertThat(CompletableFuture.supplyAsync(() -> client.sync().get("c")).join())
                .isEqualTo("v");
        assertThat(waiting.isDone() || ownLaterWrite.isDone()).isFalse();
        replica.thaw();
        waiting.join();
        ownLaterWrite.join();
        assertThat(count.get()).isOne();
    }

    @Test
    void onALeaseItFollowsTheWrites() {
        RedisPool pool =
                clients.track(RedisPool.create(target().build(), ClientOptions.defaults(), PoolOptions.defaults()));
        RedisCommands<String, String> leased = clients.track(pool.acquire("a")).sync();
        leased.set("a", "v");

        assertThat(leased.waitForReplicas(1, Duration.ZERO)).isOne();
    }

    @Test
    void waitaofGivesTheLowestOfEachCount() {
        use(Flavor.VALKEY);

        List<Reply> replies = connect()
                .callAll(List.of(Command.of("MSET", "a", "1", "b", "2"), Command.of("WAITAOF", "0", "0", "10")));

        assertThat(replies.get(1).asList()).extracting(Reply::asLong).containsExactly(0L, 0L);
    }

    @Test
    void aMalformedWaitGetsTheServersError() {
        assertThat(connect().callAll(List.of(Command.of("MSET", "a", "1", "b", "2"), Command.of("WAIT", "x", "10"))))
                .extracting(Reply::isError)
                .containsExactly(false, true);
    }

    @Test
    void itIsRefusedWhereItWouldVouchForNothing() {
        RedisClient client = connect(options -> options.maxPendingCommands(8));
        var early = client.pipeline();
        early.set("a", "v");
        early.waitForReplicas(1, BRIEFLY);
        early.set("b", "v");
        var afterReads = client.pipeline();
        afterReads.get("a");
        afterReads.waitForReplicas(1, BRIEFLY);

        assertThat(notRun(UNSUPPORTED_COMMAND, () -> client.sync().waitForReplicas(1, BRIEFLY)))
                .hasMessageContaining("pipeline or lease");
        assertThat(notRun(UNSUPPORTED_COMMAND, early::execute)).hasMessageContaining("last");
        notRun(UNSUPPORTED_COMMAND, afterReads::execute);
        assertThat(client.sync().dbsize()).isZero();
    }

    @Test
    void itCoversAPipelineLargerThanTheBudget() {
        RedisClient client = connect(options -> options.maxPendingCommands(8));

        assertThat(acknowledged(client, Collections.nCopies(20, "a"), Duration.ZERO))
                .isOne();
    }
}
