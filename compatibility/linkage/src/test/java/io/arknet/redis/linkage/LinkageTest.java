package io.arknet.redis.linkage;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.RedisClient;
import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** It says most when {@code scripts/older-versions.sh} runs it on the oldest Boot and Netty that we support. */
class LinkageTest {
    private static final ClassLoader LOADER = LinkageTest.class.getClassLoader();

    /** Each runs only after a test for the class or version that it needs. */
    private static final Set<String> GUARDED = Set.of(
            "SpringDataOptions.skipsHostnameCheck", "SpringDataVersion.hasSetCondition", "SpringReplicas.databaseOf");

    @Test
    void everythingThatCanRunFindsWhatItCalls() throws Exception {
        Set<String> classes = new HashSet<>();
        classes.addAll(classesBeside(RedisClient.class));
        classes.addAll(classesBeside(ArknetRedisAutoConfiguration.class));
        classes.addAll(classesBeside(ArknetConnectionFactory.class));

        assertThat(Linkage.problems(LOADER, classes, GUARDED::contains)).isEmpty();
    }

    @Test
    void aMissingClassIsFoundBehindADriverMethod() throws Exception {
        String hidden = "org/springframework/data/redis/connection/SortParameters$Range";
        ClassLoader without = new ClassLoader(LOADER) {
            @Override
            public InputStream getResourceAsStream(String name) {
                return name.equals(hidden + ".class") ? null : super.getResourceAsStream(name);
            }
        };

        assertThat(Linkage.problems(without, classesBeside(ArknetConnectionFactory.class), GUARDED::contains))
                .anyMatch(problem -> problem.endsWith(" needs " + hidden));
    }

    private static Set<String> classesBeside(Class<?> type) throws IOException, URISyntaxException {
        Path location =
                Path.of(type.getProtectionDomain().getCodeSource().getLocation().toURI());
        try (FileSystem jar = Files.isDirectory(location) ? null : FileSystems.newFileSystem(location)) {
            Path root = jar == null ? location : jar.getPath("/");
            try (Stream<Path> files = Files.walk(root)) {
                return files.map(file -> root.relativize(file).toString().replace('\\', '/'))
                        .filter(name -> name.startsWith("io/") && name.endsWith(".class"))
                        .map(name -> name.substring(0, name.length() - ".class".length()))
                        .collect(toSet());
            }
        }
    }
}
