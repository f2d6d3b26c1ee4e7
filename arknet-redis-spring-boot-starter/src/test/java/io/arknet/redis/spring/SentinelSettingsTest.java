package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.spring.Sources.Options;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class SentinelSettingsTest {
    private static final String MASTER = "sentinel.master: main\n";
    private static final String GROUP = MASTER + "sentinel.nodes: [x, y, z]\n";

    @ParameterizedTest
    @ValueSource(
            strings = {
                "\n  - a:1\n  - b\n  - '[::1]:3'",
                "[a:1, b, '[::1]:3']",
                "a:1,b,[::1]:3",
                "a:1 , b, [::1]:3,",
                "|\n  a:1\n  b\n  [::1]:3",
                "'\"a:1\",\"b\",\"[::1]:3\"'",
                "\n  - ${NONE:}\n  - a:1\n  - b\n  - '[::1]:3'",
                "\n  - ${FIRST:a:1}\n  - b, [::1]:3\n  - ${FOURTH:}",
            })
    void nodesBindAsPeopleWriteThem(String nodes) {
        Options options = Sources.yaml(MASTER + "sentinel.nodes: " + nodes).read();

        assertThat(options.connect().sentinel().nodes()).containsExactly("a:1", "b:26379", "[::1]:3");
    }

    @Test
    void variablesReplaceTheFilesWholeList(CapturedOutput output) {
        String nodes = "ARKNET_REDIS_SENTINEL_NODES";
        Options joined =
                Sources.yaml(GROUP).variables(Map.of(nodes, "\"a:1,b:2\"")).read();
        Options numbered = Sources.yaml(GROUP)
                .variables(Map.of(nodes + "_0", "a:1", nodes + "_2", "b:2"))
                .read();

        assertThat(joined.connect().sentinel().nodes()).containsExactly("a:1", "b:2");
        assertThat(numbered.connect().sentinel().nodes()).containsExactly("a:1", "b:2");
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {master: main}                                  | nodes                | at least one sentinel
            {password: s3cret}                              | nodes                | at least one sentinel
            {nodes: a}                                      | master               | must be set
            {nodes: "", master: ""}                         | nodes                | is empty
            {master: m, nodes: "redis://:s3cret@a"}         | nodes                | not host or host:port
            {master: m, nodes: a:1 b:2}                     | nodes                | not host or host:port
            {master: m, nodes: [a: 26379]}                  | nodes                | no space after the
            {master: m, nodes: [a, "${SECOND}"]}            | nodes                | placeholder ${SECOND}
            {master: m, nodes: a, password: [s3cret]}       | password             | takes one value
            {master: m, nodes: a, tls: no, tls_server_name: n} | tls               | is false, but
            {master: m, nodes: a, tls_certificate_authority: ""} | tls_certificate_authority | would leave TLS off
            """)
    void aBadValueIsRefusedByName(String group, String option, String reason) {
        assertThat(Sources.yaml("sentinel: " + group).refusal())
                .startsWith("arknet.redis.sentinel." + option + " ")
                .contains(reason)
                .doesNotContain("s3cret");
    }

    @ParameterizedTest
    @CsvSource({"host, localhost", "port, 6379", "url, redis://:s3cret@cache"})
    void aFixedAddressBesideSentinelsIsRefused(String option, String value) {
        assertThat(Sources.yaml(GROUP + option + ": " + value).refusal())
                .startsWith("arknet.redis." + option + " (")
                .contains("is set together with arknet.redis.sentinel.nodes (")
                .doesNotContain("s3cret");
    }

    @Test
    void oneFileCanServeWithAndWithoutSentinels() {
        String file = "host: ${HOST:}\nsentinel.nodes: ${NODES:}\nsentinel.master: ${MASTER:}";

        Options direct = Sources.yaml(file).variables(Map.of("HOST", "cache")).read();
        Options found = Sources.yaml(file)
                .variables(Map.of("NODES", "a", "MASTER", "main"))
                .read();

        assertThat(direct.connect().endpoint()).isEqualTo("cache:6379");
        assertThat(found.connect().endpoint()).isEqualTo("sentinel:main");
    }

    @ParameterizedTest
    @CsvSource({"client_options.tls: true, true", "client_options.tls: false, false", "sentinel.tls: false, false"})
    void aTlsFlagSaysWhatAnEmptyFileMeans(String flag, boolean tls) {
        Options options = Sources.yaml(GROUP + "sentinel.tls_certificate_authority: ''\n" + flag)
                .read();

        assertThat(options.sentinelClient().tls()).isEqualTo(tls);
    }

    @Test
    void thePrimarysLoginIsNotTheSentinels() {
        Options options =
                Sources.yaml(GROUP + "username: app\npassword: s3cret").read();

        assertThat(options.connect().password()).isEqualTo("s3cret");
        assertThat(options.firstSentinel().username()).isNull();
        assertThat(options.firstSentinel().password()).isNull();
    }
}
