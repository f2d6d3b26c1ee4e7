package io.arknet.redis.data.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.data.redis.health.DataRedisReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.WebSession;

/** Two instances of a WebFlux application that knows only Spring's own API, and a browser that goes from one to the other. */
class WebFluxTest {
    @Configuration(proxyBeanMethods = false)
    @EnableAutoConfiguration
    static class Application {
        @Bean
        RouterFunction<ServerResponse> routes(ReactiveStringRedisTemplate redis) {
            return RouterFunctions.route()
                    .GET(
                            "/visit",
                            request -> request.session().flatMap(session -> {
                                int mine = session.getAttributeOrDefault("visits", 0) + 1;
                                session.getAttributes().put("visits", mine);
                                return redis.opsForValue()
                                        .increment("visits")
                                        .flatMap(all -> ServerResponse.ok().bodyValue(mine + " of " + all));
                            }))
                    .GET(
                            "/login",
                            request -> request.session()
                                    .flatMap(WebSession::changeSessionId)
                                    .then(ServerResponse.ok().build()))
                    .GET(
                            "/logout",
                            request -> request.session()
                                    .flatMap(WebSession::invalidate)
                                    .then(ServerResponse.ok().build()))
                    .build();
        }
    }

    private final HttpClient browser =
            HttpClient.newBuilder().cookieHandler(new CookieManager()).build();

    @Test
    void instancesShareSessionsOnOneServerAndCarryOnAfterItRestarts() throws Exception {
        try (RedisServer redis = RedisServer.builder().start();
                var first = start(Applications.address(redis));
                var second = start(Applications.address(redis))) {
            shareSessions(first, second);
            assertThat((List<?>) redis.command("KEYS", "spring:session:sessions:*"))
                    .hasSize(1);

            redis.restart();
            await().until(() ->
                    health(first).equals(Status.UP) && health(second).equals(Status.UP));
            shareSessions(second, first);
        }
    }

    @Test
    void instancesShareIndexedSessionsOnACluster() throws Exception {
        try (RedisCluster cluster = RedisCluster.builder().replicasPerPrimary(0).start()) {
            String[] settings = {
                "spring.data.redis.cluster.nodes=" + cluster.nodes().get(0),
                "spring.session.data.redis.repository-type=indexed"
            };
            try (var first = start(settings);
                    var second = start(settings)) {
                shareSessions(first, second);
            }
        }
    }

    private void shareSessions(ConfigurableApplicationContext first, ConfigurableApplicationContext second)
            throws Exception {
        assertThat(health(first)).isEqualTo(Status.UP);
        assertThat(get(first, "/visit")).isEqualTo("1 of 1");
        assertThat(get(second, "/visit")).isEqualTo("2 of 2");
        get(second, "/login");
        assertThat(get(first, "/visit")).isEqualTo("3 of 3");
        get(first, "/logout");
        assertThat(get(second, "/visit")).isEqualTo("1 of 4");
    }

    private static ConfigurableApplicationContext start(String... settings) {
        return new SpringApplicationBuilder(Application.class)
                .web(WebApplicationType.REACTIVE)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off")
                .properties(settings)
                .run();
    }

    private static Status health(ConfigurableApplicationContext instance) {
        ReactiveRedisConnectionFactory factory = instance.getBean(ReactiveRedisConnectionFactory.class);
        assertThat(factory).isInstanceOf(ArknetConnectionFactory.class);
        return new DataRedisReactiveHealthIndicator(factory).health().block().getStatus();
    }

    private String get(ConfigurableApplicationContext instance, String path) throws Exception {
        URI uri = URI.create("http://127.0.0.1:" + instance.getEnvironment().getProperty("local.server.port") + path);
        var response = browser.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
        assertThat(response.statusCode()).isEqualTo(200);
        return response.body();
    }
}
