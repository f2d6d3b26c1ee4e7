package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ProtocolException;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

class ScriptedServerTest {
    @Test
    void runsTheScriptForEachConnectionAtOnce() throws IOException {
        try (ScriptedServer server = ScriptedServer.start(session -> {
                    while (true) {
                        session.write("+" + session.readCommand().get(1) + "\r\n");
                    }
                });
                Wire first = Wire.to(server.port());
                Wire second = Wire.to(server.port())) {
            assertThat(second.call("ECHO", "é")).isEqualTo("é");
            assertThat(first.call("ECHO", "b", "c\r\nd")).isEqualTo("b");
            assertThat(server.received()).containsExactly(List.of("ECHO", "é"), List.of("ECHO", "b", "c\r\nd"));
            assertThat(server.connections()).isEqualTo(2);
        }
    }

    @Test
    void answersHelloInTheShapeOfARealServer() throws IOException {
        try (ScriptedServer fake = ScriptedServer.start(ScriptedServer.Session::answerHello);
                RedisServer real = RedisServer.builder().flavor(Flavor.REDIS).start()) {
            assertThat(helloWithoutNumbers(fake.port())).startsWith("%").isEqualTo(helloWithoutNumbers(real.port()));
        }
    }

    private static String helloWithoutNumbers(int port) throws IOException {
        try (Wire client = Wire.to(port)) {
            client.send("HELLO", "3");
            client.socket().shutdownOutput();
            return client.readToEnd().replaceAll("\\d+", "N");
        }
    }

    @Test
    void deliversTheLastBytesThoughTheScriptLeftCommandsUnread() throws IOException {
        String farewell = "x".repeat(4_000_000);
        try (ScriptedServer server = ScriptedServer.start(session -> session.write(farewell));
                Wire client = Wire.to(server.port())) {
            client.send("PING");
            assertThat(client.readToEnd()).hasSameSizeAs(farewell);
        }
    }

    @Test
    void awaitCloseRecordsCommandsAndReturnsWhenTheClientLeaves() throws IOException {
        CountDownLatch left = new CountDownLatch(1);
        try (ScriptedServer server = ScriptedServer.start(session -> {
            session.awaitClose();
            left.countDown();
        })) {
            try (Wire client = Wire.to(server.port())) {
                client.send("INCR", "n");
                await().until(() -> server.received().equals(List.of(List.of("INCR", "n"))));
                assertThat(left.getCount()).isOne();
            }
            await().until(() -> left.getCount() == 0);
        }
    }

    @Test
    void closeRethrowsAScriptsFailedAssertion() throws IOException {
        ScriptedServer server = ScriptedServer.start(ScriptedServer.Session::answerHello);
        try (Wire client = Wire.to(server.port())) {
            client.send("PING");
            assertThat(client.readToEnd()).isEmpty();
        }
        assertThatThrownBy(server::close)
                .isInstanceOf(AssertionError.class)
                .hasMessage("Expected HELLO but the client sent PING");
    }

    @Test
    void closeReportsBytesThatWereNotACommand() throws IOException {
        ScriptedServer server = ScriptedServer.start(ScriptedServer.Session::readCommand);
        try (Wire client = Wire.to(server.port())) {
            client.socket().getOutputStream().write("*1\r\n$2\r\nPING\r\n".getBytes(UTF_8));
            assertThat(client.readToEnd()).isEmpty();
        }
        assertThatThrownBy(server::close)
                .isInstanceOf(AssertionError.class)
                .hasCauseInstanceOf(ProtocolException.class);
    }

    @Test
    void closeEndsScriptsThatAreStillWaiting() throws IOException {
        Queue<Thread> threads = new ConcurrentLinkedQueue<>();
        ScriptedServer server = ScriptedServer.start(session -> {
            threads.add(Thread.currentThread());
            session.readCommand();
            new CountDownLatch(1).await();
        });
        try (Wire silent = Wire.to(server.port());
                Wire unanswered = Wire.to(server.port())) {
            unanswered.send("PING");
            await().until(() -> threads.size() == 2 && server.received().size() == 1);

            server.close();

            assertThat(silent.readToEnd() + unanswered.readToEnd()).isEmpty();
            assertThat(threads).noneMatch(Thread::isAlive);
        }
    }
}
