package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arknet.redis.Command;
import io.arknet.redis.RecordingViews;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.result.ExpiryChange;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.ScriptedServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The servers that the build uses predate these commands, so a script gives the replies of Redis 7.4. */
class HashExpiryCommandsTest {
    private static final Duration TTL = Duration.ofMillis(1500);
    private static final Instant TIME = Instant.ofEpochMilli(4_102_444_800_123L);

    @RegisterExtension
    final Clients clients = new Clients();

    private final Queue<String> replies = new ConcurrentLinkedQueue<>();
    private final Queue<Command<?>> sent = new ConcurrentLinkedQueue<>();
    private final ScriptedServer server = ScriptedServer.start(session -> {
        session.answerHello();
        while (true) {
            boolean hashCommand = session.readCommand().get(0).startsWith("H");
            session.write(hashCommand ? replies.remove() : "+OK\r\n");
        }
    });
    private RedisCommands<String, String> redis;

    @BeforeEach
    void connect() {
        redis = new RecordingViews(clients.connect(server.url(), options -> options.reconnect(false)), sent::add)
                .sync();
    }

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void hexpireSaysWhatBecameOfEachField() {
        answer(1, -2, 2);
        assertThat(redis.hexpire("h", 60, "a", "größe", "c"))
                .containsExactly(ExpiryChange.CHANGED, ExpiryChange.MISSING, ExpiryChange.DELETED);
        assertWrote("HEXPIRE h 60 FIELDS 3 a größe c");

        answer(1);
        assertThat(redis.hexpire("h", TTL, "a")).containsExactly(ExpiryChange.CHANGED);
        assertWrote("HPEXPIRE h 1500 FIELDS 1 a");

        answer(-2, 1);
        assertThat(redis.hexpire("h", Duration.ofNanos(1), List.of("a", "b")))
                .containsExactly(ExpiryChange.MISSING, ExpiryChange.CHANGED);
        assertWrote("HPEXPIRE h 1 FIELDS 2 a b");
    }

    @Test
    void hexpireatSendsUnixTime() {
        answer(1);
        assertThat(redis.hexpireat("h", 4_102_444_800L, "a")).containsExactly(ExpiryChange.CHANGED);
        assertWrote("HEXPIREAT h 4102444800 FIELDS 1 a");

        answer(1);
        assertThat(redis.hexpireat("h", TIME, "a")).containsExactly(ExpiryChange.CHANGED);
        assertWrote("HPEXPIREAT h 4102444800123 FIELDS 1 a");

        answer(2);
        assertThat(redis.hexpireat("h", Instant.MIN, List.of("a"))).containsExactly(ExpiryChange.DELETED);
        assertWrote("HPEXPIREAT h 1 FIELDS 1 a");
    }

    @Test
    void theConditionComesBeforeTheFields() {
        for (String condition : List.of("NX", "XX", "GT", "LT")) {
            answer(0);
            assertThat(redis.hexpire("h", TTL, ExpireCondition.valueOf(condition), "a"))
                    .containsExactly(ExpiryChange.UNCHANGED);
            assertWrote("HPEXPIRE h 1500 " + condition + " FIELDS 1 a");

            answer(1);
            assertThat(redis.hexpireat("h", TIME, ExpireCondition.valueOf(condition), "a"))
                    .containsExactly(ExpiryChange.CHANGED);
            assertWrote("HPEXPIREAT h 4102444800123 " + condition + " FIELDS 1 a");
        }
    }

    @Test
    void theConditionThatOnlyKeysHaveIsRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> redis.hexpire("h", TTL, ExpireCondition.XX_LT, "a"));
        assertThatIllegalArgumentException().isThrownBy(() -> redis.hexpireat("h", TIME, ExpireCondition.XX_LT, "a"));
        assertThat(sent).isEmpty();
    }

    @Test
    void hpersistSaysWhichFieldsHadAnExpiry() {
        answer(1, -1, -2);
        assertThat(redis.hpersist("h", "a", "b", "c"))
                .containsExactly(ExpiryChange.CHANGED, ExpiryChange.UNCHANGED, ExpiryChange.MISSING);
        assertWrote("HPERSIST h FIELDS 3 a b c");
    }

    @Test
    void httlGivesTheTimeLeft() {
        answer(2, -1, -2);
        assertThat(redis.httl("h", "a", "b", "c"))
                .containsExactly(
                        new TimeToLive(true, Duration.ofSeconds(2)), TimeToLive.PERSISTENT, TimeToLive.MISSING);
        assertRead("HTTL h FIELDS 3 a b c");

        answer(1500, 0);
        assertThat(redis.hpttl("h", "a", "b"))
                .containsExactly(new TimeToLive(true, TTL), new TimeToLive(true, Duration.ZERO));
        assertRead("HPTTL h FIELDS 2 a b");
    }

    @Test
    void hexpiretimeGivesTheInstant() {
        answer(4_102_444_800L);
        assertThat(redis.hexpiretime("h", "a")).containsExactly(new ExpiryTime(true, TIME.minusMillis(123)));
        assertRead("HEXPIRETIME h FIELDS 1 a");

        answer(TIME.toEpochMilli(), -1, -2);
        assertThat(redis.hpexpiretime("h", "a", "b", "c"))
                .containsExactly(new ExpiryTime(true, TIME), ExpiryTime.PERSISTENT, ExpiryTime.MISSING);
        assertRead("HPEXPIRETIME h FIELDS 3 a b c");
    }

    private void answer(long... numbers) {
        StringBuilder reply = new StringBuilder("*" + numbers.length + "\r\n");
        for (long number : numbers) {
            reply.append(':').append(number).append("\r\n");
        }
        replies.add(reply.toString());
    }

    private void assertWrote(String line) {
        assertSent(line, false);
    }

    private void assertRead(String line) {
        assertSent(line, true);
    }

    private void assertSent(String line, boolean readOnly) {
        assertThat(server.received()).last().isEqualTo(List.of(line.split(" ")));
        Command<?> command = sent.remove();
        assertThat(command.keyPositions()).containsExactly(1);
        assertThat(command.isReadOnly()).isEqualTo(readOnly);
    }
}
