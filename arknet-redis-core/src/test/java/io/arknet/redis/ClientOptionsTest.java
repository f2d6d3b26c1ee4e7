package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.nio.file.Path;
import java.time.Duration;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ClientOptionsTest {
    private static final Path PEM = Path.of("client.pem");
    private static final long GIB = 1L << 30;

    @Test
    void hasTheDocumentedDefaults() {
        assertThat(ClientOptions.defaults().toString())
                .startsWith("ClientOptions[maxPendingCommands=1024, maxPendingBytes=16777216, maxQueuedBytes=33554432,"
                        + " maxPipelineResponseBytes=67108864, maxDirectSockets=4,"
                        + " connectTimeout=PT5S, commandTimeout=PT5S,"
                        + " drainTimeout=PT5S, heartbeatInterval=PT5S,"
                        + " responseLimits=ResponseLimits[maxBufferBytes=67108864,"
                        + " maxMessageBytes=67108864, maxBulkBytes=67108864, maxLineBytes=65536, maxValues=1048576,"
                        + " maxDepth=64], reconnect=true, tls=false,");
    }

    static Stream<Arguments> badValues() {
        return Stream.of(
                bad("max_pending_commands must be positive, but is -1", b -> b.maxPendingCommands(-1)),
                bad("max_direct_sockets must be from 0 to 64, but is -1", b -> b.maxDirectSockets(-1)),
                bad("max_pending_commands must be at most 16777216", b -> b.maxPendingCommands(16_777_217)),
                bad("max_pending_bytes must be positive, but is 0", b -> b.maxPendingBytes(0)),
                bad("max_pending_bytes must be at most", b -> b.maxPendingBytes(64 * GIB + 1)),
                bad("max_pipeline_response_bytes must be positive", b -> b.maxPipelineResponseBytes(0)),
                bad("connect_timeout must be positive", b -> b.connectTimeout(Duration.ZERO)),
                bad("connect_timeout must not be null", b -> b.connectTimeout(null)),
                bad("command_timeout must be positive", b -> b.commandTimeout(Duration.ofNanos(-1))),
                bad("drain_timeout must be at most", b -> b.drainTimeout(Duration.ofMillis(Long.MAX_VALUE))),
                badLimit("max_buffer_bytes must be at most", limits -> limits.maxBufferBytes(GIB + 1)),
                badLimit("max_message_bytes must be at most", limits -> limits.maxMessageBytes(4 * GIB + 1)),
                badLimit("max_bulk_bytes must be positive", limits -> limits.maxBulkBytes(0)),
                badLimit("max_line_bytes must be positive", limits -> limits.maxLineBytes(-1)),
                badLimit("max_values must be positive", limits -> limits.maxValues(0)),
                badLimit("max_depth must be at most 128, but is 129", limits -> limits.maxDepth(129)),
                bad("tls_private_key_file must be set with tls_certificate_file", b -> b.tlsCertificateFile(PEM)),
                bad("tls_certificate_file must be set with tls_private_key_file", b -> b.tlsPrivateKeyFile(PEM)),
                bad("tls_server_name must be a name", b -> b.tlsServerName("cache:6379")),
                bad(
                        "tls_private_key_file must name a file",
                        b -> b.tlsCertificateFile(PEM).tlsPrivateKeyFile(Path.of("-----BEGIN s3cret"))));
    }

    private static Arguments bad(String message, Consumer<ClientOptions.Builder> change) {
        return arguments(message, change);
    }

    private static Arguments badLimit(String message, Consumer<ResponseLimits.Builder> change) {
        return bad("response_limits." + message, builder -> builder.responseLimits(change));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("badValues")
    void refusesABadValueByNameWhenBuilt(String message, Consumer<ClientOptions.Builder> change) {
        ClientOptions.Builder builder = ClientOptions.builder();
        change.accept(builder);

        assertThatIllegalArgumentException()
                .isThrownBy(builder::build)
                .withMessageStartingWith(message)
                .withMessageNotContaining("s3cret");
    }

    @Test
    void changesResponseLimitsFieldByFieldWithoutTouchingTheOriginal() {
        ClientOptions first = ClientOptions.builder()
                .responseLimits(limits -> limits.maxDepth(8))
                .build();
        ClientOptions second =
                first.toBuilder().responseLimits(limits -> limits.maxValues(9)).build();

        assertThat(second.responseLimits())
                .extracting(ResponseLimits::maxDepth, ResponseLimits::maxValues)
                .containsExactly(8, 9);
        assertThat(first.responseLimits().maxValues()).isEqualTo(1_048_576);
    }

    @Test
    void anyTlsOptionTurnsTlsOn() {
        assertThat(Stream.of(
                        ClientOptions.builder().tls(true),
                        ClientOptions.builder().tlsCertificateAuthority(PEM).tls(false),
                        ClientOptions.builder().tlsCertificateFile(PEM).tlsPrivateKeyFile(PEM),
                        ClientOptions.builder().tlsPrivateKeyPassword("pw"),
                        ClientOptions.builder().tlsServerName("cache")))
                .allMatch(builder -> builder.build().tls());
    }

    @Test
    void emptyPlaceholdersLeaveTlsOff() {
        assertThat(ClientOptions.builder()
                        .tlsPrivateKeyPassword("")
                        .tlsServerName("")
                        .build()
                        .tls())
                .isFalse();
    }

    @Test
    void toBuilderKeepsEveryValueAndToStringHidesThePassword() {
        ClientOptions options = ClientOptions.builder()
                .maxPendingCommands(16_777_216)
                .maxPendingBytes(64 * GIB)
                .maxPipelineResponseBytes(3)
                .connectTimeout(Duration.ofNanos(1))
                .commandTimeout(Duration.ofDays(365))
                .drainTimeout(Duration.ofSeconds(6))
                .responseLimits(limits -> limits.maxBufferBytes(GIB)
                        .maxMessageBytes(2)
                        .maxBulkBytes(3)
                        .maxLineBytes(4)
                        .maxValues(5)
                        .maxDepth(128))
                .reconnect(false)
                .tlsCertificateAuthority(Path.of("ca.pem"))
                .tlsCertificateFile(PEM)
                .tlsPrivateKeyFile(Path.of("client.key"))
                .tlsPrivateKeyPassword("s3cret")
                .tlsServerName("cache")
                .build();

        assertThat(options.toBuilder().build()).usingRecursiveComparison().isEqualTo(options);
        assertThat(options.toString()).contains("tlsPrivateKeyFile=client.key").doesNotContain("s3cret");
    }
}
