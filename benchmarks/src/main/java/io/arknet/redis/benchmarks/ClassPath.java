package io.arknet.redis.benchmarks;

import java.io.File;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * What a measured JVM may load. Spring's jars are in a folder of their own and go only to the workloads that use Spring,
 * because every jar that a client must search adds to the time to its first reply.
 */
final class ClassPath {
    private ClassPath() {}

    static List<String> entries(boolean withSpring) {
        List<String> entries =
                new ArrayList<>(List.of(System.getProperty("java.class.path").split(File.pathSeparator)));
        // Tests run before the folder is made, and have Spring on their own class path.
        File[] spring = buildDirectory().resolve("lib/spring").toFile().listFiles();
        if (withSpring && spring != null) {
            Arrays.stream(spring).map(File::getPath).sorted().forEach(entries::add);
        }
        return entries;
    }

    /** Where the harness's jar is, wherever it was started from. */
    static Path buildDirectory() {
        try {
            return Path.of(ClassPath.class
                            .getProtectionDomain()
                            .getCodeSource()
                            .getLocation()
                            .toURI())
                    .resolveSibling("");
        } catch (URISyntaxException e) {
            throw new IllegalStateException("Could not locate the benchmark's jar", e);
        }
    }
}
