package io.arknet.redis.features;

import static io.arknet.redis.ErrorCode.DISCONNECTED;
import static io.arknet.redis.ErrorCode.PROTOCOL_ERROR;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.ScriptedServer;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Unusual things between {@code MULTI} and the end of {@code EXEC}'s reply. */
class TransactionWireTest extends FeatureTest {
    @Test
    void aPushInsideExecGoesToTheHandlerAndTakesNoResultsPlace() {
        Lease lease = clients.acquire(clients.pool(server.url(), options -> {}));
        List<Reply.Push> pushes = new CopyOnWriteArrayList<>();
        lease.setPushHandler(pushes::add);
        lease.call("CLIENT", "TRACKING", "ON");
        var transaction = lease.transaction();
        Queued<Long> before = transaction.incrby("n", 5);
        // Redis 7.0 writes a flush's invalidation on the spot.
        Queued<Reply> flush = transaction.call(Command.of("FLUSHALL"));
        Queued<Long> after = transaction.incr("n");

        transaction.execute();

        assertThat(List.of(before.get(), flush.get().asString(), after.get())).containsExactly(5L, "OK", 1L);
        await().untilAsserted(() -> assertThat(pushes)
                .singleElement()
                .satisfies(push -> assertThat(push.asList().get(0).asString()).isEqualTo("invalidate")));
    }

    @Test
    void aTransactionCutOffBeforeExecsReplyMayHaveRunAndIsNotSentAgain() {
        try (ScriptedServer fake = answeringExecWith("")) {
            RedisClient cutOff = clients.connect(fake.url());
            var transaction = cutOff.transaction();
            Queued<Long> count = transaction.incr("n");

            mayHaveRun(DISCONNECTED, transaction::execute);

            mayHaveRun(DISCONNECTED, count::get);
            assertThat(cutOff.sync().ping()).isEqualTo("PONG");
            assertThat(fake.received()).containsOnlyOnce(List.of("EXEC"));
            cutOff.closeAndWait();
        }
    }

    @Test
    void anExecWithTheWrongNumberOfResultsGivesNoneOfThem() {
        try (ScriptedServer fake = answeringExecWith("*2\r\n:1\r\n:2\r\n")) {
            var transaction = clients.connect(fake.url(), options -> options.reconnect(false))
                    .transaction();
            Queued<Long> count = transaction.incr("n");

            mayHaveRun(PROTOCOL_ERROR, transaction::execute);

            mayHaveRun(PROTOCOL_ERROR, count::get);
        }
    }

    /** It hangs up afterwards. */
    private static ScriptedServer answeringExecWith(String reply) {
        return ScriptedServer.start(session -> {
            session.answerHello();
            while (session.readCommand().equals(List.of("PING"))) {
                session.write("+PONG\r\n");
            }
            session.readCommand();
            session.readCommand();
            session.write("+OK\r\n+QUEUED\r\n" + reply);
        });
    }
}
