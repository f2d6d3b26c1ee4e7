package io.arknet.redis;

import static io.arknet.redis.OptionChecks.emptyToNull;
import static io.arknet.redis.OptionChecks.file;
import static io.arknet.redis.OptionChecks.host;
import static io.arknet.redis.OptionChecks.positive;
import static io.arknet.redis.OptionChecks.positiveInt;
import static io.arknet.redis.OptionChecks.refusal;
import static io.arknet.redis.OptionChecks.required;
import static io.arknet.redis.OptionChecks.timeout;

import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import javax.net.ssl.KeyManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** A connection's limits, deadlines and TLS. Every time is positive. Immutable. */
public final class ClientOptions {
    private static final int MAX_PENDING_COMMANDS = 1 << 24;
    private static final long MAX_PENDING_BYTES = 64L << 30;
    private static final int MAX_DIRECT_SOCKETS = 64;

    private final int maxPendingCommands;
    private final long maxPendingBytes;
    private final long maxQueuedBytes;
    private final long maxPipelineResponseBytes;
    private final int maxDirectSockets;
    private final Duration connectTimeout;
    private final Duration commandTimeout;
    private final Duration drainTimeout;
    private final Duration heartbeatInterval;
    private final ResponseLimits responseLimits;
    private final boolean reconnect;
    private final @Nullable Executor completionExecutor;
    private final @Nullable TlsFile tlsCertificateAuthority;
    private final @Nullable TlsFile tlsCertificateFile;
    private final @Nullable TlsFile tlsPrivateKeyFile;
    private final @Nullable String tlsPrivateKeyPassword;
    private final @Nullable String tlsServerName;
    private final @Nullable Supplier<X509TrustManager> tlsTrustManager;
    private final @Nullable Supplier<List<KeyManager>> tlsKeyManagers;
    private final List<String> tlsProtocols;
    private final List<String> tlsCipherSuites;
    private final boolean tls;

    private ClientOptions(Builder builder) {
        maxPendingCommands = positiveInt("max_pending_commands", builder.maxPendingCommands, MAX_PENDING_COMMANDS);
        maxPendingBytes = positive("max_pending_bytes", builder.maxPendingBytes, MAX_PENDING_BYTES);
        if (builder.maxQueuedBytes < 0) {
            throw refusal("max_queued_bytes", "must not be negative, but is " + builder.maxQueuedBytes);
        }
        maxQueuedBytes = builder.maxQueuedBytes;
        maxDirectSockets = builder.maxDirectSockets;
        if (maxDirectSockets < 0 || maxDirectSockets > MAX_DIRECT_SOCKETS) {
            throw refusal(
                    "max_direct_sockets", "must be from 0 to " + MAX_DIRECT_SOCKETS + ", but is " + maxDirectSockets);
        }
        completionExecutor = builder.completionExecutor;
        maxPipelineResponseBytes =
                positive("max_pipeline_response_bytes", builder.maxPipelineResponseBytes, Long.MAX_VALUE);
        connectTimeout = timeout("connect_timeout", builder.connectTimeout);
        commandTimeout = timeout("command_timeout", builder.commandTimeout);
        drainTimeout = timeout("drain_timeout", builder.drainTimeout);
        heartbeatInterval = timeout("heartbeat_interval", builder.heartbeatInterval);
        responseLimits = builder.responseLimits.build();
        reconnect = builder.reconnect;
        tlsCertificateAuthority = file("tls_certificate_authority", builder.tlsCertificateAuthority);
        tlsCertificateFile = file("tls_certificate_file", builder.tlsCertificateFile);
        tlsPrivateKeyFile = file("tls_private_key_file", builder.tlsPrivateKeyFile);
        tlsPrivateKeyPassword = emptyToNull(builder.tlsPrivateKeyPassword);
        tlsServerName = builder.tlsServerName == null || builder.tlsServerName.isBlank()
                ? null
                : host("tls_server_name", builder.tlsServerName);
        tlsTrustManager = builder.tlsTrustManager;
        tlsKeyManagers = builder.tlsKeyManagers;
        tlsProtocols = builder.tlsProtocols;
        tlsCipherSuites = builder.tlsCipherSuites;
        tls = builder.tls
                || tlsTrustManager != null
                || tlsKeyManagers != null
                || !tlsProtocols.isEmpty()
                || !tlsCipherSuites.isEmpty()
                || tlsCertificateAuthority != null
                || tlsCertificateFile != null
                || tlsPrivateKeyFile != null
                || tlsPrivateKeyPassword != null
                || tlsServerName != null;
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Every option at its default. */
    public static ClientOptions defaults() {
        return builder().build();
    }

    /** A builder that starts from these values. */
    public Builder toBuilder() {
        return builder()
                .maxPendingCommands(maxPendingCommands)
                .maxPendingBytes(maxPendingBytes)
                .maxQueuedBytes(maxQueuedBytes)
                .maxDirectSockets(maxDirectSockets)
                .completionExecutor(completionExecutor)
                .maxPipelineResponseBytes(maxPipelineResponseBytes)
                .connectTimeout(connectTimeout)
                .commandTimeout(commandTimeout)
                .drainTimeout(drainTimeout)
                .heartbeatInterval(heartbeatInterval)
                .responseLimits(responseLimits)
                .reconnect(reconnect)
                .tlsCertificateAuthority(tlsCertificateAuthority)
                .tlsCertificateFile(tlsCertificateFile)
                .tlsPrivateKeyFile(tlsPrivateKeyFile)
                .tlsPrivateKeyPassword(tlsPrivateKeyPassword)
                .tlsServerName(tlsServerName)
                .tlsTrustManager(tlsTrustManager)
                .tlsKeyManagers(tlsKeyManagers)
                .tlsProtocols(tlsProtocols)
                .tlsCipherSuites(tlsCipherSuites)
                .tls(tls);
    }

    /** Commands admitted, including abandoned ones whose replies are due; at most 16,777,216. Default: 1024. */
    public int maxPendingCommands() {
        return maxPendingCommands;
    }

    /** The encoded size of the commands admitted; at most 64 GiB. Default: 16 MiB. */
    public long maxPendingBytes() {
        return maxPendingBytes;
    }

    /** The heap held by async calls that wait for room in the budget; with 0 they fail at once. Default: 32 MiB. */
    public long maxQueuedBytes() {
        return maxQueuedBytes;
    }

    /**
     * How many more sockets to each primary blocking callers may use, one caller at a time, while the shared connection is
     * idle. They open under steady traffic and close when unused; 0 turns them off. Default: 4.
     */
    public int maxDirectSockets() {
        return maxDirectSockets;
    }

    /** Where async calls complete, so that their callbacks may block. Default: none, which means the IO thread. */
    public @Nullable Executor completionExecutor() {
        return completionExecutor;
    }

    /** What one pipeline's replies may retain, beyond 256 bytes for each command. Default: 64 MiB. */
    public long maxPipelineResponseBytes() {
        return maxPipelineResponseBytes;
    }

    /** One deadline over DNS, TCP, TLS and the handshake. Default: 5 s. */
    public Duration connectTimeout() {
        return connectTimeout;
    }

    /** The time from submission until the whole reply is delivered; for a batch, from its last progress. Default: 5 s. */
    public Duration commandTimeout() {
        return commandTimeout;
    }

    /** How long an abandoned request's reply may keep a silent connection open. Default: 5 s. */
    public Duration drainTimeout() {
        return drainTimeout;
    }

    /** How long a connection may be idle before it is checked, by a PING and by TCP keep-alive. Default: 5 s. */
    public Duration heartbeatInterval() {
        return heartbeatInterval;
    }

    /** Bounds on what the server may send. Default: {@link ResponseLimits#defaults()}. */
    public ResponseLimits responseLimits() {
        return responseLimits;
    }

    /** Whether the client opens a new connection when it loses one. Default: true. */
    public boolean reconnect() {
        return reconnect;
    }

    /** The PEM certificates to trust. Default: none, which means the JVM's trust store. */
    public @Nullable TlsFile tlsCertificateAuthority() {
        return tlsCertificateAuthority;
    }

    /** The client's PEM certificate, with any intermediates, for mutual TLS. Default: none. */
    public @Nullable TlsFile tlsCertificateFile() {
        return tlsCertificateFile;
    }

    /** The PEM private key of {@link #tlsCertificateFile()}, which may be the same file. Default: none. */
    public @Nullable TlsFile tlsPrivateKeyFile() {
        return tlsPrivateKeyFile;
    }

    /** The password of an encrypted private key; an empty one is none. Default: none. */
    public @Nullable String tlsPrivateKeyPassword() {
        return tlsPrivateKeyPassword;
    }

    /** The name or address that the server's certificate must bear. Default: none, which means the host. */
    public @Nullable String tlsServerName() {
        return tlsServerName;
    }

    /**
     * Whom to trust, in place of {@link #tlsCertificateAuthority()}. The client itself verifies the server's identity,
     * and its chain against the manager's accepted issuers. The manager is then asked too, so it can refuse more servers
     * but never accept more. Default: none.
     */
    public @Nullable Supplier<X509TrustManager> tlsTrustManager() {
        return tlsTrustManager;
    }

    /** The client's keys for mutual TLS, in place of the files. A key need not be exportable. Default: none. */
    public @Nullable Supplier<List<KeyManager>> tlsKeyManagers() {
        return tlsKeyManagers;
    }

    /** Those of the JVM's enabled protocols that may be used, such as {@code TLSv1.3}. Default: empty, which means all. */
    public List<String> tlsProtocols() {
        return tlsProtocols;
    }

    /** Those of the JVM's enabled cipher suites that may be used. Default: empty, which means all. */
    public List<String> tlsCipherSuites() {
        return tlsCipherSuites;
    }

    /** Whether TLS is on, because it was asked for or any other TLS option is set. Default: false. */
    public boolean tls() {
        return tls;
    }

    static @Nullable String nameOf(@Nullable TlsFile file) {
        return file == null ? null : file.name();
    }

    @Override
    public String toString() {
        return "ClientOptions[maxPendingCommands=" + maxPendingCommands + ", maxPendingBytes=" + maxPendingBytes
                + ", maxQueuedBytes=" + maxQueuedBytes + ", maxPipelineResponseBytes=" + maxPipelineResponseBytes
                + ", maxDirectSockets=" + maxDirectSockets + ", connectTimeout=" + connectTimeout
                + ", commandTimeout=" + commandTimeout + ", drainTimeout=" + drainTimeout + ", heartbeatInterval="
                + heartbeatInterval + ", responseLimits="
                + responseLimits + ", reconnect=" + reconnect + ", tls=" + tls + ", tlsCertificateAuthority="
                + nameOf(tlsCertificateAuthority) + ", tlsCertificateFile=" + nameOf(tlsCertificateFile)
                + ", tlsPrivateKeyFile=" + nameOf(tlsPrivateKeyFile) + ", tlsPrivateKeyPassword="
                + (tlsPrivateKeyPassword == null ? null : "***") + ", tlsServerName=" + tlsServerName
                + ", tlsTrustManager=" + (tlsTrustManager != null) + ", tlsKeyManagers=" + (tlsKeyManagers != null)
                + ", tlsProtocols=" + tlsProtocols + ", tlsCipherSuites=" + tlsCipherSuites + "]";
    }

    /** Collects values, which {@link #build()} checks. */
    public static final class Builder {
        private int maxPendingCommands = 1024;
        private long maxPendingBytes = 16 << 20;
        private long maxQueuedBytes = 32 << 20;
        private int maxDirectSockets = 4;
        private @Nullable Executor completionExecutor;
        private long maxPipelineResponseBytes = 64 << 20;
        private Duration connectTimeout = Duration.ofSeconds(5);
        private Duration commandTimeout = Duration.ofSeconds(5);
        private Duration drainTimeout = Duration.ofSeconds(5);
        private Duration heartbeatInterval = Duration.ofSeconds(5);
        private ResponseLimits.Builder responseLimits = ResponseLimits.builder();
        private boolean reconnect = true;
        private @Nullable TlsFile tlsCertificateAuthority;
        private @Nullable TlsFile tlsCertificateFile;
        private @Nullable TlsFile tlsPrivateKeyFile;
        private @Nullable String tlsPrivateKeyPassword;
        private @Nullable String tlsServerName;
        private @Nullable Supplier<X509TrustManager> tlsTrustManager;
        private @Nullable Supplier<List<KeyManager>> tlsKeyManagers;
        private List<String> tlsProtocols = List.of();
        private List<String> tlsCipherSuites = List.of();
        private boolean tls;

        private Builder() {}

        /** Sets {@link ClientOptions#maxPendingCommands()}. */
        public Builder maxPendingCommands(int maxPendingCommands) {
            this.maxPendingCommands = maxPendingCommands;
            return this;
        }

        /** Sets {@link ClientOptions#maxPendingBytes()}. */
        public Builder maxPendingBytes(long maxPendingBytes) {
            this.maxPendingBytes = maxPendingBytes;
            return this;
        }

        /** Sets {@link ClientOptions#maxQueuedBytes()}. */
        public Builder maxQueuedBytes(long maxQueuedBytes) {
            this.maxQueuedBytes = maxQueuedBytes;
            return this;
        }

        /** Sets {@link ClientOptions#maxDirectSockets()}. */
        public Builder maxDirectSockets(int maxDirectSockets) {
            this.maxDirectSockets = maxDirectSockets;
            return this;
        }

        /** Sets {@link ClientOptions#completionExecutor()}. The client does not shut it down. */
        public Builder completionExecutor(@Nullable Executor completionExecutor) {
            this.completionExecutor = completionExecutor;
            return this;
        }

        /** Sets {@link ClientOptions#maxPipelineResponseBytes()}. */
        public Builder maxPipelineResponseBytes(long maxPipelineResponseBytes) {
            this.maxPipelineResponseBytes = maxPipelineResponseBytes;
            return this;
        }

        /** Sets {@link ClientOptions#connectTimeout()}. */
        public Builder connectTimeout(Duration connectTimeout) {
            this.connectTimeout = connectTimeout;
            return this;
        }

        /** Sets {@link ClientOptions#commandTimeout()}. */
        public Builder commandTimeout(Duration commandTimeout) {
            this.commandTimeout = commandTimeout;
            return this;
        }

        /** Sets {@link ClientOptions#drainTimeout()}. */
        public Builder drainTimeout(Duration drainTimeout) {
            this.drainTimeout = drainTimeout;
            return this;
        }

        /** Sets {@link ClientOptions#heartbeatInterval()}. */
        public Builder heartbeatInterval(Duration heartbeatInterval) {
            this.heartbeatInterval = heartbeatInterval;
            return this;
        }

        /** Sets {@link ClientOptions#responseLimits()}. */
        public Builder responseLimits(ResponseLimits responseLimits) {
            this.responseLimits = required("response_limits", responseLimits).toBuilder();
            return this;
        }

        /** Changes some of the response limits and keeps the others as they are. */
        public Builder responseLimits(Consumer<ResponseLimits.Builder> changes) {
            changes.accept(responseLimits);
            return this;
        }

        /** Sets {@link ClientOptions#reconnect()}. */
        public Builder reconnect(boolean reconnect) {
            this.reconnect = reconnect;
            return this;
        }

        /** Sets {@link ClientOptions#tlsCertificateAuthority()}, in place of a trust store or manager set earlier. */
        public Builder tlsCertificateAuthority(@Nullable TlsFile tlsCertificateAuthority) {
            this.tlsCertificateAuthority = tlsCertificateAuthority;
            if (tlsCertificateAuthority != null) {
                tlsTrustManager = null;
            }
            return this;
        }

        /** Sets {@link ClientOptions#tlsCertificateAuthority()} to the file at a path. */
        public Builder tlsCertificateAuthority(Path path) {
            return tlsCertificateAuthority(TlsFile.of(path));
        }

        /** Sets {@link ClientOptions#tlsCertificateFile()}, in place of key managers set earlier. */
        public Builder tlsCertificateFile(@Nullable TlsFile tlsCertificateFile) {
            this.tlsCertificateFile = tlsCertificateFile;
            if (tlsCertificateFile != null) {
                tlsKeyManagers = null;
            }
            return this;
        }

        /** Sets {@link ClientOptions#tlsCertificateFile()} to the file at a path. */
        public Builder tlsCertificateFile(Path path) {
            return tlsCertificateFile(TlsFile.of(path));
        }

        /** Sets {@link ClientOptions#tlsPrivateKeyFile()}. */
        public Builder tlsPrivateKeyFile(@Nullable TlsFile tlsPrivateKeyFile) {
            this.tlsPrivateKeyFile = tlsPrivateKeyFile;
            return this;
        }

        /** Sets {@link ClientOptions#tlsPrivateKeyFile()} to the file at a path. */
        public Builder tlsPrivateKeyFile(Path path) {
            return tlsPrivateKeyFile(TlsFile.of(path));
        }

        /** Sets {@link ClientOptions#tlsPrivateKeyPassword()}. */
        public Builder tlsPrivateKeyPassword(@Nullable String tlsPrivateKeyPassword) {
            this.tlsPrivateKeyPassword = tlsPrivateKeyPassword;
            return this;
        }

        /** Sets {@link ClientOptions#tlsServerName()}. */
        public Builder tlsServerName(@Nullable String tlsServerName) {
            this.tlsServerName = tlsServerName;
            return this;
        }

        /** Trusts the certificates that are in the store now, in place of an authority's file set earlier. */
        public Builder tlsTrustStore(KeyStore store) {
            try {
                TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
                factory.init(required("tls_trust_store", store));
                X509TrustManager manager = (X509TrustManager) factory.getTrustManagers()[0];
                return tlsTrustManager(() -> manager);
            } catch (GeneralSecurityException e) {
                throw new InvalidOptionException("tls_trust_store", "cannot be read: " + e.getMessage(), e);
            }
        }

        /**
         * Sets {@link ClientOptions#tlsTrustManager()}, in place of an authority's file set earlier. The supplier is
         * asked off the IO thread for each new connection, and should give the same object until it is renewed.
         */
        public Builder tlsTrustManager(@Nullable Supplier<X509TrustManager> current) {
            tlsTrustManager = current;
            if (current != null) {
                tlsCertificateAuthority = null;
            }
            return this;
        }

        /** Sets {@link ClientOptions#tlsKeyManagers()} to those of a {@code KeyManagerFactory}, or to a {@link ClientCertificate}. */
        public Builder tlsKeyManagers(KeyManager... managers) {
            List<KeyManager> fixed = List.of(managers);
            return tlsKeyManagers(() -> fixed);
        }

        /**
         * Sets {@link ClientOptions#tlsKeyManagers()}, in place of certificate and key files set earlier. The supplier
         * is asked off the IO thread for each new connection, and should give the same objects until they are renewed.
         */
        public Builder tlsKeyManagers(@Nullable Supplier<List<KeyManager>> current) {
            tlsKeyManagers = current;
            if (current != null) {
                tlsCertificateFile = null;
                tlsPrivateKeyFile = null;
                tlsPrivateKeyPassword = null;
            }
            return this;
        }

        /** Sets {@link ClientOptions#tlsProtocols()}. */
        public Builder tlsProtocols(List<String> protocols) {
            tlsProtocols = List.copyOf(protocols);
            return this;
        }

        /** Sets {@link ClientOptions#tlsCipherSuites()}. */
        public Builder tlsCipherSuites(List<String> cipherSuites) {
            tlsCipherSuites = List.copyOf(cipherSuites);
            return this;
        }

        /** Turns TLS on without any other TLS option. False does not override those that are set. */
        public Builder tls(boolean tls) {
            this.tls = tls;
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public ClientOptions build() {
            if (tlsCertificateFile != null && tlsPrivateKeyFile == null) {
                throw refusal("tls_private_key_file", "must be set with tls_certificate_file; it may be the same file");
            }
            if (tlsPrivateKeyFile != null && tlsCertificateFile == null) {
                throw refusal("tls_certificate_file", "must be set with tls_private_key_file; it may be the same file");
            }
            return new ClientOptions(this);
        }

        /** Checks each value alone, for overrides whose certificate or key may come from elsewhere. */
        ClientOptions buildPartial() {
            return new ClientOptions(this);
        }
    }
}
