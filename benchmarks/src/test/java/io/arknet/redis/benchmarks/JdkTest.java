package io.arknet.redis.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdkTest {
    @TempDir
    Path folder;

    @Test
    void theNewestJdkWithVirtualThreadsIsFound() throws IOException {
        install("old", "17.0.15");
        assertThat(Jdk.newestIn(List.of(folder, folder.resolve("absent")))).isEmpty();

        install("z", "21");
        Path newest = install("mac.jdk/Contents/Home", "25.0.4");
        Files.delete(install("broken", "26").resolve("bin/java"));
        assertThat(Jdk.newestIn(List.of(folder))).contains(new Jdk(newest, 25, "25.0.4"));
    }

    @Test
    void aNamedJdkIsUsedOrRefused() throws IOException {
        Path home = install("with space", "21.0.2");
        String old = install("old", "1.8.0_392").toString();

        assertThat(Options.parse("--jdk", home + "/").virtualJdk()).isEqualTo(new Jdk(home, 21, "21.0.2"));
        assertThatThrownBy(() -> Options.parse("--jdk", old))
                .hasMessageStartingWith("--jdk takes the home folder of a JDK 21");
    }

    private Path install(String name, String version) throws IOException {
        Path home = folder.resolve(name);
        Path java =
                Files.createFile(Files.createDirectories(home.resolve("bin")).resolve("java"));
        assertThat(java.toFile().setExecutable(true)).isTrue();
        Files.writeString(home.resolve("release"), "IMPLEMENTOR=\"Some\"\nJAVA_VERSION=\"" + version + "\"\n");
        return home;
    }
}
