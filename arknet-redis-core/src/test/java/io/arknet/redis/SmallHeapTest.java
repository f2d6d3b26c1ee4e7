package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.params.provider.Arguments.argumentSet;

import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * What a server can do to a client with a 64 MiB heap. One JVM takes all of it, so whatever a case leaves behind
 * counts against the next. A failure is quick if it is not a timeout, though the reply never ends.
 */
class SmallHeapTest {
    private static final int MIB = 1 << 20;
    private static final long ENDLESS = Long.MAX_VALUE;
    private static final String MIB_BULK = "$" + MIB + "\r\n" + "x".repeat(MIB) + "\r\n";

    private static SmallHeapClient client;
    private ScriptedServer server;

    @BeforeAll
    static void startJvm(@TempDir Path folder) throws IOException {
        client = new SmallHeapClient(folder.resolve("log"));
    }

    @AfterAll
    static void endJvm() {
        client.close();
    }

    @AfterEach
    void closeServer() {
        server.close();
    }

    @ParameterizedTest
    @CsvSource({
        "$67108865, max_bulk_bytes",
        "$2147483647, max_bulk_bytes",
        "!4294967297, max_bulk_bytes",
        "=281474976710656, max_bulk_bytes",
        "$67108864, max_message_bytes",
        "*1048576, max_values",
        "~2147483647, max_values",
        "%1073741824, max_values",
        "|281474976710656, max_values"
    })
    void aClaimPastALimitFailsBeforeAnyOfItArrives(String header, String limit) throws IOException {
        CountDownLatch failed = new CountDownLatch(1);
        answerWith(session -> {
            session.write(header + "\r\n");
            failed.await();
            session.close();
        });
        assertThat(client.call("READ")).startsWith("RESPONSE_LIMIT").contains(limit);
        failed.countDown();
        await().until(() -> server.connections() == 2);
        assertUsable();
    }

    @ParameterizedTest
    @CsvSource({"$67108000", "*1048575"})
    void aClaimWithinTheLimitsTakesNoMemory(String header) throws IOException {
        answerWith(session -> {
            session.write(header + "\r\n");
            session.close();
        });
        assertThat(client.call("READ")).startsWith("DISCONNECTED").contains("the server closed the connection");
        assertUsable();
    }

    static Stream<Arguments> streamsThatCannotBeFollowed() {
        return Stream.of(
                argumentSet("an endless status", "+", "x", "RESPONSE_LIMIT", "max_line_bytes"),
                argumentSet("an endless error", "-", "x", "RESPONSE_LIMIT", "max_line_bytes"),
                argumentSet("an endless length", "$", "0", "RESPONSE_LIMIT", "max_line_bytes"),
                argumentSet("endless arrays", "", "*1\r\n", "RESPONSE_LIMIT", "max_depth"),
                argumentSet("endless attributes", "", "|1\r\n", "RESPONSE_LIMIT", "max_depth"),
                argumentSet("endless pushes", "", ">1\r\n", "RESPONSE_LIMIT", "max_depth"),
                argumentSet("a huge push", ">1\r\n$9999999999\r\n", "x", "RESPONSE_LIMIT", "max_bulk_bytes"),
                argumentSet("a push of tiny values", ">9999999999\r\n", "_\r\n", "RESPONSE_LIMIT", "max_values"),
                argumentSet("a length of 2^63-1", "$9223372036854775807\r\n", "x", "PROTOCOL_ERROR", "length"),
                argumentSet("a count past 64 bits", "*99999999999999999999\r\n", "_\r\n", "PROTOCOL_ERROR", "64-bit"),
                argumentSet("a negative length", "$-2\r\n", "x", "PROTOCOL_ERROR", "length"),
                argumentSet("a string that runs on", "$3\r\n", "x", "PROTOCOL_ERROR", "longer than it announced"),
                argumentSet("lines without CR", "", "+OK\n", "PROTOCOL_ERROR", "CRLF"),
                argumentSet("a web server", "HTTP/1.1 200 OK\r\n\r\n", "x", "PROTOCOL_ERROR", "0x48"));
    }

    @ParameterizedTest
    @MethodSource("streamsThatCannotBeFollowed")
    void aStreamThatCannotBeFollowedCostsItsConnection(String head, String unit, String code, String cause)
            throws IOException {
        answerWith(session -> flood(session, head, unit, ENDLESS, ""));
        assertThat(client.call("READ")).startsWith(code).contains(cause);
        assertUsable();
        assertThat(server.connections()).isEqualTo(2);
    }

    static Stream<Arguments> repliesPastALimit() {
        String thousand = "*1000\r\n" + ":1\r\n".repeat(1000);
        return Stream.of(
                argumentSet("twice the heap", "$" + 128 * MIB + "\r\n", "x", 128 * MIB, "\r\n", "max_bulk_bytes"),
                argumentSet("tiny values", "*5000000\r\n", "+sixteen bytes\r\n", 5_000_000, "", "max_values"),
                argumentSet("tiny values in small arrays", "*2000\r\n", thousand, 2000, "", "max_values"),
                argumentSet("empty attributes", "", "|0\r\n", 2_000_000, "+OK\r\n", "max_values"));
    }

    @ParameterizedTest
    @MethodSource("repliesPastALimit")
    void aReplyPastALimitIsDroppedAndItsConnectionKept(String head, String unit, int times, String tail, String limit)
            throws IOException {
        answerWith(session -> flood(session, head, unit, times, tail));
        assertThat(client.call("READ")).startsWith("RESPONSE_LIMIT").contains(limit);
        assertUsable();
        assertThat(server.connections()).isEqualTo(1);
    }

    static Stream<Arguments> repliesThatOutgrowTheHeapBeforeAnyLimit() {
        return Stream.of(
                argumentSet("one string of 63 MiB", "$" + 63 * MIB + "\r\n", "x", 63 * MIB, "\r\n"),
                argumentSet("63 strings of 1 MiB", "*63\r\n", MIB_BULK, 63, ""),
                argumentSet("128 strings of 1 MiB", "*128\r\n", MIB_BULK, 128, ""),
                argumentSet("a million tiny values", "*1000000\r\n", "+a\r\n", 1_000_000, ""));
    }

    @ParameterizedTest
    @MethodSource("repliesThatOutgrowTheHeapBeforeAnyLimit")
    void aReplyThatOutgrowsTheHeapFailsAndLeavesTheClientUsable(String head, String unit, int times, String tail)
            throws IOException {
        answerWith(session -> flood(session, head, unit, times, tail));
        assertThat(client.call("READ")).startsWith("RESPONSE_LIMIT").contains("heap (-Xmx)");
        assertUsable();
        assertThat(server.connections()).isEqualTo(1);
    }

    static Stream<Arguments> repliesThatFit() {
        String push = ">2\r\n+news\r\n$1000\r\n" + "x".repeat(1000) + "\r\n";
        return Stream.of(
                argumentSet("8 MiB", "$" + 8 * MIB + "\r\n", "x", 8 * MIB, "\r\n", 8 * MIB + " bytes"),
                argumentSet("many values", "*200000\r\n", "+a\r\n", 200_000, "", "200000 values"),
                argumentSet("behind more pushes than the heap holds", "", push, 80_000, "+OK\r\n", "2 bytes"));
    }

    @ParameterizedTest
    @MethodSource("repliesThatFit")
    void aReplyThatFitsIsRead(String head, String unit, int times, String tail, String outcome) throws IOException {
        answerWith(session -> flood(session, head, unit, times, tail));
        assertThat(client.call("READ")).isEqualTo(outcome);
    }

    private void answerWith(ScriptedServer.Script reply) throws IOException {
        server = ScriptedServer.start(session -> {
            session.answerHello();
            while (true) {
                if (session.readCommand().get(0).equals("READ")) {
                    reply.run(session);
                } else {
                    session.write("+PONG\r\n");
                }
            }
        });
        client.connect(server.url());
    }

    private static void flood(ScriptedServer.Session session, String head, String unit, long times, String tail)
            throws IOException {
        int unitsInBlock = Math.max(1, 65_536 / unit.length());
        byte[] block = unit.repeat(unitsInBlock).getBytes(UTF_8);
        session.write(head);
        for (long blocks = times / unitsInBlock; blocks > 0; blocks--) {
            session.write(block);
        }
        session.write(unit.repeat((int) (times % unitsInBlock)) + tail);
    }

    private static void assertUsable() throws IOException {
        assertThat(client.call("PING")).isEqualTo("4 bytes");
    }
}
