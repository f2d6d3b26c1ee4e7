package io.arknet.redis.commands;

import static io.arknet.redis.commands.StreamFixture.id;
import static io.arknet.redis.commands.StreamFixture.numbered;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Command;
import io.arknet.redis.Commands;
import io.arknet.redis.RedisClient;
import io.arknet.redis.args.GeoSearch;
import io.arknet.redis.args.GeoUnit;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.args.ValueCondition;
import io.arknet.redis.result.AutoClaimed;
import io.arknet.redis.result.GeoPoint;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.ScriptedServer;
import java.time.Duration;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What Redis 6.0 and 6.2 need, pinned whichever servers the build finds. A script gives their replies. */
class OlderServersTest {
    private static final Commands<String, String> COMMANDS = Commands.utf8();

    @RegisterExtension
    final Clients clients = new Clients();

    private volatile String reply = "";
    private final ScriptedServer server = ScriptedServer.start(session -> {
        session.answerHello();
        while (true) {
            boolean setUp = session.readCommand().get(0).equals("CLIENT");
            session.write(setUp ? "+OK\r\n" : reply.replace("|", "\r\n"));
        }
    });

    @AfterEach
    void stopServer() {
        server.close();
    }

    @Test
    void commandsTakeTheFormThatRedis60Knows() {
        GeoSearch circle = GeoSearch.radius(5, GeoUnit.KM);

        assertSends(COMMANDS.zrevrange("k", 0, 9), "ZREVRANGE k 0 9");
        assertSends(COMMANDS.zrangebyscore("k", Range.atLeast(1)), "ZRANGEBYSCORE k 1.0 +inf");
        assertSends(COMMANDS.zrevrangebyscore("k", Range.atLeast(1)), "ZREVRANGEBYSCORE k +inf 1.0");
        assertSends(COMMANDS.zrangebylex("k", Range.atLeast("a")), "ZRANGEBYLEX k [a +");
        assertSends(COMMANDS.zrevrangebylex("k", Range.atLeast("a")), "ZREVRANGEBYLEX k + [a");
        assertSends(COMMANDS.geodist("k", "a", "b", GeoUnit.KM), "GEODIST k a b km");
        assertSends(COMMANDS.geosearch("k", new GeoPoint(1, 2), circle), "GEORADIUS_RO k 1.0 2.0 5.0 km");
        assertSends(COMMANDS.geosearch("k", "a", circle.withCount(3)), "GEORADIUSBYMEMBER_RO k a 5.0 km COUNT 3");
        assertSends(COMMANDS.xpending("k", "g", Range.all(), 5), "XPENDING k g - + 5");
    }

    @Test
    void anExcludedStreamIdBecomesItsNeighbour() {
        String max = Long.toUnsignedString(-1);

        assertSends(COMMANDS.xrange("k", Range.open(id(1), new StreamId(5, 3))), "XRANGE k 1-1 5-2");
        assertSends(COMMANDS.xrange("k", Range.open(new StreamId(1, -1), id(5))), "XRANGE k 2-0 4-" + max);
        assertSends(COMMANDS.xrevrange("k", Range.lessThan(StreamId.ZERO)), "XREVRANGE k (0-0 -");
        assertSends(
                COMMANDS.xrange("k", Range.greaterThan(new StreamId(-1, -1))), "XRANGE k (" + max + "-" + max + " +");
    }

    @Test
    void xautoclaimOfRedis62HasTwoPartsAndANullForADeletedEntry() {
        assertThat(answering("*2|$3|3-0|*2|*2|$3|1-0|*2|$1|n|$1|1|_|")
                        .sync()
                        .xautoclaim("s", "g", "c", Duration.ZERO, id(0), 2))
                .isEqualTo(new AutoClaimed<>(id(3), List.of(numbered("s", 1)), List.of()));
        assertThat(answering("*2|$3|0-0|*1|$3|1-0|").sync().xautoclaimJustId("s", "g", "c", Duration.ZERO, id(0), 2))
                .isEqualTo(new AutoClaimed<>(id(0), List.of(id(1)), List.of()));
    }

    @Test
    void anErrorNamesTheReleaseThatACommandOrOptionNeeds() {
        assertThatThrownBy(() -> answering("-ERR unknown command `GETDEL`, with args beginning with: `k`, |")
                        .sync()
                        .getdel("k"))
                .hasMessageEndingWith("failed: ERR unknown command `GETDEL` (GETDEL needs Redis 6.2)");

        var redis = answering("-ERR syntax error|").sync();
        assertThatThrownBy(() -> redis.setGetIf("k", "v", ValueCondition.equalTo("a"), SetOptions.always()))
                .hasMessageEndingWith("(SET IFEQ needs Redis 8.4 or Valkey 8.1)");
        assertThatThrownBy(() -> redis.set("GET", "GET")).hasMessageEndingWith("ERR syntax error");
        assertThatThrownBy(() -> redis.getdel("k")).hasMessageEndingWith("ERR syntax error");
        assertThatThrownBy(() -> answering("-WRONGTYPE no|").sync().setGet("k", "v"))
                .hasMessageEndingWith("WRONGTYPE no");
    }

    private RedisClient answering(String resp) {
        reply = resp;
        return clients.connect(server.url(), options -> options.reconnect(false));
    }

    private static void assertSends(Command<?> command, String line) {
        assertThat(command.arguments().stream()
                        .map(word -> new String(word, UTF_8))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(line);
    }
}
