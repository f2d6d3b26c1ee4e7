package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.data.autoconfigure.Applications;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisStreamCommands.XAddOptions;
import org.springframework.data.redis.connection.RedisStringCommands;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.core.ReactiveStringRedisTemplate;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.types.Expiration;

/** The calls that Spring Data Redis 4.0 hands its driver in another form. It uses only what every line has. */
@SuppressWarnings({"deprecation", "removal"})
class OlderSignaturesTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);
    private static final Map<String, String> FIELDS = Map.of("f", "v");

    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    @BeforeEach
    void startEmpty() {
        redis.command("FLUSHALL");
    }

    @Test
    void setKeepsItsConditionAndExpiry() {
        redis.version().assume("Redis 6.2", "SET GET");
        Applications.swapped(redis).run(context -> {
            byte[] key = "k".getBytes(UTF_8);
            try (RedisConnection connection =
                    context.getBean(RedisConnectionFactory.class).getConnection()) {
                RedisStringCommands strings = connection.stringCommands();
                var absent = RedisStringCommands.SetOption.ifAbsent();
                var present = RedisStringCommands.SetOption.ifPresent();

                assertThat(strings.set(key, "0".getBytes(UTF_8), Expiration.persistent(), present))
                        .isFalse();
                assertThat(strings.set(key, "1".getBytes(UTF_8), Expiration.from(MINUTE), absent))
                        .isTrue();
                assertThat(strings.set(key, "2".getBytes(UTF_8), Expiration.persistent(), absent))
                        .isFalse();
                assertThat(strings.setGet(key, "3".getBytes(UTF_8), Expiration.keepTtl(), present))
                        .asString(UTF_8)
                        .isEqualTo("1");
            }

            assertThat(redis.command("GET", "k")).isEqualTo("3");
            assertThat((Long) redis.command("TTL", "k")).isBetween(1L, 60L);
        });
    }

    @Test
    void aReactiveSetKeepsItsConditionAndExpiry() {
        Applications.swapped(redis).run(context -> {
            var values = new ReactiveStringRedisTemplate(context.getBean(ReactiveRedisConnectionFactory.class))
                    .opsForValue();

            assertThat(values.setIfPresent("k", "0").block()).isFalse();
            assertThat(values.setIfAbsent("k", "1", MINUTE).block()).isTrue();
            assertThat(values.setIfAbsent("k", "2", MINUTE).block()).isFalse();
            assertThat((Long) redis.command("TTL", "k")).isBetween(1L, 60L);
            assertThat(values.getAndSet("k", "3").block()).isEqualTo("1");
        });
    }

    @Test
    void addingToAStreamTrimsIt() {
        redis.version().assume("Redis 6.2", "XADD NOMKSTREAM");
        Applications.swapped(redis).run(context -> {
            var streams = context.getBean(StringRedisTemplate.class).<String, String>opsForStream();

            assertThat(streams.add("s", FIELDS, XAddOptions.makeNoStream())).isNull();
            streams.add("s", FIELDS);
            streams.add("s", FIELDS);
            RecordId third = streams.add("s", FIELDS, XAddOptions.maxlen(2));
            assertThat(streams.size("s")).isEqualTo(2);

            streams.add("s", FIELDS, XAddOptions.none().minId(third));
            assertThat(streams.size("s")).isEqualTo(2);
            assertThat(streams.trim("s", 1)).isOne();
        });
    }

    @Test
    void addingToAStreamReactivelyTrimsIt() {
        Applications.swapped(redis).run(context -> {
            var streams = new ReactiveStringRedisTemplate(context.getBean(ReactiveRedisConnectionFactory.class))
                    .<String, String>opsForStream();

            streams.add("s", FIELDS).repeat(2).blockLast();
            streams.add("s", FIELDS, XAddOptions.maxlen(2)).block();

            assertThat(streams.size("s").block()).isEqualTo(2);
            assertThat(streams.trim("s", 1).block()).isOne();
        });
    }
}
