package io.arknet.redis.testkit;

import static java.util.stream.Collectors.joining;

import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Local servers that talk to each other, and so share a flavor, certificates and a login. */
abstract class ServerGroup extends Fixture {
    /** The servers log in to each other as this user, so that the group works whatever a test does to the others. */
    static final String PEER = "testkit-peer";

    private static final Duration PATIENCE = Duration.ofSeconds(45);
    private static final Duration POLL_INTERVAL = Duration.ofMillis(10);

    private final String peerPassword = UUID.randomUUID().toString();
    private final List<Flavor> flavors;
    private final boolean tls;
    private @Nullable TestCertificates certificates;

    ServerGroup(List<Flavor> flavors, boolean tls) {
        this.flavors = flavors;
        this.tls = tls;
    }

    /** Every server that has been started, in the order in which to stop them. */
    abstract List<RedisServer> members();

    /** The certificates that all the servers share under TLS. */
    public synchronized TestCertificates certificates() {
        if (!tls) {
            throw new IllegalStateException("The servers have no certificates: build them with tls()");
        }
        if (certificates == null) {
            certificates = TestCertificates.create();
        }
        return certificates;
    }

    @Override
    public synchronized void close() {
        members().forEach(RedisServer::close);
        if (certificates != null) {
            certificates.close();
            certificates = null;
        }
    }

    final void requireProgram() {
        ServerFinder.onThisMachine().requireProgram(flavors);
    }

    final String peerPassword() {
        return peerPassword;
    }

    /** The release that its servers run, known before they start. */
    public final ServerVersion version() {
        return ServerFinder.onThisMachine().version(flavors);
    }

    final RedisServer.Builder server(Consumer<RedisServer.Builder> settings) {
        RedisServer.Builder server = RedisServer.builder().user(PEER, peerPassword, ServerConfig.allRights(version()));
        if (flavors.size() == 1) {
            server.flavor(flavors.get(0));
        }
        if (tls) {
            server.tls(certificates()).config("tls-replication", "yes");
        }
        settings.accept(server);
        return server;
    }

    /** A server that holds data, and may become a replica. */
    final RedisServer.Builder node(Consumer<RedisServer.Builder> settings) {
        return server(node -> settings.accept(node.config("masteruser", PEER)
                .config("masterauth", peerPassword)
                .config("repl-diskless-sync-delay", "0")));
    }

    final IllegalStateException notRunning() {
        return new IllegalStateException("The " + getClass().getSimpleName()
                + " is not running: call start(), or annotate its field with @RegisterExtension");
    }

    final void await(String what, BooleanSupplier condition) {
        awaitValue(what, () -> condition.getAsBoolean() ? Optional.of(true) : Optional.empty());
    }

    final <T> T awaitValue(String what, Supplier<Optional<T>> attempt) {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        RuntimeException refusal = null;
        while (System.nanoTime() - deadline < 0 && !Thread.currentThread().isInterrupted()) {
            try {
                Optional<T> value = attempt.get();
                if (value.isPresent()) {
                    return value.get();
                }
            } catch (IllegalStateException | UncheckedIOException e) {
                refusal = e; // A server may not be ready, and may drop its clients when its role changes.
            }
            LockSupport.parkNanos(POLL_INTERVAL.toNanos());
        }
        String logs = members().stream().map(RedisServer::log).collect(joining("\n"));
        throw new IllegalStateException("Gave up waiting for " + what + ". The logs:\n" + logs, refusal);
    }
}
