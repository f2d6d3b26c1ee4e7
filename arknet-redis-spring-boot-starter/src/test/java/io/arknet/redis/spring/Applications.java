package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.spring.internal.StartupException;
import io.arknet.redis.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;

final class Applications {
    private Applications() {}

    /** A context with the starter in it, and no server named yet. */
    static ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        ArknetRedisAutoConfiguration.class,
                        ArknetRedisEndpointsAutoConfiguration.class,
                        ArknetRedisHealthAutoConfiguration.class,
                        SslAutoConfiguration.class));
    }

    static ApplicationContextRunner runner(RedisServer server) {
        return runner().withPropertyValues("arknet.redis.host=" + server.host(), "arknet.redis.port=" + server.port());
    }

    static void assertClientAndPoolWork(ApplicationContext context) {
        String value = context.getId();
        context.getBean(RedisClient.class).sync().set("key", value);
        try (Lease lease = context.getBean(RedisPool.class).acquire()) {
            assertThat(lease.sync().get("key")).isEqualTo(value);
        }
    }

    /** The report of a start-up that must fail. */
    static String refusal(ApplicationContextRunner runner) {
        List<Throwable> causes = new ArrayList<>();
        runner.run(context -> Stream.iterate(context.getStartupFailure(), Objects::nonNull, Throwable::getCause)
                .filter(StartupException.class::isInstance)
                .forEach(causes::add));
        assertThat(causes).as("reports").hasSize(1);
        return causes.get(0).getMessage();
    }

    static List<String> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("arknet-redis-"))
                .toList();
    }
}
