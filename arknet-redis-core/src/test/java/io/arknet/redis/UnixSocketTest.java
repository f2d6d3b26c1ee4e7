package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.DirectCalls;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class UnixSocketTest extends ClientScenario {
    @TempDir
    Path folder;

    private ConnectOptions.Builder overSocket() {
        Path socket = folder.resolve("r.sock");
        server(plain -> plain.password("secret").config("unixsocket", socket.toString()));
        return target("unix://:secret@" + socket + "?db=2");
    }

    @ParameterizedTest
    @EnumSource
    void everyKindOfConnectionUsesIt(Protocol protocol) throws Exception {
        RedisClient client = connect(overSocket().protocol(protocol).clientName("local"));
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        String large = "x".repeat(1 << 20);

        client.pubSub().subscribe(message -> heard.add(message.payload()), "news");
        var popped = client.async().blpop(Duration.ofSeconds(30), "jobs");
        client.sync().publish("news", "hello");
        client.sync().set("large", large);
        clients.acquire(client.pool()).sync().lpush("jobs", "job");

        assertThat(heard.take()).isEqualTo("hello");
        assertThat(popped.join().value()).isEqualTo("job");
        assertThat(client.sync().get("large")).isEqualTo(large);
        assertThat(client.status().endpoint()).isEqualTo("unix:" + folder.resolve("r.sock"));
        assertThat(server().command("CLIENT", "LIST").toString().lines().filter(line -> line.contains("name=local ")))
                .hasSizeGreaterThanOrEqualTo(4)
                .allMatch(line -> line.matches(".* flags=\\w*U.* db=2 .*"));
    }

    @Test
    void blockingCallersGetDirectSockets() {
        RedisClient client = connect(overSocket());

        new DirectCalls(client).repeatUntilCarried(() -> client.sync().exists("k"));

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aCancelledPopIsEndedAndALostServerIsFoundAgain() {
        RedisClient client = connect(overSocket());
        var popped = client.async().blpop(Duration.ofSeconds(60), "jobs");
        await().until(() -> server().command("INFO", "clients").toString().contains("blocked_clients:1"));
        popped.cancel(false);
        await().until(() -> server().command("INFO", "clients").toString().contains("blocked_clients:0"));

        server().stop();
        await().until(() -> !client.status().connected());
        server().start();

        assertThat(client.sync().incr("n")).isOne();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 200})
    void aPathThatLeadsNowhereIsNamed(int length) {
        assertThat(failureToConnect(ConnectOptions.builder().socket(folder.resolve("s".repeat(length))), options()))
                .hasMessageContaining("check its path and permissions");
    }

    @Test
    void itCannotBeCombinedWithTlsOrAHost() {
        ConnectOptions.Builder socket = ConnectOptions.builder().socket(folder.resolve("r.sock"));

        assertThatThrownBy(() ->
                        RedisClient.connect(socket.build(), options().tls(true).build()))
                .isInstanceOf(InvalidOptionException.class)
                .hasMessageContaining("cannot have TLS");
        assertThatThrownBy(socket.host("cache")::build).hasMessageStartingWith("socket");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "unix://app:p%2Fw@/run/a%40b.sock?db=1",
                "redis-socket://app:p/w@/run/a%40b.sock?database=1",
                "REDIS+UNIX:///run/a%40b.sock?db=1&user=app&password=p/w"
            })
    void urlsOfOtherClientsAreRead(String url) {
        assertThat(ConnectOptions.fromUrl(url))
                .extracting(
                        ConnectOptions::socket,
                        ConnectOptions::username,
                        ConnectOptions::password,
                        ConnectOptions::database)
                .containsExactly(Path.of("/run/a@b.sock"), "app", "p/w", 1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "unix://",
                "unix:///",
                "unix://hunter2/redis.sock",
                "unix:///hunter2@/redis.sock",
                "unix:///hunter2%00"
            })
    void aUrlWithoutOneClearPathIsRefusedUnquoted(String url) {
        assertThatThrownBy(() -> ConnectOptions.fromUrl(url))
                .isInstanceOf(InvalidOptionException.class)
                .hasMessageNotContaining("hunter2");
    }
}
