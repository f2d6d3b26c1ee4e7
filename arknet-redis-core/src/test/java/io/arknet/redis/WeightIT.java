package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Runs in {@code mvn verify}, after the build has packed the core and listed its runtime dependencies. */
class WeightIT {
    private static final Pattern JAR = Pattern.compile(":(?:compile|runtime):(.+\\.jar)");

    @Test
    void theCoreAndWhatItBringsAlongWeighUnderSevenMegabytes() throws Exception {
        File core = new File(RedisClient.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        List<File> jars = new ArrayList<>(List.of(core));
        for (String line : Files.readAllLines(Path.of("target/runtime-dependencies.txt"))) {
            Matcher jar = JAR.matcher(line);
            if (jar.find() && !line.contains(" (optional)")) {
                jars.add(new File(jar.group(1)));
            }
        }

        assertThat(jars).allMatch(File::isFile).anyMatch(jar -> jar.getName().startsWith("netty-handler"));
        assertThat(jars.stream().mapToLong(File::length).sum())
                .as("bytes in %s", jars)
                .isLessThan(7_000_000);
    }
}
