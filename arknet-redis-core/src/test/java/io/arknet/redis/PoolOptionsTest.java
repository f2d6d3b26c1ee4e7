package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;

class PoolOptionsTest {
    private static final ClientOptions CLIENT = ClientOptions.builder()
            .maxPendingCommands(7)
            .responseLimits(limits -> limits.maxDepth(8))
            .tlsCertificateAuthority(Path.of("client-ca.pem"))
            .tlsCertificateFile(Path.of("client.pem"))
            .tlsPrivateKeyFile(Path.of("client.key"))
            .build();

    @Test
    void hasTheDocumentedDefaults() {
        assertThat(PoolOptions.defaults())
                .hasToString("PoolOptions[maxConnections=8, maxWaiters=1024, acquireTimeout=PT5S, resetTimeout=PT5S,"
                        + " resetPolicy=ALWAYS, leaseWarningAfter=null, certificateAuthority=null]");
        assertThat(PoolOptions.defaults().clientOptions(CLIENT))
                .usingRecursiveComparison()
                .isEqualTo(CLIENT);
    }

    @Test
    void refusesABadValueByNameWhenBuilt() {
        Map.of(
                        "max_connections ", PoolOptions.builder().maxConnections(0),
                        "max_waiters ", PoolOptions.builder().maxWaiters(0),
                        "acquire_timeout ", PoolOptions.builder().acquireTimeout(Duration.ZERO),
                        "reset_timeout ", PoolOptions.builder().resetTimeout(Duration.ofSeconds(-1)),
                        "reset_policy ", PoolOptions.builder().resetPolicy(null),
                        "client_configuration.max_pending_bytes ",
                                PoolOptions.builder().clientConfiguration(pooled -> pooled.maxPendingBytes(0)))
                .forEach((name, builder) -> assertThatIllegalArgumentException()
                        .isThrownBy(builder::build)
                        .withMessageStartingWith(name));
    }

    @Test
    void overridesTheClientsOptionsFieldByField() {
        ClientOptions pooled = PoolOptions.builder()
                .clientConfiguration(options -> options.maxPendingBytes(100))
                .clientConfiguration(options -> options.responseLimits(limits -> limits.maxValues(9)))
                .build()
                .clientOptions(CLIENT);

        assertThat(pooled.maxPendingCommands()).isEqualTo(7);
        assertThat(pooled.maxPendingBytes()).isEqualTo(100);
        assertThat(pooled.responseLimits().maxDepth()).isEqualTo(8);
        assertThat(pooled.responseLimits().maxValues()).isEqualTo(9);
    }

    @Test
    void anOverriddenCertificateNeedsAKeyFromSomewhere() {
        PoolOptions pool = PoolOptions.builder()
                .clientConfiguration(options -> options.tlsCertificateFile(Path.of("pool.pem")))
                .build();

        assertThat(pool.clientOptions(CLIENT).tlsPrivateKeyFile().name()).isEqualTo("client.key");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.clientOptions(ClientOptions.defaults()))
                .withMessageStartingWith("client_configuration.tls_private_key_file must be set");
    }

    @Test
    void itsCertificateAuthorityWinsAndTurnsTlsOn() {
        PoolOptions pool = PoolOptions.builder()
                .certificateAuthority(Path.of("pool-ca.pem"))
                .clientConfiguration(options ->
                        options.tlsCertificateAuthority(Path.of("other.pem")).tls(false))
                .build();

        assertThat(pool.clientOptions(CLIENT).tlsCertificateAuthority().name()).isEqualTo("pool-ca.pem");
        assertThat(pool.clientOptions(ClientOptions.defaults()).tls()).isTrue();
    }

    @Test
    void cannotTurnTheClientsTlsOff() {
        PoolOptions pool = PoolOptions.builder()
                .clientConfiguration(options -> options.tls(false))
                .build();

        assertThat(pool.clientOptions(ClientOptions.builder().tls(true).build()).tls())
                .isTrue();
        assertThat(pool.clientOptions(ClientOptions.defaults()).tls()).isFalse();
    }

    @Test
    void toBuilderKeepsEveryValue() {
        PoolOptions pool = PoolOptions.builder()
                .maxConnections(1)
                .maxWaiters(2)
                .acquireTimeout(Duration.ofSeconds(3))
                .resetTimeout(Duration.ofSeconds(4))
                .resetPolicy(ResetPolicy.WHEN_DIRTY)
                .certificateAuthority(Path.of("pool-ca.pem"))
                .clientConfiguration(options -> options.maxPendingCommands(5))
                .build();
        PoolOptions copy = pool.toBuilder().build();

        assertThat(copy).hasToString(pool.toString());
        assertThat(copy.clientOptions(CLIENT).maxPendingCommands()).isEqualTo(5);
    }

    @Test
    void aRefusalCarriesTheOptionsNameBelowThePool() {
        PoolOptions.Builder pool = PoolOptions.builder()
                .clientConfiguration(pooled -> pooled.responseLimits(limits -> limits.maxDepth(0)));

        InvalidOptionException refusal = catchThrowableOfType(InvalidOptionException.class, pool::build);

        assertThat(refusal.option()).isEqualTo("client_configuration.response_limits.max_depth");
        assertThat(refusal.problem()).isEqualTo("must be positive, but is 0");
    }
}
