package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arknet.redis.testkit.RedisServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class BulkLoadTest {
    private final RedisServer server = RedisServer.builder().start();
    private final RedisClient client = RedisClient.connect(server.url());

    @AfterEach
    void close() {
        client.closeAndWait();
        server.close();
    }

    private static Iterator<Command<Reply>> commands(int count, IntFunction<Command<Reply>> maker) {
        return IntStream.range(0, count).mapToObj(maker).iterator();
    }

    @Test
    void itRunsEveryCommandInOrderAndReportsEachErrorWithItsIndex() {
        client.sync().set("text", "x");
        List<LoadError> errors = new ArrayList<>();

        long count = client.load(
                commands(100_000, i -> i % 40_000 == 7 ? Command.of("INCR", "text") : Command.of("RPUSH", "l", "" + i)),
                errors::add);

        assertThat(count).isEqualTo(100_000);
        assertThat(errors).extracting(LoadError::index).containsExactly(7L, 40_007L, 80_007L);
        assertThat(errors).allSatisfy(error -> {
            assertThat(error.command().name()).isEqualTo("INCR");
            assertThat(error.cause()).isInstanceOf(ServerException.class).hasMessageContaining("not an integer");
        });
        assertThat(client.sync().lrange("l", 0, -1))
                .isEqualTo(IntStream.range(0, 100_000)
                        .filter(i -> i % 40_000 != 7)
                        .mapToObj(Integer::toString)
                        .toList());
    }

    @Test
    void whatTheIteratorGaveBeforeItThrewHasRun() {
        var failing = commands(100, i -> {
            if (i == 50) {
                throw new ArithmeticException("bad row");
            }
            return Command.of("INCR", "n");
        });

        assertThatThrownBy(() -> client.load(failing, error -> {})).isInstanceOf(ArithmeticException.class);

        assertThat(client.sync().get("n")).isEqualTo("50");
    }

    @Test
    void aLostConnectionStopsItAndItSaysHowFarItGot() {
        String id = "" + client.call("CLIENT", "ID").asLong();
        var cut = commands(
                100_000,
                i -> i == 50_000 ? Command.of("CLIENT", "KILL", "ID", id, "SKIPME", "no") : Command.of("INCR", "n"));

        LoadException stopped = catchThrowableOfType(LoadException.class, () -> client.load(cut, error -> {}));

        assertThat(stopped.code()).isEqualTo(ErrorCode.DISCONNECTED);
        assertThat(stopped.answered()).isBetween(32_768L, 50_001L);
        assertThat(stopped.taken()).isEqualTo(65_536);
        assertThat(client.sync().get("n")).isEqualTo("50000");
    }

    @Test
    void anInterruptStopsItBetweenPipelines() {
        var endless = commands(Integer.MAX_VALUE, i -> {
            if (i == 40_000) {
                Thread.currentThread().interrupt();
            }
            return Command.of("INCR", "n");
        });

        LoadException stopped = catchThrowableOfType(LoadException.class, () -> client.load(endless, error -> {}));

        assertThat(Thread.interrupted()).isTrue();
        assertThat(stopped.code()).isEqualTo(ErrorCode.CANCELLED);
        assertThat(client.sync().get("n")).isEqualTo("" + stopped.answered());
    }

    @Test
    @Timeout(180)
    void tenMillionCommandsLoadInASmallHeap() throws Exception {
        Process child = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx64m",
                        "-XX:+ExitOnOutOfMemoryError",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Loader.class.getName(),
                        server.url())
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(child.getInputStream().readAllBytes(), UTF_8);

            assertThat(child.waitFor()).as(output).isZero();
            assertThat(client.sync().get("n")).isEqualTo("10000000");
        } finally {
            child.destroyForcibly();
        }
    }

    static final class Loader {
        public static void main(String[] arguments) {
            try (RedisClient client = RedisClient.connect(arguments[0])) {
                client.load(commands(10_000_000, i -> Command.of("INCR", "n")), error -> {
                    throw error.cause();
                });
            }
        }
    }
}
