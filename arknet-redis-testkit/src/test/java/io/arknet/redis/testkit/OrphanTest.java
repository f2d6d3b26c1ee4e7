package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrphanTest {
    @ParameterizedTest(name = "JVM killed: {0}")
    @ValueSource(booleans = {false, true})
    void aServerThatWasNeverClosedEndsWithItsJvm(boolean killed, @TempDir Path temp) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Djava.io.tmpdir=" + temp,
                "-cp",
                System.getProperty("java.class.path"),
                Forgetful.class.getName());
        ServerFinder.onThisMachine()
                .program(List.of(Flavor.REDIS))
                .ifPresent(program -> command.environment().put(Flavor.REDIS.variable(), program.toString()));
        Process jvm = command.redirectError(Redirect.INHERIT).start();
        try {
            int port = Integer.parseInt(jvm.inputReader(UTF_8).readLine());
            assertThat(isFree(port)).isFalse();
            assertThat(temp).isNotEmptyDirectory();

            if (killed) {
                jvm.toHandle().destroyForcibly();
            } else {
                jvm.getOutputStream().close();
            }

            await().until(() -> isFree(port));
            await().untilAsserted(() -> assertThat(temp).isEmptyDirectory());
        } finally {
            jvm.destroyForcibly().onExit().join();
        }
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket()) {
            socket.bind(Loopback.address(port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }

    /** Leaves a frozen server behind, and exits when its input ends. */
    static final class Forgetful {
        public static void main(String[] args) throws IOException {
            RedisServer server = RedisServer.builder().start();
            server.freeze();
            System.out.println(server.port());
            System.in.readAllBytes();
        }
    }
}
