package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.core.StringRedisTemplate;

/** A server, and a factory and template on it, fresh for each test. */
abstract class DriverTestBase {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    private final List<ArknetConnectionFactory> factories = new ArrayList<>();
    ArknetConnectionFactory factory;
    StringRedisTemplate template;

    @BeforeEach
    void connect() {
        factory = factory(server.url(), ClientOptions.defaults());
        template = new StringRedisTemplate(factory);
    }

    @AfterEach
    void disconnect() {
        factories.forEach(Drivers::close);
    }

    ArknetConnectionFactory factory(String url, ClientOptions options) {
        return factory(ConnectOptions.fromUrl(url), options);
    }

    ArknetConnectionFactory factory(ConnectOptions target, ClientOptions options) {
        ArknetConnectionFactory made = Drivers.factory(target, options);
        factories.add(made);
        return made;
    }

    long connectionsEverOpened() {
        return factory.client().sync().info("stats").getLong("total_connections_received");
    }

    int leased() {
        return factory.pool().diagnostics().leased();
    }

    static RedisException clientFailureIn(Throwable thrown) {
        return thrown instanceof RedisException failure ? failure : clientFailureIn(requireNonNull(thrown.getCause()));
    }
}
