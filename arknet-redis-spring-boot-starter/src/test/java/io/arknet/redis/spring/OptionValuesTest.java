package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.spring.Sources.Options;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class OptionValuesTest {
    @ParameterizedTest
    @CsvSource({
        "16 MiB, 16777216", "16MB, 16777216", "16mb, 16777216", "16M, 16777216", "16Mi, 16777216",
        "16\u00a0MiB, 16777216", "1.5 GiB, 1610612736", "64 kB, 65536", "65536, 65536", "512 bytes, 512",
    })
    void sizesBindAsPeopleWriteThem(String text, long bytes) {
        Options options =
                Sources.yaml("client_options.max_pending_bytes: " + text).read();

        assertThat(options.client().maxPendingBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({"0, 0", "8 MiB, 8388608"})
    void theQueueOfAsyncCallsMayHaveAnySizeOrNone(String text, long bytes) {
        Options options =
                Sources.yaml("client_options.max_queued_bytes: " + text).read();

        assertThat(options.client().maxQueuedBytes()).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "5 s, PT5S",
        "5s, PT5S",
        "5S, PT5S",
        "500ms, PT0.5S",
        "PT5S, PT5S",
        "1.5s, PT1.5S",
        ".5 sec, PT0.5S",
        "30 seconds, PT30S",
        "2 min, PT2M",
        "1m30s, PT90S",
        "1h 5m, PT65M",
        "250µs, PT0.00025S",
        "\" 5s \", PT5S",
    })
    void timesBindAsPeopleWriteThem(String text, Duration time) {
        assertThat(Sources.yaml("shutdown_timeout: " + text).read().shutdownTimeout())
                .isEqualTo(time);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            client_options.response_limits.max_values | 2,097,152  | 2097152
            client_options.response_limits.max_values | 2_097_152  | 2097152
            port                                      | "7000 "    | 7000
            host                                      | " cache "  | cache
            fail_fast                                 | "Yes"      | true
            enabled                                   | 0          | false
            protocol                                  | RESP2      | RESP2
            protocol                                  | 2          | RESP2
            pool_options.reset_policy                 | when-dirty | WHEN_DIRTY
            password                                  | " a b "    | ' a b '
            password                                  | "012345"   | 012345
            password                                  | pa${ss}wd  | pa${ss}wd
            password                                  | \\${word}  | ${word}
            """)
    void otherValuesBindAsPeopleWriteThem(String option, String text, String value) {
        assertThat(Sources.yaml(option + ": " + text).read().get(option)).hasToString(value);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            client_options.command_timeout                     | 5000            | needs a unit
            client_options.command_timeout                     | 1.5             | needs a unit
            client_options.command_timeout                     | 1m30            | must be a time
            client_options.command_timeout                     | 1,5 s           | must be a time
            client_options.command_timeout                     | 5 mb            | must be a time
            client_options.command_timeout                     | 0s              | must be positive
            client_options.command_timeout                     | 999999999999 d  | is too large
            shutdown_timeout                                   | -1s             | must be positive
            client_options.max_pending_bytes                   | 1,5 MB          | must be a size
            client_options.max_pending_bytes                   | 65.536          | must be a size
            client_options.max_pending_bytes                   | -1 MB           | must be positive
            client_options.max_pending_bytes                   | 99999999999 TB  | is too large
            client_options.max_pending_commands                | 1.024           | must be a whole number
            client_options.max_pending_commands                | 4294967297      | is too large
            client_options.response_limits.max_depth           | 129             | must be at most 128
            client_options.response_limits.max_bulk_bytes      | 4 GiB           | must be at most
            client_options.reconnect                           | ture            | must be true or false
            enabled                                            | ture            | must be true or false
            port                                               | 65536           | must be at most 65535
            host                                               | cache:6379      | includes a port
            database                                           | -1              | must not be negative
            protocol                                           | resp4           | must be resp2 or resp3
            client_name                                        | my app          | without spaces
            pool_options.max_connections                       | 0               | must be positive
            pool_options.reset_policy                          | never           | must be always or when_dirty
            pool_options.client_configuration.drain_timeout    | 0ms             | must be positive
            password                                           | ${REDIS_PASSWORD} | placeholder ${REDIS_PASSWORD}
            url                                                | redis://:${PW}@h  | placeholder ${PW}
            port                                               | ${REDIS_PORT}     | placeholder ${REDIS_PORT}
            client_options.tls_certificate_authority           | ${CERTS}/ca.pem   | placeholder ${CERTS}
            host                                               | ${arknet.redis.host} | refers to itself
            """)
    void aBadValueIsRefusedByNameAndPlace(String option, String text, String reason) {
        assertThat(Sources.yaml(option + ": " + text).refusal())
                .startsWith("arknet.redis." + option + " (")
                .contains("application.yml", "3:", reason);
    }

    @Test
    void quotesThatAPropertiesFileKeepsAreDroppedExceptAroundAPassword() {
        Options options = Sources.properties(Map.of(
                        "arknet.redis.host", "\"cache\"",
                        "arknet.redis.port", "'7000' ",
                        "arknet.redis.password", "\"word\"",
                        "arknet.redis.client_options.command_timeout", "\"2 s\""))
                .read();

        assertThat(options.connect().endpoint()).isEqualTo("cache:7000");
        assertThat(options.connect().password()).isEqualTo("\"word\"");
        assertThat(options.client().commandTimeout()).hasSeconds(2);
    }

    @Test
    void aBadVariableIsNamed() {
        assertThat(Sources.none()
                        .variables(Map.of("ARKNET_REDIS_SHUTDOWN_TIMEOUT", "10"))
                        .refusal())
                .contains("arknet.redis.shutdown_timeout", "ARKNET_REDIS_SHUTDOWN_TIMEOUT", "needs a unit");
    }

    @Test
    void placeholdersResolveFromTheEnvironment() {
        Options options = Sources.yaml("password: ${REDIS_PASSWORD}\nport: ${REDIS_PORT:7000}")
                .variables(Map.of("REDIS_PASSWORD", "012345"))
                .read();

        assertThat(options.connect().password()).isEqualTo("012345");
        assertThat(options.connect().port()).isEqualTo(7000);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "url: redis://:s3cret@cache:port",
                "url: http://:s3cret@cache",
                "url: redis://:s3cret@${HOST}",
                "url: redis://:s3cret@cache\npassword: s3cret2",
                "host: redis://:s3cret@cache",
                "port: redis://:s3cret@cache",
                "port: 6379\n  password:s3cret",
                "password:s3cret",
                "redis://:s3cret@cache",
                "{password:s3cret}",
                "password: {s3cret}",
                "password: [s3cret]",
                "password: s3cret${arknet.redis.password}",
                "pasword: s3cret",
                "client_options.tls_private_key_file: -----BEGIN PRIVATE KEY-----s3cret\n"
                        + "client_options.tls_certificate_file: client.pem",
            })
    void noReportShowsASecret(String yaml) {
        assertThat(Sources.yaml(yaml).refusal()).contains("arknet.redis").doesNotContain("s3cret");
    }

    @Test
    void anInlineKeyIsNotItsOwnName() {
        Options options = Sources.yaml("""
                client_options:
                  tls_certificate_file: client.pem
                  tls_private_key_file: base64:s3cret
                """).read();

        assertThat(options.client().toString()).doesNotContain("s3cret");
    }

    @Test
    void anEmptyValueIsNotSet() {
        Options options = Sources.yaml("""
                password:
                username: ""
                port: ${REDIS_PORT:}
                client_options:
                  command_timeout: ~
                """).read();

        assertThat(options).hasToString(Options.ofTheCore().toString());
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "client_options.tls",
                "client_options.tls_certificate_authority",
                "client_options.tls_private_key_file",
                "pool_options.certificate_authority",
                "pool_options.client_configuration.tls_certificate_authority",
            })
    void anEmptyTlsOptionNeverLeavesTlsOffUnasked(String option) {
        assertThat(Sources.yaml(option + ": ''").refusal())
                .contains("arknet.redis." + option, "is empty, which would leave TLS off");
        assertThat(Sources.yaml(option + ": ''\nurl: rediss://cache")
                        .read()
                        .connect()
                        .tls())
                .isTrue();
    }

    @Test
    void anEmptyVariableCannotQuietlyTurnTheFilesTlsOff() {
        assertThat(Sources.yaml("client_options.tls_certificate_authority: ca.pem")
                        .variables(Map.of("ARKNET_REDIS_CLIENT_OPTIONS_TLS_CERTIFICATE_AUTHORITY", ""))
                        .refusal())
                .contains("would leave TLS off");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theTlsFlagSaysWhatEmptyFilesMean(boolean tls) {
        Options options = Sources.yaml("""
                client_options: {tls: %s, tls_certificate_authority: ""}
                pool_options: {certificate_authority: ""}
                """.formatted(tls)).read();

        assertThat(options.client().tls()).isEqualTo(tls);
        assertThat(options.pooled().tls()).isEqualTo(tls);
    }

    @Test
    void aFlagThatCannotTurnTlsOffGetsAWarning(CapturedOutput output) {
        Options options = Sources.yaml("""
                client_options: {tls: false, tls_certificate_authority: ca.pem}
                pool_options.client_configuration.tls: false
                """).read();

        assertThat(options.pooled().tls()).isTrue();
        assertThat(output.getOut().lines().filter(line -> line.contains("TLS stays on")))
                .satisfiesExactly(
                        line -> assertThat(line).contains("arknet.redis.client_options.tls"),
                        line -> assertThat(line).contains("arknet.redis.pool_options.client_configuration.tls"));
    }
}
