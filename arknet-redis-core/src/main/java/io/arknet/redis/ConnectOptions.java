package io.arknet.redis;

import static io.arknet.redis.OptionChecks.emptyToNull;
import static io.arknet.redis.OptionChecks.positiveInt;
import static io.arknet.redis.OptionChecks.refusal;
import static io.arknet.redis.OptionChecks.required;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Which server to connect to, and as whom. Immutable. */
public final class ConnectOptions {
    static final int MAX_PORT = 65_535;
    private static final String DEFAULT_HOST = "localhost";
    static final int DEFAULT_PORT = 6379;

    private final String host;
    private final int port;
    private final @Nullable Path socket;
    private final Map<String, String> addressMap;
    private final @Nullable SentinelOptions sentinel;
    private final @Nullable ClusterOptions cluster;
    private final boolean discoverCluster;
    private final List<String> servers;
    private final ReadFrom readFrom;
    private final @Nullable String availabilityZone;
    private final @Nullable String username;
    private final @Nullable String password;
    private final @Nullable Supplier<Credentials> credentials;
    private final @Nullable String clientName;
    private final int database;
    private final Protocol protocol;
    private final boolean tls;

    private ConnectOptions(Builder builder) {
        host = OptionChecks.host("host", builder.host);
        port = positiveInt("port", builder.port, MAX_PORT);
        socket = builder.socket;
        addressMap = OptionChecks.addressMap("address_map", builder.addressMap);
        sentinel = builder.sentinel;
        cluster = builder.cluster;
        discoverCluster = builder.discoverCluster;
        servers = builder.servers.stream()
                .map(server ->
                        OptionChecks.node("servers", server, DEFAULT_PORT).endpoint())
                .distinct()
                .toList();
        readFrom = required("read_from", builder.readFrom);
        availabilityZone = emptyToNull(builder.availabilityZone);
        username = emptyToNull(builder.username);
        password = username == null ? emptyToNull(builder.password) : Objects.requireNonNullElse(builder.password, "");
        credentials = builder.credentials;
        clientName = emptyToNull(builder.clientName);
        database = builder.database;
        protocol = required("protocol", builder.protocol);
        tls = builder.tls;
        if (credentials != null && password != null) {
            throw refusal("credentials", "has a supplier, so username and password must not be set too");
        }
        requireOneTopology();
        if (database < 0) {
            throw refusal("database", "must not be negative, but is " + database);
        }
        if (clientName != null && !clientName.matches("[!-~]+")) {
            throw refusal("client_name", "must be printable ASCII without spaces, or the server would refuse it");
        }
    }

    private void requireOneTopology() {
        boolean addressed = !host.equals(DEFAULT_HOST) || port != DEFAULT_PORT;
        if (sentinel != null && cluster != null) {
            throw refusal("cluster", "and sentinel are different ways to find servers, so only one may be set");
        }
        if (sentinel != null && addressed) {
            throw refusal("sentinel", "finds the server, so host and port must not be set too");
        }
        if (cluster != null && addressed) {
            throw refusal("cluster", "finds the servers, so host and port must not be set too");
        }
        if (!servers.isEmpty() && (addressed || sentinel != null || cluster != null)) {
            throw refusal("servers", "lists the servers, so host, port, sentinel and cluster must not be set too");
        }
        if (socket != null && (addressed || findsReplicas())) {
            throw refusal(
                    "socket", "leads to the server, so host, port, servers, sentinel and cluster must not be set too");
        }
        if (socket != null && socket.toString().isBlank()) {
            throw refusal("socket", "must be a path, but is blank");
        }
        if (findsReplicas() && !discoverCluster) {
            throw refusal(
                    "discover_cluster",
                    "is false, which needs one server's address in place of cluster, sentinel or servers");
        }
        if (!findsReplicas() && readFrom != ReadFrom.PRIMARY) {
            throw refusal(
                    "read_from", "needs cluster.nodes, sentinel.nodes or servers, through which replicas are found");
        }
        if (availabilityZone != null && readFrom == ReadFrom.PRIMARY) {
            throw refusal(
                    "availability_zone", "chooses among replicas, so read_from must be replica_preferred or replica");
        }
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Every option at its default. */
    public static ConnectOptions defaults() {
        return builder().build();
    }

    /**
     * Reads {@code redis://[[username:]password@]host[:port][/database][?name=value&...]}. {@code rediss://} turns TLS
     * on, and {@code valkey://} and {@code valkeys://} mean the same as those two. The query takes {@code database}
     * (or {@code db}), {@code protocol}, {@code client_name}, {@code username}, {@code password} and {@code tls}.
     *
     * <p>{@code unix://[[username:]password@]/path[?name=value&...]} names a Unix socket, as do {@code redis+unix://} and {@code redis-socket://}.
     *
     * <p>Surrounding quotes and a leading {@code redis-cli [--tls] -u} are understood. Percent-escapes are decoded and
     * {@code +} stays {@code +}. Special characters in a password need escaping only where the URL could otherwise be
     * read in two ways.
     *
     * @throws InvalidOptionException if the URL cannot be read; the message gives the cause and quotes none of it
     */
    public static ConnectOptions fromUrl(String url) {
        return RedisUrl.parse(url).options();
    }

    /** A builder that starts from these values. */
    public Builder toBuilder() {
        return builder()
                .host(host)
                .port(port)
                .socket(socket)
                .addressMap(addressMap)
                .sentinel(sentinel)
                .cluster(cluster)
                .discoverCluster(discoverCluster)
                .servers(servers)
                .readFrom(readFrom)
                .availabilityZone(availabilityZone)
                .username(username)
                .password(password)
                .credentials(credentials)
                .clientName(clientName)
                .database(database)
                .protocol(protocol)
                .tls(tls);
    }

    /** A name, or an IPv4 or IPv6 address without brackets. Default: {@code localhost}. */
    public String host() {
        return host;
    }

    /** The TCP port. Default: 6379, with TLS too. */
    public int port() {
        return port;
    }

    /** The path of a Unix socket, in place of host and port. It cannot have TLS. Default: null. */
    public @Nullable Path socket() {
        return socket;
    }

    /**
     * From the addresses that clusters and sentinels announce to those that reach the same servers from here, as behind NAT
     * or Docker. It applies to every address just before that is dialled, and TLS verifies the host that it gives. Default: empty.
     */
    public Map<String, String> addressMap() {
        return addressMap;
    }

    /** The sentinels that say which server is the primary, in place of host and port. Default: null. */
    public @Nullable SentinelOptions sentinel() {
        return sentinel;
    }

    /** The cluster to use, in place of host and port. Default: null. */
    public @Nullable ClusterOptions cluster() {
        return cluster;
    }

    /**
     * Whether to use the whole cluster if host and port turn out to name one of its nodes, which only RESP3 tells. If not,
     * the client talks to that node alone, and its redirects are errors. Default: true.
     */
    public boolean discoverCluster() {
        return discoverCluster;
    }

    /** A primary and its replicas as {@code host:port}, in place of host and port. Each is asked for its role. Default: none. */
    public List<String> servers() {
        return servers;
    }

    /** Whether these options name a cluster, sentinels or a list of servers, and not one server. */
    public boolean findsReplicas() {
        return sentinel != null || cluster != null || !servers.isEmpty();
    }

    /** Where reads go, if it {@link #findsReplicas()}. Default: the primary. */
    public ReadFrom readFrom() {
        return readFrom;
    }

    /** The client's own zone. Reads prefer replicas that report the same one, as Valkey's can. Default: none. */
    public @Nullable String availabilityZone() {
        return availabilityZone;
    }

    /** The ACL user, or null for the server's default user. Default: null. */
    public @Nullable String username() {
        return username;
    }

    /** The password, or null for no login; never null when there is a username. Default: null. */
    public @Nullable String password() {
        return password;
    }

    /** Where each login comes from, in place of a fixed username and password. Default: null. */
    public @Nullable Supplier<Credentials> credentials() {
        return credentials;
    }

    /** The name that {@code CLIENT LIST} shows: printable ASCII without spaces. Default: none. */
    public @Nullable String clientName() {
        return clientName;
    }

    /** The number of the database to select. Default: 0. */
    public int database() {
        return database;
    }

    /** The wire protocol. Default: RESP3. */
    public Protocol protocol() {
        return protocol;
    }

    /** Whether to use TLS even if {@link ClientOptions#tls()} is off, as {@code rediss://} asks. Default: false. */
    public boolean tls() {
        return tls;
    }

    /** {@code host:port}, with an IPv6 address in brackets; or {@code sentinel:} and the primary's name; or {@code cluster:} or {@code servers:} and the first node; or {@code unix:} and a path. */
    public String endpoint() {
        if (socket != null) {
            return "unix:" + socket;
        }
        if (cluster != null) {
            return "cluster:" + cluster.nodes().get(0);
        }
        if (!servers.isEmpty()) {
            return "servers:" + servers.get(0);
        }
        if (sentinel != null) {
            return "sentinel:" + sentinel.master();
        }
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }

    @Override
    public String toString() {
        return "ConnectOptions[endpoint=%s, username=%s, password=%s, clientName=%s, database=%s, protocol=%s, tls=%s]"
                .formatted(endpoint(), username, password == null ? null : "***", clientName, database, protocol, tls);
    }

    /** Collects values, which {@link #build()} checks. */
    public static final class Builder {
        private String host = DEFAULT_HOST;
        private int port = DEFAULT_PORT;
        private @Nullable Path socket;
        private Map<String, String> addressMap = Map.of();
        private @Nullable SentinelOptions sentinel;
        private @Nullable ClusterOptions cluster;
        private boolean discoverCluster = true;
        private List<String> servers = List.of();
        private ReadFrom readFrom = ReadFrom.PRIMARY;
        private @Nullable String availabilityZone;
        private @Nullable String username;
        private @Nullable String password;
        private @Nullable Supplier<Credentials> credentials;
        private @Nullable String clientName;
        private int database;
        private Protocol protocol = Protocol.RESP3;
        private boolean tls;

        private Builder() {}

        /** Sets {@link ConnectOptions#host()}. Brackets around an IPv6 address are removed. */
        public Builder host(String host) {
            this.host = host;
            return this;
        }

        /** Sets {@link ConnectOptions#port()}. */
        public Builder port(int port) {
            this.port = port;
            return this;
        }

        /** Sets {@link ConnectOptions#socket()}. */
        public Builder socket(@Nullable Path socket) {
            this.socket = socket;
            return this;
        }

        /**
         * Sets {@link ConnectOptions#addressMap()}. Each side is {@code host:port}, or {@code host} for any port on the left and
         * the same port on the right. An entry with a port wins over one without.
         */
        public Builder addressMap(Map<String, String> announcedToReachable) {
            this.addressMap = Map.copyOf(announcedToReachable);
            return this;
        }

        /** Sets {@link ConnectOptions#sentinel()}. */
        public Builder sentinel(@Nullable SentinelOptions sentinel) {
            this.sentinel = sentinel;
            return this;
        }

        /** Sets {@link ConnectOptions#cluster()}. */
        public Builder cluster(@Nullable ClusterOptions cluster) {
            this.cluster = cluster;
            return this;
        }

        /** Sets {@link ConnectOptions#discoverCluster()}. */
        public Builder discoverCluster(boolean discoverCluster) {
            this.discoverCluster = discoverCluster;
            return this;
        }

        /** Sets {@link ConnectOptions#servers()}. Each is {@code host} or {@code host:port}, in any order. */
        public Builder servers(List<String> servers) {
            this.servers = List.copyOf(servers);
            return this;
        }

        /** Sets {@link ConnectOptions#availabilityZone()}. */
        public Builder availabilityZone(@Nullable String availabilityZone) {
            this.availabilityZone = availabilityZone;
            return this;
        }

        /** Sets {@link ConnectOptions#readFrom()}. */
        public Builder readFrom(ReadFrom readFrom) {
            this.readFrom = readFrom;
            return this;
        }

        /** Sets {@link ConnectOptions#username()}. An empty name is no name. */
        public Builder username(@Nullable String username) {
            this.username = username;
            return this;
        }

        /** Sets {@link ConnectOptions#password()}. An empty one is sent only if there is a username. */
        public Builder password(@Nullable String password) {
            this.password = password;
            return this;
        }

        /**
         * Sets {@link ConnectOptions#credentials()}, for passwords that rotate. The supplier is asked off the IO thread
         * for every handshake, which includes each reset of a pooled connection, so it should cache. It may block; it
         * is interrupted after {@code connect_timeout}.
         */
        public Builder credentials(@Nullable Supplier<Credentials> credentials) {
            this.credentials = credentials;
            return this;
        }

        /** Sets {@link ConnectOptions#clientName()}. */
        public Builder clientName(@Nullable String clientName) {
            this.clientName = clientName;
            return this;
        }

        /** Sets {@link ConnectOptions#database()}. */
        public Builder database(int database) {
            this.database = database;
            return this;
        }

        /** Sets {@link ConnectOptions#protocol()}. */
        public Builder protocol(Protocol protocol) {
            this.protocol = protocol;
            return this;
        }

        /** Sets {@link ConnectOptions#tls()}. */
        public Builder tls(boolean tls) {
            this.tls = tls;
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public ConnectOptions build() {
            return new ConnectOptions(this);
        }
    }
}
