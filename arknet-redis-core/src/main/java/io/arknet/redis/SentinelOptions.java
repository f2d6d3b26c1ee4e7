package io.arknet.redis;

import static io.arknet.redis.OptionChecks.emptyToNull;
import static io.arknet.redis.OptionChecks.refusal;

import java.nio.file.Path;
import java.security.KeyStore;
import java.util.List;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/**
 * The sentinels that know where the primary is, and how to log in to them. The login in {@link ConnectOptions} is the
 * primary's alone, and is never sent to a sentinel. Immutable.
 */
public final class SentinelOptions {
    private static final int DEFAULT_PORT = 26_379;

    private final List<ConnectOptions> nodes;
    private final String master;
    private final @Nullable String username;
    private final @Nullable String password;
    private final @Nullable Boolean tls;
    private final ClientOptions ownTls;

    private SentinelOptions(Builder builder) {
        if (builder.nodes.isEmpty()) {
            throw refusal("sentinel.nodes", "must name at least one sentinel, as host or host:port");
        }
        if (builder.master == null || builder.master.isBlank()) {
            throw refusal("sentinel.master", "must be set to the name under which the sentinels monitor the primary");
        }
        nodes = builder.nodes.stream()
                .map(node -> OptionChecks.node("sentinel.nodes", node, DEFAULT_PORT))
                .toList();
        master = builder.master.strip();
        username = emptyToNull(builder.username);
        password = emptyToNull(builder.password);
        tls = builder.tls;
        ownTls = OptionChecks.within("sentinel", builder.ownTls::build);
        if (ownTls.tls() && Boolean.FALSE.equals(tls)) {
            throw refusal("sentinel.tls", "is false, but other TLS options are set for the sentinels");
        }
    }

    public static Builder builder() {
        return new Builder();
    }

    /** The sentinels, as {@code host:port}. All are asked, and so are the others that they know, so any may be down. */
    public List<String> nodes() {
        return nodes.stream().map(ConnectOptions::endpoint).toList();
    }

    /** The name under which they monitor the primary. */
    public String master() {
        return master;
    }

    /** Where and as whom to connect for each sentinel, given the same for the primary. Sentinels speak RESP3. */
    public List<ConnectOptions> targets(ConnectOptions primary) {
        return nodes.stream()
                .map(node -> node.toBuilder()
                        .username(username)
                        .password(password)
                        .clientName(primary.clientName())
                        .addressMap(primary.addressMap())
                        .tls(tls == null ? primary.tls() : tls)
                        .build())
                .toList();
    }

    /** The options of connections to the sentinels: the client's deadlines, and its TLS where they have no own. */
    public ClientOptions clientOptions(ClientOptions client) {
        ClientOptions.Builder options = ClientOptions.builder()
                .connectTimeout(client.connectTimeout())
                .commandTimeout(client.commandTimeout())
                .heartbeatInterval(client.heartbeatInterval());
        if (Boolean.FALSE.equals(tls)) {
            return options.build();
        }
        ClientOptions trust =
                ownTls.tlsCertificateAuthority() == null && ownTls.tlsTrustManager() == null ? client : ownTls;
        ClientOptions identity =
                ownTls.tlsCertificateFile() == null && ownTls.tlsKeyManagers() == null ? client : ownTls;
        ClientOptions name = ownTls.tlsServerName() == null ? client : ownTls;
        return options.tls(client.tls())
                .tlsCertificateAuthority(trust.tlsCertificateAuthority())
                .tlsCertificateFile(identity.tlsCertificateFile())
                .tlsPrivateKeyFile(identity.tlsPrivateKeyFile())
                .tlsPrivateKeyPassword(identity.tlsPrivateKeyPassword())
                .tlsTrustManager(trust.tlsTrustManager())
                .tlsKeyManagers(identity.tlsKeyManagers())
                .tlsProtocols(client.tlsProtocols())
                .tlsCipherSuites(client.tlsCipherSuites())
                .tlsServerName(name.tlsServerName())
                .build();
    }

    @Override
    public String toString() {
        return "SentinelOptions[nodes=%s, master=%s, username=%s, password=%s, tls=%s]"
                .formatted(nodes(), master, username, password == null ? null : "***", tls);
    }

    /** Collects values, which {@link #build()} checks. Each TLS option left unset is the client's. */
    public static final class Builder {
        private List<String> nodes = List.of();
        private @Nullable String master;
        private @Nullable String username;
        private @Nullable String password;
        private @Nullable Boolean tls;
        private final ClientOptions.Builder ownTls = ClientOptions.builder();

        private Builder() {}

        /** Each is {@code host} or {@code host:port}, with an IPv6 address in brackets. The default port is 26379. */
        public Builder nodes(List<String> nodes) {
            this.nodes = List.copyOf(nodes);
            return this;
        }

        /** Sets {@link SentinelOptions#master()}. */
        public Builder master(String master) {
            this.master = master;
            return this;
        }

        /** The sentinels' ACL user. Default: their default user. */
        public Builder username(@Nullable String username) {
            this.username = username;
            return this;
        }

        /** The sentinels' password. Default: no login. */
        public Builder password(@Nullable String password) {
            this.password = password;
            return this;
        }

        /** Whether the sentinels use TLS. Default: if the primary does, or any TLS option here is set. */
        public Builder tls(boolean tls) {
            this.tls = tls;
            return this;
        }

        public Builder tlsCertificateAuthority(@Nullable TlsFile file) {
            ownTls.tlsCertificateAuthority(file);
            return this;
        }

        public Builder tlsCertificateAuthority(Path path) {
            return tlsCertificateAuthority(TlsFile.of(path));
        }

        public Builder tlsCertificateFile(@Nullable TlsFile file) {
            ownTls.tlsCertificateFile(file);
            return this;
        }

        public Builder tlsCertificateFile(Path path) {
            return tlsCertificateFile(TlsFile.of(path));
        }

        public Builder tlsPrivateKeyFile(@Nullable TlsFile file) {
            ownTls.tlsPrivateKeyFile(file);
            return this;
        }

        public Builder tlsPrivateKeyFile(Path path) {
            return tlsPrivateKeyFile(TlsFile.of(path));
        }

        public Builder tlsPrivateKeyPassword(@Nullable String password) {
            ownTls.tlsPrivateKeyPassword(password);
            return this;
        }

        public Builder tlsTrustStore(KeyStore store) {
            ownTls.tlsTrustStore(store);
            return this;
        }

        public Builder tlsTrustManager(@Nullable Supplier<X509TrustManager> current) {
            ownTls.tlsTrustManager(current);
            return this;
        }

        public Builder tlsKeyManagers(KeyManager... managers) {
            ownTls.tlsKeyManagers(managers);
            return this;
        }

        public Builder tlsKeyManagers(@Nullable Supplier<List<KeyManager>> current) {
            ownTls.tlsKeyManagers(current);
            return this;
        }

        public Builder tlsServerName(@Nullable String name) {
            ownTls.tlsServerName(name);
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public SentinelOptions build() {
            return new SentinelOptions(this);
        }
    }
}
