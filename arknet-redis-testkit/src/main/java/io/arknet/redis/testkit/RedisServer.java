package io.arknet.redis.testkit;

import java.nio.charset.Charset;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A real Redis or Valkey server on a free loopback port, with no persistence and with {@code DEBUG} enabled.
 *
 * <pre>{@code
 * @RegisterExtension
 * static RedisServer redis = RedisServer.builder().build();
 * }</pre>
 *
 * <p>In a static field it runs for the whole test class, nested classes included; in an instance field, for one test.
 * Outside JUnit, use {@link Builder#start()} and {@link #close()}. It never outlives the JVM.
 *
 * <p>The program is the one named by the system property or environment variable {@code ARKNET_REDIS_SERVER} or
 * {@code ARKNET_VALKEY_SERVER}, else one on the {@code PATH}, else one in the project's {@code .dev/bin}. With none of
 * these it runs in a container if Testcontainers is on the class path, and otherwise fails with instructions.
 */
public final class RedisServer extends Fixture {
    private static final int PORT_ATTEMPTS = 10;

    private final List<Flavor> flavors;
    private final List<String> configLines;
    private final @Nullable String password;
    private final boolean tls;
    private final boolean ownsCertificates;
    private final IntSupplier freePorts;

    private @Nullable TestCertificates certificates;
    private @Nullable Run run;
    private boolean frozen;
    private int port;
    private boolean mustKeepPort;
    private String earlierLogs = "";
    private String clusterState = "";

    private record Run(Launcher.Running server, AdminClient admin) {}

    private RedisServer(Builder builder) {
        flavors = builder.flavors;
        configLines = List.copyOf(builder.configLines);
        password = builder.password;
        tls = builder.tls;
        certificates = builder.certificates;
        ownsCertificates = builder.certificates == null;
        freePorts = builder.freePorts;
    }

    /** Begins with a plain server that needs no password. */
    public static Builder builder() {
        return new Builder();
    }

    /**
     * Starts the server, unless it is running, and waits until it is ready. After {@link #stop()} it comes back empty,
     * on the same port. A cluster node still knows its cluster.
     *
     * @throws IllegalStateException if there is no server program or it does not start; the message says why
     */
    @Override
    public synchronized RedisServer start() {
        if (run != null && run.server().isAlive()) {
            return this;
        }
        stop();
        Launcher launcher = ServerFinder.onThisMachine().launcher(flavors);
        TestCertificates identity = tls ? certificates() : null;
        AdminClient admin = new AdminClient(identity);
        List<String> lines = new ArrayList<>(configLines);
        if (ServerConfig.isSentinel(lines) && !version().isAtLeast("Redis 6.2")) {
            admin.logInAsDefault(password); // A sentinel of Redis 6.0 has no users.
        } else {
            lines.add(admin.userLine(version()));
        }
        run = new Run(launch(launcher, new ServerConfig(lines, identity, clusterState)), admin);
        return this;
    }

    private Launcher.Running launch(Launcher launcher, ServerConfig config) {
        // Even after close() the old port is best: a cached Spring context may still point at it.
        int candidate = port != 0 ? port : freePorts.getAsInt();
        for (int attempt = 1; ; attempt++) {
            try {
                Launcher.Running server = launcher.launch(config, candidate);
                port = candidate;
                mustKeepPort = true;
                return server;
            } catch (Launcher.PortTakenException e) {
                if (mustKeepPort || attempt == PORT_ATTEMPTS) {
                    throw e;
                }
                candidate = freePorts.getAsInt();
            }
        }
    }

    /** Kills the server, as a crash would, and waits until it is gone. Does nothing if it is not running. */
    public synchronized void stop() {
        if (run == null) {
            return;
        }
        Launcher.Running server = run.server();
        run = null;
        frozen = false;
        try {
            earlierLogs += server.log();
        } finally {
            server.kill();
            clusterState = server.clusterState();
        }
    }

    /** Stops the server and starts it again, empty, on the same port. */
    public synchronized void restart() {
        stop();
        start();
    }

    /** Suspends the server: connections stay open and new ones are accepted, but nothing is answered. */
    public synchronized void freeze() {
        if (!frozen) {
            running().server().freeze();
            frozen = true;
        }
    }

    /** Lets a frozen server go on. Does nothing if it is not frozen. */
    public synchronized void thaw() {
        if (frozen) {
            running().server().thaw();
            frozen = false;
        }
    }

    /** Stops the server, frozen or not, and deletes any certificates that it made for itself. */
    @Override
    public synchronized void close() {
        stop();
        mustKeepPort = false;
        clusterState = "";
        if (ownsCertificates && certificates != null) {
            certificates.close();
            certificates = null;
        }
    }

    /** The release that it runs, known before it starts. */
    public ServerVersion version() {
        return ServerFinder.onThisMachine().version(flavors);
    }

    /** Always {@code 127.0.0.1}. A local server also listens on {@code ::1} where the machine has it. */
    public String host() {
        return Loopback.HOST;
    }

    /** The server's only port, known from its first start. */
    public synchronized int port() {
        if (port == 0) {
            throw new IllegalStateException(
                    "The server has no port until it starts: call start(), or annotate its field with @RegisterExtension");
        }
        return port;
    }

    /** {@code redis://127.0.0.1:port}, or {@code rediss://} under TLS. It holds no credentials. */
    public String url() {
        return (tls ? "rediss://" : "redis://") + host() + ":" + port();
    }

    /** The certificates of a TLS server. They stay the same across restarts. */
    public synchronized TestCertificates certificates() {
        if (!tls) {
            throw new IllegalStateException("The server has no certificates: build it with tls() or mutualTls()");
        }
        if (certificates == null) {
            certificates = TestCertificates.create();
        }
        return certificates;
    }

    /** All that the server has logged, across restarts. */
    public synchronized String log() {
        return run == null ? earlierLogs : earlierLogs + run.server().log();
    }

    /**
     * Runs one command with all rights, in database 0, on a connection of its own that is gone when this returns.
     *
     * @return a {@code String}, a {@code Long}, a {@code List} of these, or null
     * @throws IllegalStateException with the server's text if the reply is or contains an error
     * @throws java.io.UncheckedIOException if the connection fails or no reply comes within 30 seconds
     */
    public @Nullable Object command(String... args) {
        if (args.length == 0) {
            throw new IllegalArgumentException("A command needs a name");
        }
        return admin().call(port(), args);
    }

    /** How many clients are connected, not counting the connection that asks. */
    public int connectedClients() {
        return Integer.parseInt(info("clients", "connected_clients")) - 1;
    }

    /** A field of {@code INFO replication}, or the empty string if a server in this role has none. */
    String replication(String field) {
        return info("replication", field);
    }

    private String info(String section, String field) {
        return String.valueOf(command("INFO", section))
                .lines()
                .filter(line -> line.startsWith(field + ":"))
                .map(line -> line.substring(field.length() + 1))
                .findFirst()
                .orElse("");
    }

    /** A connection with all rights, for the caller to close. */
    AdminClient.Connection connect(Duration timeout, Charset charset) {
        return admin().connect(port(), timeout, charset);
    }

    /** Whether it is running and not frozen. */
    synchronized boolean isAwake() {
        return run != null && run.server().isAlive() && !frozen;
    }

    private synchronized AdminClient admin() {
        if (frozen) {
            throw new IllegalStateException("The server is frozen: call thaw() first");
        }
        return running().admin();
    }

    private Run running() {
        if (run == null || !run.server().isAlive()) {
            throw new IllegalStateException("The server is not running: call start() first");
        }
        return run;
    }

    /** Describes a server. */
    public static final class Builder {
        private final List<String> configLines = new ArrayList<>();
        private List<Flavor> flavors = List.of(Flavor.values());
        private @Nullable String password;
        private boolean tls;
        private @Nullable TestCertificates certificates;
        private IntSupplier freePorts = Loopback::freePort;

        private Builder() {}

        /** Insists on one flavor. The default is whichever is found, Redis first. */
        public Builder flavor(Flavor flavor) {
            flavors = List.of(flavor);
            return this;
        }

        /** Sets the password of the {@code default} user. */
        public Builder password(String password) {
            this.password = password;
            return config("requirepass", password);
        }

        /** Adds a user with rules as in {@code ACL SETUSER}, such as {@code "~*", "+@all"}. No rules, no rights. */
        public Builder user(String name, String password, String... aclRules) {
            configLines.add(ServerConfig.userLine(name, password, aclRules));
            return this;
        }

        /** Accepts only TLS, with new certificates: see {@link RedisServer#certificates()}. */
        public Builder tls() {
            return useTls(null, "no");
        }

        /** Accepts only TLS, with certificates that the caller closes. */
        public Builder tls(TestCertificates certificates) {
            return useTls(Objects.requireNonNull(certificates, "certificates"), "no");
        }

        /** Like {@link #tls()}, and clients must present a certificate. */
        public Builder mutualTls() {
            return useTls(null, "yes");
        }

        /** Like {@link #tls(TestCertificates)}, and clients must present a certificate. */
        public Builder mutualTls(TestCertificates certificates) {
            return useTls(Objects.requireNonNull(certificates, "certificates"), "yes");
        }

        private Builder useTls(@Nullable TestCertificates certificates, String authenticateClients) {
            this.tls = true;
            this.certificates = certificates;
            return config("tls-auth-clients", authenticateClients);
        }

        /**
         * Adds a line to the configuration file, such as {@code config("rename-command", "RESET", "")}. Each value is
         * one argument, whatever it contains.
         *
         * @throws IllegalArgumentException for what the testkit must control: {@code port}, {@code tls-port},
         *     {@code bind}, {@code daemonize}, {@code logfile}, and a {@code loglevel} quieter than {@code notice}
         */
        public Builder config(String name, String... values) {
            configLines.add(ServerConfig.customLine(name, values));
            return this;
        }

        /** Lets a test lose the race for a port on purpose. */
        Builder freePorts(IntSupplier freePorts) {
            this.freePorts = freePorts;
            return this;
        }

        /** Makes the server without starting it, for {@code @RegisterExtension}. */
        public RedisServer build() {
            return new RedisServer(this);
        }

        /** Makes the server and starts it. */
        public RedisServer start() {
            RedisServer server = build();
            try {
                return server.start();
            } catch (RuntimeException e) {
                server.close();
                throw e;
            }
        }
    }
}
