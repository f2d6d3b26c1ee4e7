package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RedisUrlTest {
    @Test
    void givesTheSameOptionsAsTheBuilder() {
        assertThat(ConnectOptions.fromUrl("rediss://app:pw@cache:6380/2?protocol=resp2&client_name=web"))
                .usingRecursiveComparison()
                .isEqualTo(ConnectOptions.builder()
                        .tls(true)
                        .username("app")
                        .password("pw")
                        .host("cache")
                        .port(6380)
                        .database(2)
                        .protocol(Protocol.RESP2)
                        .clientName("web")
                        .build());
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://cache                         | cache:6379          | 0  | false
            rediss://cache                        | cache:6379          | 0  | true
            valkey://cache:1/                     | cache:1             | 0  | false
            VALKEYS://cache:65535/15              | cache:65535         | 15 | true
            Redis://app_redis_1/3/                | app_redis_1:6379    | 3  | false
            redis://10.0.0.7:7000?db=4            | 10.0.0.7:7000       | 4  | false
            redis://cache/4?database=04&          | cache:6379          | 4  | false
            redis://cache/?ssl=True               | cache:6379          | 0  | true
            redis://[::1]                         | [::1]:6379          | 0  | false
            redis://:pw@[2001:db8::7]:7000/1      | [2001:db8::7]:7000  | 1  | false
            redis://[fe80::1%25eth0]              | [fe80::1%eth0]:6379 | 0  | false
            redis-cli --tls -u redis://cache      | cache:6379          | 0  | true
            redis-cli -u "redis://cache/1" --tls  | cache:6379          | 1  | true
            valkey-cli -u rediss://cache --tls    | cache:6379          | 0  | true
            """)
    void readsTheAddress(String url, String endpoint, int database, boolean tls) {
        assertThat(ConnectOptions.fromUrl(url))
                .extracting(ConnectOptions::endpoint, ConnectOptions::database, ConnectOptions::tls)
                .containsExactly(endpoint, database, tls);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                " \tredis://:pw@cache:7000\r\n",
                "\"redis://:pw@cache:7000\"",
                " 'redis://:pw@cache:7000'\n",
                "\u00a0redis://:pw@cache:7000\u200b",
                "\ufeffredis://:pw@cache:7000",
                "redis-cli -u redis://:pw@cache:7000",
                "$ redis-cli  -u 'redis://:pw@cache:7000' ",
                "\"redis-cli -u redis://:pw@cache:7000\""
            })
    void ignoresWhatWasPastedAroundIt(String pasted) {
        assertThat(ConnectOptions.fromUrl(pasted))
                .usingRecursiveComparison()
                .isEqualTo(ConnectOptions.fromUrl("redis://:pw@cache:7000"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://:pw@cache                     |       | pw
            redis://pw@cache                      |       | pw
            redis://app:pw@cache                  | app   | pw
            redis://app:@cache                    | app   | ''
            redis://:@cache                       |       |
            redis://@cache                        |       |
            redis://a%3Ab:p%40w%C3%A4%25@cache    | a:b   | p@wä%
            redis://:a+b%2Bc%20d@cache            |       | a+b+c d
            redis://:100%sure@cache               |       | 100%sure
            redis://app:p@s/s#w?o=r:d&@cache      | app   | p@s/s#w?o=r:d&
            redis://app:12/34@cache/1             | app   | 12/34
            redis://Ab/c+d==@cache                |       | Ab/c+d==
            redis://:p?w@cache?client_name=a@b    |       | p?w
            redis://me@x.org:pw@cache             | me@x.org | pw
            redis://:two words@cache              |       | two words
            redis://cache?user=app&password=p@w=# | app   | p@w=#
            redis://app:@cache?password=pw        | app   | pw
            """)
    void readsCredentials(String url, String username, String password) {
        assertThat(ConnectOptions.fromUrl(url))
                .extracting(ConnectOptions::host, ConnectOptions::username, ConnectOptions::password)
                .containsExactly("cache", username, password);
    }

    @ParameterizedTest
    @ValueSource(strings = {"protocol=2&clientName=a@b", "PROTOCOL=RESP2&client-name=a%40b"})
    void readsParametersInOtherClientsSpellings(String query) {
        assertThat(ConnectOptions.fromUrl("redis://cache?" + query))
                .extracting(ConnectOptions::host, ConnectOptions::protocol, ConnectOptions::clientName)
                .containsExactly("cache", Protocol.RESP2, "a@b");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ' '                                        | it is blank
            cache:6379,password=s3cret                 | must start with redis://
            ${REDIS_URL}                               | must start with redis://
            https://:s3cret@cache                      | must start with redis://
            redis:/s3cret@cache                        | must start with redis://
            redis://                                   | no host
            redis:///0                                 | no host
            redis://:s3cret@                           | no host
            redis://:s3cret@:6379                      | no host
            redis://:s3cret                            | no host
            redis://app:s3cret                         | port must be a number
            redis://app:987654                         | port must be a number
            redis://cache:                             | port must be a number
            redis://cache:0                            | port must be a number
            redis://app:s3cret:6379                    | after a password
            redis://2001:db8::7                        | IPv6 address in brackets
            redis://a:1,b:2                            | one host
            redis://:s3cret@a,redis://:s3cret@b        | more than one URL
            redis://s3cret#x                           | host must be a name
            redis://[s3cret]                           | host must be a name
            redis://cache/s3cret                       | database must be a number
            redis://cache/-1                           | database must be a number
            redis://cache/9876543210                   | database must be a number
            redis://cache/1?db=2                       | database two different values
            redis://:s3cret@cache?password=other       | password two different values
            rediss://cache?ssl=false                   | tls two different values
            redis-cli --tls -u redis://cache?tls=false | tls two different values
            redis://cache?tls=s3cret                   | true or false
            redis://cache?protocol=s3cret              | resp2 or resp3
            redis://cache?client_name=s3cret%20x       | client_name must be printable
            redis://cache?s3cret=1                     | unknown parameter
            rediss://cache?ssl_cert_reqs=none          | unknown parameter
            redis://cache?password=a&s3cret            | as %26
            redis://cache:6379?pasword=a@s3cret        | as %3F
            redis://cache:6379/x?password=a@s3cret     | database must be a number
            redis://:s3cret%20%@cache                  | as %25
            redis://:s3cret%face@cache                 | as %25
            redis://cache --tls                        | rediss:// for --tls
            redis://cache?password=s3cret --tls        | rediss:// for --tls
            redis-cli -u redis://cache -a p@s3cret     | of a command line
            redis-cli -h cache -a s3cret               | of a command line
            redis-cli -u redis://:s3cret@cache PING    | a space after the host
            'redis://:s3cret\t@cache'                  | control character
            """)
    void refusesWithTheCauseAndWithoutTheSecret(String url, String cause) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConnectOptions.fromUrl(url))
                .withMessageStartingWith("url cannot be read: ")
                .withMessageContaining(cause)
                .withMessageNotContainingAny("s3c", "987")
                .withNoCause();
    }

    @Test
    void refusesAnAbsurdLength() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ConnectOptions.fromUrl("redis://" + "?".repeat(20_000)))
                .withMessageContaining("longer than");
    }

    @Test
    void anyPasswordSurvivesEscapedAndIsNeverMisreadUnescaped() {
        String alphabet = "Zq7@/#?=:&+[]'\"\\$ -ä";
        Random random = new Random(1);
        int readUnescaped = 0;
        for (int i = 0; i < 5000; i++) {
            String password = random.ints(1 + random.nextInt(12), 0, alphabet.length())
                    .mapToObj(at -> alphabet.substring(at, at + 1))
                    .reduce("", String::concat);
            assertRead(URLEncoder.encode(password, StandardCharsets.UTF_8).replace("+", "%20"), password);
            try {
                assertRead(password, password);
                readUnescaped++;
            } catch (IllegalArgumentException ambiguous) {
                assertThat(ambiguous).hasMessageNotContainingAny("Z", "7");
            }
        }
        assertThat(readUnescaped).isGreaterThan(4900);
    }

    private static void assertRead(String typed, String password) {
        ConnectOptions options = ConnectOptions.fromUrl("redis://app:" + typed + "@cache:7000/1");
        assertThat(options.password()).isEqualTo(password);
        assertThat(options.endpoint()).isEqualTo("cache:7000");
    }

    @Test
    void aUrlSaysWhichOptionsItGivesEvenAtTheirDefaults() {
        List<String> all = List.of("host", "port", "database", "protocol", "password");

        assertThat(all).allMatch(RedisUrl.parse("redis://:pw@cache:6379/0?protocol=3")::gives);
        assertThat(all)
                .filteredOn(RedisUrl.parse("redis://:a/0?b@cache")::gives)
                .containsExactly("host", "password");
    }
}
