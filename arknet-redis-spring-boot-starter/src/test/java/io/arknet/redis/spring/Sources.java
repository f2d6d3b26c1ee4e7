package io.arknet.redis.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.TlsFile;
import io.arknet.redis.spring.internal.StartupException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.core.env.AbstractEnvironment;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.test.util.ReflectionTestUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.unit.DataSize;

/** Property sources in Spring's order, and the options that they give. It connects to nothing. */
final class Sources {
    private final ConfigurableEnvironment environment = new AbstractEnvironment() {};

    /** A file whose third line onwards is this text, nested below {@code arknet.redis}. */
    static Sources yaml(String text) {
        Sources sources = new Sources();
        byte[] file = ("arknet:\n  redis:\n" + text.indent(4)).getBytes(UTF_8);
        try {
            new YamlPropertySourceLoader()
                    .load("file", new ByteArrayResource(file, "application.yml"))
                    .forEach(sources.environment.getPropertySources()::addLast);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return sources;
    }

    static Sources properties(Map<String, Object> properties) {
        Sources sources = new Sources();
        sources.environment.getPropertySources().addLast(new MapPropertySource("file", properties));
        return sources;
    }

    static Sources none() {
        return new Sources();
    }

    Sources variables(Map<String, Object> variables) {
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        environment.getPropertySources().addFirst(new SystemEnvironmentPropertySource(name, variables));
        return this;
    }

    Options read() {
        RedisConfiguration configuration = new RedisConfiguration(
                new OptionGroup(environment, OptionGroup.PREFIX),
                new DefaultResourceLoader(),
                OptionBeans.in(new DefaultListableBeanFactory()));
        ConnectOptions connect = configuration.connectOptions();
        ClientOptions client = configuration.clientOptions(connect);
        return new Options(
                connect,
                client,
                configuration.poolOptions(connect, client),
                OnEnabled.isEnabled(environment),
                configuration.failFast(),
                configuration.shutdownTimeout(),
                configuration.localCache());
    }

    /** The description in the report that stops start-up. */
    String refusal() {
        return catchThrowableOfType(StartupException.class, this::read).getMessage();
    }

    record Options(
            ConnectOptions connect,
            ClientOptions client,
            PoolOptions pool,
            boolean enabled,
            boolean failFast,
            Duration shutdownTimeout,
            LocalCacheSettings local) {

        /** What the core does when it is told nothing. */
        static Options ofTheCore() {
            return new Options(
                    ConnectOptions.defaults(),
                    ClientOptions.defaults(),
                    PoolOptions.defaults(),
                    true,
                    false,
                    RedisClient.DEFAULT_GRACE,
                    new LocalCacheSettings(false, CacheOptions.defaults()));
        }

        ClientOptions pooled() {
            return pool.clientOptions(client);
        }

        /** The value in force, found by the option's Java name, in the type that its property has. */
        Object get(String option) {
            if (option.startsWith("sentinel.") && connect.sentinel() == null) {
                return null;
            }
            if (option.startsWith("cluster.") && connect.cluster() == null) {
                return option.endsWith("nodes")
                        ? null
                        : ClusterOptions.of("any").refreshInterval();
            }
            Object value = this;
            for (String name : javaPath(option).split("\\.", -1)) {
                value = ReflectionTestUtils.invokeMethod(value, camelCase(name));
            }
            if (option.endsWith("_bytes")) {
                return DataSize.ofBytes(((Number) value).longValue());
            }
            if (List.of().equals(value) || Map.of().equals(value)) {
                return null;
            }
            return value instanceof TlsFile file ? file.name() : value;
        }

        ConnectOptions firstSentinel() {
            return connect.sentinel().targets(connect).get(0);
        }

        ClientOptions sentinelClient() {
            return connect.sentinel().clientOptions(client);
        }

        private static String javaPath(String option) {
            if (option.startsWith("sentinel.")) {
                return option.replaceFirst("sentinel(?=\\.tls_)", "sentinel_client")
                        .replaceFirst("sentinel(?=\\.(nodes|master))", "connect.sentinel")
                        .replaceFirst("^sentinel\\.", "first_sentinel.");
            }
            if (option.contains(".") && !option.startsWith("cluster.")) {
                return option.replace("pool_options.client_configuration", "pooled")
                        .replace("cache.local.max", "local.options.max")
                        .replace("cache.local", "local")
                        .replace("_options", "");
            }
            return ClassUtils.hasMethod(Options.class, camelCase(option)) ? option : "connect." + option;
        }
    }

    static String camelCase(String snakeCase) {
        return Pattern.compile("_(.)")
                .matcher(snakeCase)
                .replaceAll(letter -> letter.group(1).toUpperCase(Locale.ROOT));
    }
}
