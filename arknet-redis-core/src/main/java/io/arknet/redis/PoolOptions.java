package io.arknet.redis;

import static io.arknet.redis.OptionChecks.file;
import static io.arknet.redis.OptionChecks.positiveInt;
import static io.arknet.redis.OptionChecks.required;
import static io.arknet.redis.OptionChecks.timeout;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A pool's size and deadlines, and how its connections differ from the client's. Immutable. */
public final class PoolOptions {
    private final int maxConnections;
    private final int maxWaiters;
    private final Duration acquireTimeout;
    private final Duration resetTimeout;
    private final ResetPolicy resetPolicy;
    private final @Nullable Duration leaseWarningAfter;
    private final @Nullable TlsFile certificateAuthority;
    private final Consumer<ClientOptions.Builder> clientConfiguration;

    private PoolOptions(Builder builder) {
        maxConnections = positiveInt("max_connections", builder.maxConnections, Integer.MAX_VALUE);
        maxWaiters = positiveInt("max_waiters", builder.maxWaiters, Integer.MAX_VALUE);
        acquireTimeout = timeout("acquire_timeout", builder.acquireTimeout);
        resetTimeout = timeout("reset_timeout", builder.resetTimeout);
        resetPolicy = required("reset_policy", builder.resetPolicy);
        leaseWarningAfter =
                builder.leaseWarningAfter == null ? null : timeout("lease_warning_after", builder.leaseWarningAfter);
        certificateAuthority = file("certificate_authority", builder.certificateAuthority);
        clientConfiguration = builder.clientConfiguration;
        overridden(ClientOptions.builder(), ClientOptions.Builder::buildPartial);
    }

    /** A builder that starts from the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Every option at its default. */
    public static PoolOptions defaults() {
        return builder().build();
    }

    /** A builder that starts from these values. */
    public Builder toBuilder() {
        return builder()
                .maxConnections(maxConnections)
                .maxWaiters(maxWaiters)
                .acquireTimeout(acquireTimeout)
                .resetTimeout(resetTimeout)
                .resetPolicy(resetPolicy)
                .leaseWarningAfter(leaseWarningAfter)
                .certificateAuthority(certificateAuthority)
                .clientConfiguration(clientConfiguration);
    }

    /** The most connections, which are opened on demand. Default: 8. */
    public int maxConnections() {
        return maxConnections;
    }

    /** The most pending acquisitions, including those whose connection is being opened. Default: 1024. */
    public int maxWaiters() {
        return maxWaiters;
    }

    /** One deadline over queueing, connecting and the handshake. Default: 5 s. */
    public Duration acquireTimeout() {
        return acquireTimeout;
    }

    /** One deadline over a returned lease's outstanding replies, {@code RESET} and the handshake. Default: 5 s. */
    public Duration resetTimeout() {
        return resetTimeout;
    }

    /** When a returned connection is reset. Default: always. */
    public ResetPolicy resetPolicy() {
        return resetPolicy;
    }

    /** How long a lease may be held before a warning is logged with the stack that took it. Default: none. */
    public @Nullable Duration leaseWarningAfter() {
        return leaseWarningAfter;
    }

    /** The PEM certificates that pooled connections trust in place of any others. Default: none. */
    public @Nullable TlsFile certificateAuthority() {
        return certificateAuthority;
    }

    /**
     * The options of pooled connections: the client's, then the overrides, then {@link #certificateAuthority()}. TLS
     * is on if the client has it on.
     *
     * @throws IllegalArgumentException if the overrides leave a certificate without its key, or the reverse
     */
    public ClientOptions clientOptions(ClientOptions client) {
        return overridden(client.toBuilder(), pooled -> {
            if (certificateAuthority != null) {
                pooled.tlsCertificateAuthority(certificateAuthority);
            }
            if (client.tls()) {
                pooled.tls(true);
            }
            return pooled.build();
        });
    }

    private ClientOptions overridden(ClientOptions.Builder base, Function<ClientOptions.Builder, ClientOptions> build) {
        clientConfiguration.accept(base);
        return OptionChecks.within("client_configuration", () -> build.apply(base));
    }

    @Override
    public String toString() {
        return "PoolOptions[maxConnections=" + maxConnections + ", maxWaiters=" + maxWaiters + ", acquireTimeout="
                + acquireTimeout + ", resetTimeout=" + resetTimeout + ", resetPolicy=" + resetPolicy
                + ", leaseWarningAfter=" + leaseWarningAfter + ", certificateAuthority="
                + ClientOptions.nameOf(certificateAuthority) + "]";
    }

    /** Collects values, which {@link #build()} checks. */
    public static final class Builder {
        private int maxConnections = 8;
        private int maxWaiters = 1024;
        private Duration acquireTimeout = Duration.ofSeconds(5);
        private Duration resetTimeout = Duration.ofSeconds(5);
        private ResetPolicy resetPolicy = ResetPolicy.ALWAYS;
        private @Nullable Duration leaseWarningAfter;
        private @Nullable TlsFile certificateAuthority;
        private Consumer<ClientOptions.Builder> clientConfiguration = client -> {};

        private Builder() {}

        /** Sets {@link PoolOptions#maxConnections()}. */
        public Builder maxConnections(int maxConnections) {
            this.maxConnections = maxConnections;
            return this;
        }

        /** Sets {@link PoolOptions#maxWaiters()}. */
        public Builder maxWaiters(int maxWaiters) {
            this.maxWaiters = maxWaiters;
            return this;
        }

        /** Sets {@link PoolOptions#acquireTimeout()}. */
        public Builder acquireTimeout(Duration acquireTimeout) {
            this.acquireTimeout = acquireTimeout;
            return this;
        }

        /** Sets {@link PoolOptions#resetTimeout()}. */
        public Builder resetTimeout(Duration resetTimeout) {
            this.resetTimeout = resetTimeout;
            return this;
        }

        /** Sets {@link PoolOptions#resetPolicy()}. */
        public Builder resetPolicy(ResetPolicy resetPolicy) {
            this.resetPolicy = resetPolicy;
            return this;
        }

        /** Sets {@link PoolOptions#leaseWarningAfter()}. Each acquisition then records its stack. */
        public Builder leaseWarningAfter(@Nullable Duration leaseWarningAfter) {
            this.leaseWarningAfter = leaseWarningAfter;
            return this;
        }

        /** Sets {@link PoolOptions#certificateAuthority()}. */
        public Builder certificateAuthority(@Nullable TlsFile certificateAuthority) {
            this.certificateAuthority = certificateAuthority;
            return this;
        }

        /** Sets {@link PoolOptions#certificateAuthority()} to the file at a path. */
        public Builder certificateAuthority(Path path) {
            return certificateAuthority(TlsFile.of(path));
        }

        /**
         * Overrides the client's options for pooled connections, field by field, on top of earlier overrides. The
         * function may run more than once, and cannot turn TLS off.
         */
        public Builder clientConfiguration(Consumer<ClientOptions.Builder> overrides) {
            clientConfiguration = clientConfiguration.andThen(required("client_configuration", overrides));
            return this;
        }

        /**
         * Builds the options.
         *
         * @throws InvalidOptionException if a value is bad
         */
        public PoolOptions build() {
            return new PoolOptions(this);
        }
    }
}
