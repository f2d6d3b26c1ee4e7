package io.arknet.redis.spring;

import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

final class Applications {
    private Applications() {}

    /** A context with the starter in it, pointed at this server. */
    static ApplicationContextRunner runner(RedisServer server) {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ArknetRedisAutoConfiguration.class, ArknetRedisHealthAutoConfiguration.class))
                .withPropertyValues("arknet.redis.host=" + server.host(), "arknet.redis.port=" + server.port());
    }

    static List<String> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("arknet-redis-"))
                .toList();
    }
}
