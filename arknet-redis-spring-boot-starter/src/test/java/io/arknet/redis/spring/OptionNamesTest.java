package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.ResetPolicy;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.spring.Sources.Options;
import java.lang.reflect.Method;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.core.ResolvableType;
import org.springframework.util.unit.DataSize;

@ExtendWith(OutputCaptureExtension.class)
class OptionNamesTest {
    enum Style {
        SNAKE_CASE,
        KEBAB_CASE,
        CAMEL_CASE,
        VARIABLE_WITH_UNDERSCORES,
        VARIABLE_WITHOUT_UNDERSCORES;

        Sources spell(Map<String, Object> options) {
            return switch (this) {
                case SNAKE_CASE -> Sources.properties(rename(options, name -> name));
                case KEBAB_CASE -> Sources.properties(rename(options, name -> name.replace('_', '-')));
                case CAMEL_CASE -> Sources.properties(rename(options, Sources::camelCase));
                case VARIABLE_WITH_UNDERSCORES -> Sources.none().variables(rename(options, Style::variable));
                case VARIABLE_WITHOUT_UNDERSCORES ->
                    Sources.none().variables(rename(options, name -> variable(name.replace("_", ""))));
            };
        }

        private static String variable(String name) {
            return name.replace('.', '_').toUpperCase(Locale.ROOT);
        }

        private static Map<String, Object> rename(Map<String, Object> options, UnaryOperator<String> spelling) {
            Map<String, Object> renamed = new HashMap<>();
            options.forEach((name, value) -> renamed.put(spelling.apply("arknet.redis." + name), value.toString()));
            return renamed;
        }
    }

    /** A value that is not the default and that no other option has, so that crossed wires show. */
    private static Object distinctValue(String option, int unique) {
        Object standard = Options.ofTheCore().get(option);
        if (standard instanceof Boolean flag) {
            return !flag;
        } else if (standard instanceof Duration || option.endsWith("lease_warning_after")) {
            return Duration.ofMillis(unique);
        } else if (option.endsWith("max_direct_sockets")) {
            return option.startsWith("pool") ? 7 : 9;
        } else if (standard instanceof DataSize) {
            return DataSize.ofKilobytes(unique);
        } else if (standard instanceof Enum<?>) {
            return standard instanceof Protocol ? Protocol.RESP2 : ResetPolicy.WHEN_DIRTY;
        }
        return standard instanceof Integer ? (Object) unique : "text" + unique;
    }

    /** All the options that can be set together on one server. */
    static Map<String, Object> distinctValues() {
        Map<String, Object> given = new LinkedHashMap<>();
        for (String option : OptionNames.ALL) {
            if (!option.matches(
                    "url|ssl.bundle|pool_options.certificate_authority|sentinel.*|cluster.*|read_from|servers|availability_zone|socket|address_map")) {
                given.put(option, distinctValue(option, 65 + given.size()));
            }
        }
        return given;
    }

    @ParameterizedTest
    @EnumSource
    void everyOptionReachesTheCoreInEverySpelling(Style style, CapturedOutput output) {
        Map<String, Object> given = distinctValues();
        given.put("pool_options.client_configuration.reconnect", true);

        Options options = style.spell(given).read();
        Options rest = style.spell(Map.of("url", "redis://cache", "pool_options.certificate_authority", "ca.pem"))
                .read();

        given.forEach(
                (option, value) -> assertThat(options.get(option)).as(option).isEqualTo(value));
        assertThat(rest.connect().host()).isEqualTo("cache");
        assertThat(rest.pooled().tlsCertificateAuthority().name()).isEqualTo("ca.pem");
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @EnumSource
    void everySentinelOptionReachesTheCoreInEverySpelling(Style style, CapturedOutput output) {
        Map<String, Object> given = new LinkedHashMap<>();
        OptionNames.ALL.stream()
                .filter(option -> option.startsWith("sentinel."))
                .forEach(option -> given.put(option, distinctValue(option, given.size())));
        given.put("sentinel.tls", true);
        given.put("sentinel.nodes", "one:1");

        Options options = style.spell(given).read();

        given.put("sentinel.nodes", List.of("one:1"));
        given.forEach(
                (option, value) -> assertThat(options.get(option)).as(option).isEqualTo(value));
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @EnumSource
    void everyClusterOptionReachesTheCoreInEverySpelling(Style style, CapturedOutput output) {
        ConnectOptions connect = style.spell(Map.of(
                        "cluster.nodes", "a:1, b", "cluster.refresh_interval", "3 s", "read_from", "replica-preferred"))
                .read()
                .connect();

        assertThat(connect.cluster().nodes()).containsExactly("a:1", "b:6379");
        assertThat(connect.cluster().refreshInterval()).hasSeconds(3);
        assertThat(connect.readFrom()).isEqualTo(ReadFrom.REPLICA_PREFERRED);
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @EnumSource
    void aListOfServersReachesTheCoreInEverySpelling(Style style, CapturedOutput output) {
        ConnectOptions connect = style.spell(
                        Map.of("servers", "a:1, b", "read_from", "replica", "availability_zone", "eu-west-1a"))
                .read()
                .connect();

        assertThat(connect.servers()).containsExactly("a:1", "b:6379");
        assertThat(connect.availabilityZone()).isEqualTo("eu-west-1a");
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @EnumSource
    void aSocketAndAnAddressMapReachTheCoreInEverySpelling(Style style, CapturedOutput output) {
        Map<String, Object> mapped = Map.of("cluster.nodes", "a", "address_map", "10.0.0.5:6379=localhost:7001, B = c");

        assertThat(style.spell(mapped).read().connect().addressMap())
                .isEqualTo(Map.of("10.0.0.5:6379", "localhost:7001", "b", "c"));
        assertThat(style.spell(Map.of("socket", "/run/redis.sock"))
                        .read()
                        .connect()
                        .endpoint())
                .isEqualTo("unix:/run/redis.sock");
        assertThat(style.spell(Map.of("url", "unix://:pw@/run/redis.sock?db=2"))
                        .read()
                        .connect())
                .extracting(ConnectOptions::endpoint, ConnectOptions::password, ConnectOptions::database)
                .containsExactly("unix:/run/redis.sock", "pw", 2);
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @EnumSource
    void aNestedOptionIsFoundWhenNothingElseIsSet(Style style) {
        distinctValues().forEach((option, value) -> {
            if (option.contains(".") && !option.endsWith("_file")) {
                assertThat(style.spell(Map.of(option, value)).read().get(option))
                        .as(option)
                        .isEqualTo(value);
            }
        });
    }

    @Test
    void aGroupThatIsEmptyInOneSourceDoesNotHideItsOptionsInAnother() {
        Options options = Sources.yaml("client_options:\nssl:")
                .variables(Map.of(
                        "ARKNET_REDIS_CLIENT_OPTIONS_TLS",
                        "true",
                        "ARKNET_REDIS_CLIENT_OPTIONS",
                        "${OTHER}",
                        "ARKNET_REDIS_PORT",
                        "tcp://192.0.2.1:6379"))
                .read();

        assertThat(options.client().tls()).isTrue();
        assertThat(options.connect().port()).isEqualTo(6379);
    }

    @Test
    void everyOptionOfTheCoresBuildersIsAProperty() {
        Set<String> core = new HashSet<>(settersOf("", ConnectOptions.Builder.class));
        // A supplier cannot be written in a file, and TLS is asked for by rediss:// or client_options.tls.
        core.removeAll(Set.of("credentials", "tls", "sentinel", "cluster"));
        core.addAll(settersOf("cluster.", ClusterOptions.Builder.class));
        core.addAll(settersOf("sentinel.", SentinelOptions.Builder.class));
        core.addAll(settersOf("clientOptions.", ClientOptions.Builder.class));
        core.addAll(settersOf("poolOptions.", PoolOptions.Builder.class));
        // Nor can an executor, which a customizer sets, or what comes from an SSL bundle.
        core.removeIf(
                option -> option.matches(".*\\.(completionExecutor|tls(Trust.*|KeyManagers|Protocols|CipherSuites))"));
        core.addAll(Set.of("enabled", "url", "ssl.bundle", "failFast", "shutdownTimeout"));
        core.addAll(Set.of("cache.local.enabled", "cache.local.maxBytes", "cache.local.maxAge"));

        assertThat(OptionNames.ALL).map(Sources::camelCase).containsExactlyInAnyOrderElementsOf(core);
    }

    /** A setter that takes a consumer of another builder stands for that builder's options. */
    private static Set<String> settersOf(String path, Class<?> builder) {
        Set<String> options = new HashSet<>();
        Set<String> groups = new HashSet<>();
        for (Method method : builder.getMethods()) {
            if (method.getReturnType() != builder) {
                continue;
            }
            String name = path + method.getName();
            options.add(name);
            if (List.of(method.getParameterTypes()).contains(Consumer.class)) {
                groups.add(name);
                options.addAll(settersOf(
                        name + ".", ResolvableType.forMethodParameter(method, 0).resolveGeneric(0)));
            }
        }
        options.removeAll(groups);
        return options;
    }

    @Test
    void thePoolInheritsWhatItDoesNotOverride() {
        Options options = Sources.yaml("""
                client_options:
                  command_timeout: 1s
                  drain_timeout: 2s
                  response_limits: {max_depth: 3, max_values: 4}
                pool_options:
                  client_configuration:
                    command_timeout: 9s
                    response_limits: {max_values: 8}
                """).read();

        assertThat(options.client().commandTimeout()).hasSeconds(1);
        assertThat(options.pooled().commandTimeout()).hasSeconds(9);
        assertThat(options.pooled().drainTimeout()).hasSeconds(2);
        assertThat(options.pooled().responseLimits().maxDepth()).isEqualTo(3);
        assertThat(options.pooled().responseLimits().maxValues()).isEqualTo(8);
    }

    @ParameterizedTest
    @CsvSource({
        "hots, host",
        "pasword, password",
        "uri, url",
        "db, database",
        "ssl.enabled, client_options.tls",
        "tls, client_options.tls",
        "timeout, client_options.command_timeout",
        "command_timeout, client_options.command_timeout",
        "client_options.comand_timeout, client_options.command_timeout",
        "client_option.commandTimeout, client_options.command_timeout",
        "client_options.max_depth, client_options.response_limits.max_depth",
        "client_options.password, password",
        "sentinel.node, sentinel.nodes",
        "cluster.node, cluster.nodes",
        "cluster.read_from, read_from",
        "sentinel.master-name, sentinel.master",
        "sentinels.password, sentinel.password",
        "pool.max-connections, pool_options.max_connections",
        "pool_options.command_timeout, pool_options.client_configuration.command_timeout",
        "pool_options.client_options.drain_timeout, pool_options.client_configuration.drain_timeout",
    })
    void anUnknownKeyIsNamedWithASuggestion(String key, String meant) {
        assertThat(Sources.yaml(key + ": 1").refusal())
                .startsWith("arknet.redis." + key + " (")
                .contains("application.yml", "3:")
                .endsWith("is not an option. Did you mean arknet.redis." + meant + "?");
    }

    @Test
    void allUnknownKeysAreReportedAtOnceEvenIfEmpty() {
        assertThat(Sources.yaml("colour:\nflavour: mint").refusal())
                .contains("arknet.redis.colour", "arknet.redis.flavour")
                .doesNotContain("Did you mean");
    }

    @Test
    void twoSpellingsOfOneOptionInOneFileAreRefused() {
        assertThat(Sources.yaml("fail_fast: true\nfail-fast: false").refusal())
                .contains("arknet.redis.fail-fast", "is also set as arknet.redis.fail_fast");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "client_options:", "client_options: {}", "pool_options:\n  client_configuration:"})
    void aGroupWithNothingInItIsHarmless(String yaml) {
        assertThat(Sources.yaml(yaml).read().pooled().commandTimeout()).hasSeconds(5);
    }

    @Test
    void otherSoftwaresVariablesAreLeftAlone(CapturedOutput output) {
        Options options = Sources.yaml("port: 7000")
                .variables(Map.of(
                        "ARKNET_REDIS",
                        "anything",
                        "ARKNET_REDIS_CLUSTER",
                        "anything",
                        "ARKNET_REDIS_SERVER",
                        "/usr/bin/redis-server",
                        "ARKNET_REDIS_SERVICE_HOST",
                        "192.0.2.1",
                        "ARKNET_REDIS_SERVICE_PORT",
                        "6379",
                        "ARKNET_REDIS_PORT",
                        "tcp://192.0.2.1:6379",
                        "ARKNET_REDIS_PORT_6379_TCP_ADDR",
                        "192.0.2.1"))
                .read();

        assertThat(options.connect().endpoint()).isEqualTo("localhost:7000");
        assertThat(output).doesNotContain("WARN");
    }

    @ParameterizedTest
    @CsvSource({
        "ARKNET_REDIS_PASWORD, Did you mean ARKNET_REDIS_PASSWORD?",
        "ARKNET_REDIS_TLS, Did you mean ARKNET_REDIS_CLIENT_OPTIONS_TLS?",
        "ARKNET_REDIS_POOLOPTIONS_MAX_WAITERS, Did you mean ARKNET_REDIS_POOL_OPTIONS_MAX_WAITERS?",
        "ARKNET_REDIS_CLIENT_OPTIONS_CA_FILE_FOR_TLS, ''",
    })
    void aVariableThatLooksMeantForUsGetsAWarning(String variable, String advice, CapturedOutput output) {
        Sources.none().variables(Map.of(variable, "s3cret")).read();

        assertThat(output)
                .contains((variable + " is not an option and has no effect. " + advice).strip())
                .doesNotContain("s3cret");
    }
}
