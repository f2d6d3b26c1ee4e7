package io.arknet.redis;

import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.OtherThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The server is up, and turns commands away with {@code LOADING} or {@code MASTERDOWN}. */
class UnreadyServerTest extends FaultScenario {
    @ParameterizedTest
    @EnumSource
    void callsOfEveryKindWaitUntilTheServerHasLoadedAndThenRunOnceInOrder(Protocol protocol) throws Exception {
        server().command("RPUSH", "jobs", "job");
        var loading = startLoading();
        RedisClient client = connectRelayed(protocol);
        var transaction = client.transaction();
        transaction.rpush("log", "4");

        var calls = List.of(
                client.async().rpush("log", "1"),
                client.callAllAsync(commands("RPUSH log 2", "RPUSH log 3")),
                transaction.executeAsync());
        var last = blocked(() -> client.sync().rpush("log", "5"));
        var pop = blocked(() -> client.sync().blpop(Duration.ZERO, "jobs"));
        awaitErrors("LOADING", 12);
        finish(loading);

        assertThat(last.get()).isEqualTo(5);
        assertThat(calls).allMatch(call -> call.isDone() && !call.isCompletedExceptionally());
        assertThat(client.sync().lrange("log", 0, -1)).containsExactly("1", "2", "3", "4", "5");
        assertThat(pop.get().value()).isEqualTo("job");
        assertThat(relay().connections()).isEqualTo(2);
    }

    @Test
    void aLeaseWaitsTooExceptWithATransactionWhoseWatchIsGone() throws Exception {
        Lease lease = clients.acquire(pool(relayed(), poolOptions()));
        lease.sync().watch("n");
        var loading = startLoading();
        var transaction = lease.transaction();
        transaction.incr("n");

        assertThat(notRun(SERVER_ERROR, transaction::execute)).hasMessageContaining("LOADING");

        var write = blocked(() -> lease.sync().incr("n"));
        awaitErrors("LOADING", 1);
        finish(loading);
        assertThat(write.get()).isOne();
    }

    @Test
    void aScriptGetsTheErrorBecauseItCouldBeItsOwn() throws Exception {
        RedisClient client = connectRelayed();
        var loading = startLoading();

        var failure = mayHaveRun(SERVER_ERROR, () -> client.sync().eval(Script.of("return 1"), List.of()));

        assertThat(failure).hasMessageContaining("LOADING");
        finish(loading);
    }

    @Test
    void aReadOnAReplicaWaitsUntilThatServesAgain() throws Exception {
        server().command("SET", "k", "v");
        orphan();
        RedisClient client = connectRelayed();
        var read = blocked(() -> client.sync().get("k"));
        awaitErrors("MASTERDOWN", 1);

        server().command("REPLICAOF", "NO", "ONE");

        assertThat(read.get()).isEqualTo("v");
    }

    @ParameterizedTest
    @EnumSource
    void masterdownFromAFormerPrimaryLeadsToTheNewOne(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        successor().command("SET", "k", "new");
        orphan();
        moveName();

        assertThat(client.sync().get("k")).isEqualTo("new");
    }

    @ParameterizedTest
    @EnumSource
    void aSubscriberLeavesAFormerPrimaryThatServesNothing(Protocol protocol) {
        RedisClient client = connectRelayed(protocol);
        List<Object> heard = subscribe(client, "news");
        orphan();
        moveName();

        io.skip(HEARTBEAT);

        await().until(() -> heard.contains(Gap.Reason.RECONNECTED));
        List<Object> later = subscribe(client, "sport");
        successor().command("PUBLISH", "news", "headline");
        successor().command("PUBLISH", "sport", "goal");
        await().until(() -> heard.contains("headline") && later.contains("goal"));
    }

    /** Has the server load its own dump, slowly enough to last until {@link #finish}. */
    private Future<?> startLoading() {
        server().command("DEBUG", "POPULATE", "3000", "filler", "1024");
        server().command("CONFIG", "SET", "rdbcompression", "no", "key-load-delay", "8000");
        server().command("CONFIG", "SET", "loading-process-events-interval-bytes", "1024");
        var loading = OtherThread.runs(() -> server().command("DEBUG", "RELOAD"));
        await().until(() -> figure("persistence", "\nloading:") == 1);
        return loading;
    }

    private void finish(Future<?> loading) throws Exception {
        server().command("CONFIG", "SET", "key-load-delay", "0");
        loading.get();
    }
}
