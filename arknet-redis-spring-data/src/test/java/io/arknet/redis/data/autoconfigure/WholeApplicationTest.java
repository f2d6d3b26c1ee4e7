package io.arknet.redis.data.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.util.ClassUtils;

class WholeApplicationTest {
    @Test
    void worksAcrossARestartWithLettucePresent() {
        new WholeApplication().run();
    }

    /** Boot's FilteredClassLoader hides classes only from conditions; here they cannot be linked either. */
    @Test
    void worksAcrossARestartWithNoOtherDriverAndNoReactor() throws Exception {
        List<URL> kept = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            Path path = Path.of(entry);
            if (!path.getFileName().toString().matches("(lettuce|jedis|reactor|reactive-streams)-.*")) {
                kept.add(path.toUri().toURL());
            }
        }
        try (var loader = new URLClassLoader(kept.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            assertThat(List.of(
                            "io.lettuce.core.RedisClient", "redis.clients.jedis.Jedis", "reactor.core.publisher.Mono"))
                    .noneMatch(name -> ClassUtils.isPresent(name, loader));
            ClassLoader usual = ClassUtils.overrideThreadContextClassLoader(loader);
            try {
                loader.loadClass(WholeApplication.class.getName())
                        .asSubclass(Runnable.class)
                        .getConstructor()
                        .newInstance()
                        .run();
            } finally {
                Thread.currentThread().setContextClassLoader(usual);
            }
        }
    }
}
