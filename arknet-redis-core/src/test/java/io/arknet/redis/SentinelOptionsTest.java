package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SentinelOptionsTest {
    private final SentinelOptions.Builder options =
            SentinelOptions.builder().nodes(List.of("a")).master("main");

    @Test
    void readsNodesAsPeopleTypeThem() {
        options.nodes(List.of("a", " b:1 ", "[::1]:2", "[::1]", "::1")).master(" main ");

        assertThat(options.build().nodes()).containsExactly("a:26379", "b:1", "[::1]:2", "[::1]:26379", "[::1]:26379");
        assertThat(options.build().master()).isEqualTo("main");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a:0", "a:65536", "a:123456", "a:b", "a:1,b:2", "redis://:hunter2@a:1"})
    void refusesABadNodeWithoutQuotingIt(String node) {
        assertThatIllegalArgumentException()
                .isThrownBy(options.nodes(List.of("good", node))::build)
                .withMessageStartingWith("sentinel.nodes ")
                .withMessageNotContaining("hunter2");
    }

    @Test
    void needsANodeAndAName() {
        assertRefused(SentinelOptions.builder().master("main"), "sentinel.nodes ");
        assertRefused(SentinelOptions.builder().nodes(List.of("a")), "sentinel.master ");
        assertRefused(options.master(" "), "sentinel.master ");
    }

    @Test
    void refusesTlsOptionsThatContradictEachOther() {
        assertRefused(options.tls(false).tlsServerName("a"), "sentinel.tls ");
        assertRefused(options.tls(true).tlsCertificateFile(Path.of("a.pem")), "sentinel.tls_private_key_file ");
    }

    @Test
    void refusesAHostBesideTheSentinels() {
        assertThatIllegalArgumentException()
                .isThrownBy(ConnectOptions.builder().host("b").sentinel(options.build())::build)
                .withMessageContainingAll("sentinel", "host");
    }

    @Test
    void showsNoPassword() {
        options.password("hunter2").tlsPrivateKeyPassword("hunter2");

        assertThat(options.build().toString()).contains("a:26379", "main").doesNotContain("hunter2");
    }

    private static void assertRefused(SentinelOptions.Builder options, String start) {
        assertThatIllegalArgumentException().isThrownBy(options::build).withMessageStartingWith(start);
    }
}
