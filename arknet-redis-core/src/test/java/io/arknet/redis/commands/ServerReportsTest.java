package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.RedisCommands;
import io.arknet.redis.result.InfoReport;
import io.arknet.redis.result.Role;
import io.arknet.redis.result.SlowlogEntry;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.ScriptedServer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Reports that the build's plain servers do not give. */
class ServerReportsTest {
    @RegisterExtension
    final Clients clients = new Clients();

    @Test
    void aSentinelListsItsPrimaries() {
        Role role = answered("*2\r\n$8\r\nsentinel\r\n*2\r\n$1\r\na\r\n$1\r\nb\r\n", redis -> redis.role());

        assertThat(role).isEqualTo(new Role.Sentinel(List.of("a", "b")));
    }

    @Test
    void whatANewerServerAddsToASlowLogEntryIsSteppedOver() {
        String entry = "*7\r\n:4\r\n:100\r\n:2500\r\n*1\r\n$4\r\nPING\r\n$3\r\nh:1\r\n$0\r\n\r\n*1\r\n:9\r\n";
        var expected = new SlowlogEntry(
                4, Instant.ofEpochSecond(100), Duration.ofNanos(2_500_000), List.of("PING"), "h:1", "");

        List<SlowlogEntry> entries = answered("*2\r\n" + entry + entry, redis -> redis.slowlogGet());

        assertThat(entries).containsExactly(expected, expected);
    }

    @Test
    void infoKeepsColonsAndRepeatedFields() {
        String text = "# Replication\r\nmaster_host:::1\r\n\r\n# Modules\r\nmodule:name=a\r\nmodule:name=b\r\n";

        InfoReport info = answered("$" + text.length() + "\r\n" + text + "\r\n", redis -> redis.info());

        assertThat(info.get("master_host")).isEqualTo("::1");
        assertThat(info.get("module")).isEqualTo("name=a\nname=b");
    }

    private <T> T answered(String reply, Function<RedisCommands<String, String>, T> call) {
        try (ScriptedServer server = ScriptedServer.start(session -> {
            session.answerHello();
            while (true) {
                session.write(session.readCommand().get(0).equals("CLIENT") ? "+OK\r\n" : reply);
            }
        })) {
            return call.apply(clients.connect(server.url(), options -> options.reconnect(false))
                    .sync());
        }
    }
}
