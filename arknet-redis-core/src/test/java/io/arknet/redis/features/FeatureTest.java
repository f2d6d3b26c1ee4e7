package io.arknet.redis.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Gives each test an empty Redis and a client on default options. */
abstract class FeatureTest {
    /** For what is meant to run out. */
    static final Duration SHORT = Duration.ofMillis(50);
    /** For what must not run out, however busy the machine. */
    static final Duration LONG = Duration.ofSeconds(30);

    @RegisterExtension
    static final RedisServer redisServer =
            RedisServer.builder().flavor(Flavor.REDIS).build();

    @RegisterExtension
    final Clients clients = new Clients();

    RedisServer server;
    RedisClient client;
    RedisCommands<String, String> redis;

    RedisServer chooseServer() {
        return redisServer;
    }

    ConnectOptions.Builder target(String url) {
        return ConnectOptions.fromUrl(url).toBuilder();
    }

    @BeforeEach
    void connectToAnEmptyServer() {
        server = chooseServer();
        client = connect(options -> {});
        redis = client.sync();
        client.callAll(
                List.of(Command.of("FLUSHALL"), Command.of("SCRIPT", "FLUSH"), Command.of("CONFIG", "RESETSTAT")));
    }

    RedisClient connect(Consumer<ClientOptions.Builder> settings) {
        return clients.connect(target(server.url()).build(), settings);
    }

    /** A client whose user may do everything, apart from what these ACL rules take away. */
    RedisClient connectRestrictedBy(String... rules) {
        server.command("ACL", "SETUSER", "app", "reset", "on", ">secret", "~*", "&*", "+@all");
        Arrays.stream(rules).forEach(rule -> server.command("ACL", "SETUSER", "app", rule));
        return clients.connect(
                target(server.url()).username("app").password("secret").build(), options -> {});
    }

    /** Runs this while the server answers nothing. */
    void whileFrozen(Runnable action) {
        server.freeze();
        try {
            action.run();
        } finally {
            server.thaw();
        }
    }

    /** Restarts the server, and waits until the client has noticed and is connected again. */
    void restartServer() {
        server.stop();
        await().until(() -> !client.status().connected());
        server.start();
        await().until(() -> client.status().connected());
    }

    /** How often the server has run a command during this test. */
    long calls(String command) {
        return info("commandstats", "cmdstat_" + command + ":calls=");
    }

    void awaitBlocked(int connections) {
        await().untilAsserted(
                        () -> assertThat(info("clients", "blocked_clients:")).isEqualTo(connections));
    }

    void awaitConnections(int connections) {
        await().untilAsserted(() -> assertThat(server.connectedClients()).isEqualTo(connections));
    }

    private long info(String section, String prefix) {
        return server.command("INFO", section)
                .toString()
                .lines()
                .filter(line -> line.startsWith(prefix))
                .mapToLong(
                        line -> Long.parseLong(line.substring(prefix.length()).replaceFirst(",.*", "")))
                .sum();
    }

    /** Runs the task on this many threads at once, and rethrows what fails. */
    static void onThreads(int count, Runnable task) throws Exception {
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            for (Future<?> outcome : threads.invokeAll(Collections.nCopies(count, Executors.callable(task)))) {
                outcome.get();
            }
        } finally {
            threads.shutdownNow();
        }
    }

    static boolean isIoThread(Thread thread) {
        return thread.getName().matches("arknet-redis-client-\\d+");
    }
}
