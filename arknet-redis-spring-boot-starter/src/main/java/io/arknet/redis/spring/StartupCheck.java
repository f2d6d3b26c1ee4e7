package io.arknet.redis.spring;

import io.arknet.redis.HandshakeException;
import io.arknet.redis.RedisClient;
import io.arknet.redis.spring.internal.StartupException;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Waits for the client's first attempt to connect, and decides whether its outcome stops start-up. */
final class StartupCheck {
    private static final Logger log = LoggerFactory.getLogger(StartupCheck.class);

    private final RedisConfiguration configuration;

    StartupCheck(RedisConfiguration configuration) {
        this.configuration = configuration;
    }

    void await(RedisClient client) {
        try {
            client.firstConnection().join();
        } catch (CompletionException e) {
            Throwable failure = e.getCause() == null ? e : e.getCause();
            if (failure instanceof HandshakeException refusal) {
                throw report(refusal, advice(refusal), hints(refusal));
            }
            // Without reconnecting, the application would start with a client that can never work.
            if (configuration.failFast() || !client.options().reconnect()) {
                throw report(
                        failure,
                        "Start the server, or correct the address under arknet.redis. To start without it, leave"
                                + " arknet.redis.fail_fast false and arknet.redis.client_options.reconnect true.",
                        "");
            }
            log.warn(
                    "Starting without Redis at {}; the client keeps trying",
                    client.status().endpoint());
        }
    }

    /** The action is written for the usual prefix. */
    private StartupException report(Throwable failure, String action, String hints) {
        return new StartupException(
                String.valueOf(failure.getMessage()),
                action.replace(OptionGroup.PREFIX, configuration.settings().prefix())
                        + hints
                        + configuration.otherSource(),
                failure);
    }

    private static String advice(HandshakeException refusal) {
        return switch (refusal.reason()) {
            case LOGIN -> "Check arknet.redis.username and arknet.redis.password, or the login in arknet.redis.url.";
            case TLS -> "Check the port, and the TLS options under arknet.redis.client_options or the SSL bundle.";
            case PROTOCOL ->
                "Check that the address is a Redis server's. If it lacks RESP3, set arknet.redis.protocol: resp2.";
            case DATABASE -> "Set arknet.redis.database, or the path of arknet.redis.url, to one that the server has.";
            case CLUSTER ->
                "Set arknet.redis.cluster.nodes for a cluster, and host and port for a single server. To use one node of a cluster alone, set arknet.redis.discover_cluster: false.";
            case SENTINEL ->
                "Check the options under arknet.redis.sentinel: nodes, master, the sentinels' own username and"
                        + " password, and their TLS. They are never sent arknet.redis.password.";
        };
    }

    private String hints(HandshakeException refusal) {
        Stream<String> typed = switch (refusal.reason()) {
            case LOGIN -> Stream.of("username", "password");
            case SENTINEL -> Stream.of("sentinel.master", "sentinel.username", "sentinel.password");
            default -> Stream.empty();
        };
        return typed.map(configuration::hint).collect(Collectors.joining());
    }
}
