package io.arknet.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ServerFinderTest {
    private static final List<Flavor> ANY = List.of(Flavor.values());

    private final Map<String, String> settings = new HashMap<>();

    @TempDir
    Path root;

    private ServerFinder finder() {
        return new ServerFinder(settings::get, root.resolve("project/module"));
    }

    private Path program(String path) throws IOException {
        Path file = root.resolve(path);
        Files.createDirectories(file.getParent());
        assertThat(Files.createFile(file).toFile().setExecutable(true)).isTrue();
        return file;
    }

    @Test
    void prefersRedisUnlessAskedForValkey() throws IOException {
        Path valkey = program("first dir/valkey-server");
        Path redis = program("second/redis-server");
        settings.put("PATH", valkey.getParent() + File.pathSeparator + redis.getParent());
        settings.put("ARKNET_REDIS_SERVER", "");

        assertThat(finder().program(ANY)).contains(redis);
        assertThat(finder().program(List.of(Flavor.VALKEY))).contains(valkey);
    }

    @Test
    void anOverrideComesBeforeThePath() throws IOException {
        settings.put("PATH", program("bin/redis-server").getParent().toString());
        Path own = program("project/module/own/server");
        settings.put("ARKNET_VALKEY_SERVER", "own/server ");

        assertThat(finder().program(ANY)).contains(own);
    }

    @Test
    void aWrongOverrideIsAnErrorAndNotPassedOver() throws IOException {
        Path bin = program("bin/redis-server").getParent();
        settings.put("PATH", bin.toString());
        settings.put("ARKNET_REDIS_SERVER", bin.toString());

        assertThatIllegalStateException()
                .isThrownBy(() -> finder().program(ANY))
                .withMessageContaining("ARKNET_REDIS_SERVER is '" + bin + "'");
    }

    @Test
    void findsDownloadsInTheProjectButNotAboveIt() throws IOException {
        Files.createDirectories(root.resolve("project/module"));
        Files.createFile(root.resolve("project/module/pom.xml"));
        Files.createFile(root.resolve("project/pom.xml"));
        program(".dev/bin/redis-server");
        Path valkey = program("project/.dev/bin/valkey-server");

        assertThat(finder().program(ANY)).contains(valkey);
    }

    @Test
    void failsWithInstructionsWhenThereIsNoServer() {
        assertThatIllegalStateException()
                .isThrownBy(() -> finder().launcher(List.of(Flavor.VALKEY)))
                .withMessageContainingAll("valkey-server", "ARKNET_VALKEY_SERVER", "org.testcontainers:testcontainers");
    }
}
