package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import io.arknet.redis.testkit.RedisServer;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.autoconfigure.ssl.SslAutoConfiguration;
import org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration;
import org.springframework.boot.data.redis.autoconfigure.DataRedisAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

/** Contexts as Boot makes them. Lettuce is on the classpath of all. */
public final class Applications {
    private Applications() {}

    /** After the swap, with nothing configured yet. */
    static ApplicationContextRunner swapped() {
        return boot().withConfiguration(AutoConfigurations.of(
                ArknetRedisAutoConfiguration.class, ArknetDataRedisAutoConfiguration.class));
    }

    public static ApplicationContextRunner swapped(RedisServer server) {
        return swapped().withPropertyValues(address(server));
    }

    public static ApplicationContextRunner onLettuce(RedisServer server) {
        return boot().withPropertyValues(address(server));
    }

    static String[] address(RedisServer server) {
        return new String[] {"spring.data.redis.host=" + server.host(), "spring.data.redis.port=" + server.port()};
    }

    private static ApplicationContextRunner boot() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        DataRedisAutoConfiguration.class, CacheAutoConfiguration.class, SslAutoConfiguration.class));
    }
}
