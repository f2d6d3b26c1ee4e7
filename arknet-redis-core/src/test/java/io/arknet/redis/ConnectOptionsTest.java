package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectOptionsTest {
    @Test
    void defaultsToResp3OnLocalhostWithoutLogin() {
        assertThat(ConnectOptions.defaults())
                .hasToString("ConnectOptions[endpoint=localhost:6379, username=null, password=null, clientName=null,"
                        + " database=0, protocol=RESP3, tls=false]");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' cache.internal. ' | cache.internal. | cache.internal.:6379
            app_redis           | app_redis       | app_redis:6379
            10.0.0.7            | 10.0.0.7        | 10.0.0.7:6379
            ::1                 | ::1             | [::1]:6379
            [2001:db8::7]       | 2001:db8::7     | [2001:db8::7]:6379
            ::ffff:10.0.0.7     | ::ffff:10.0.0.7 | [::ffff:10.0.0.7]:6379
            fe80::1%br-0        | fe80::1%br-0    | [fe80::1%br-0]:6379
            """)
    void takesNamesAndAddresses(String typed, String host, String endpoint) {
        assertThat(ConnectOptions.builder().host(typed).build())
                .extracting(ConnectOptions::host, ConnectOptions::endpoint)
                .containsExactly(host, endpoint);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                                  | null
            ' '                   | blank
            cache:6379            | belongs in port
            10.0.0.7:6379         | belongs in port
            [::1]:6379            | belongs in port
            redis://:s3cret@cache | belongs in url
            app:s3cret@cache      | neither
            [10.0.0.7]            | neither
            1:2:3                 | neither
            ${REDIS_HOST}         | neither
            """)
    void refusesOtherHostsWithAdvice(String host, String advice) {
        assertThatIllegalArgumentException()
                .isThrownBy(ConnectOptions.builder().host(host)::build)
                .withMessageStartingWith("host ")
                .withMessageContaining(advice)
                .withMessageNotContaining("s3cret");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
                | pw    |     | pw
            ''  | pw    |     | pw
            app |       | app | ''
            app | ''    | app | ''
                | ''    |     |
            ''  | ''    |     |
                | ' p ' |     | ' p '
            """)
    void settlesWhatTheLoginSends(String username, String password, String sentUsername, String sentPassword) {
        assertThat(ConnectOptions.builder()
                        .username(username)
                        .password(password)
                        .build())
                .extracting(ConnectOptions::username, ConnectOptions::password)
                .containsExactly(sentUsername, sentPassword);
    }

    @ParameterizedTest
    @ValueSource(strings = {"my app", "app\n", "café", "app\u007f"})
    void refusesClientNamesThatTheServerWould(String name) {
        assertThatIllegalArgumentException()
                .isThrownBy(ConnectOptions.builder().clientName(name)::build)
                .withMessageStartingWith("client_name ");
    }

    @Test
    void anEmptyClientNameIsNone() {
        assertThat(ConnectOptions.builder().clientName("").build().clientName()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            0     | 0  | port must be positive, but is 0
            65536 | 0  | port must be at most 65535, but is 65536
            6379  | -1 | database must not be negative, but is -1
            """)
    void refusesNumbersOutOfRange(int port, int database, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(ConnectOptions.builder().port(port).database(database)::build)
                .withMessage(message);
    }

    @Test
    void toBuilderKeepsEveryValueAndToStringHidesThePassword() {
        ConnectOptions options = ConnectOptions.fromUrl("rediss://app:s3cret@cache:1/2?protocol=2&client_name=web");

        assertThat(options.toBuilder().build()).usingRecursiveComparison().isEqualTo(options);
        assertThat(options.toString()).contains("cache:1", "password=***").doesNotContain("s3cret");
    }
}
