package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.Codec;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.result.KeyValue;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HashCommandsTest extends TypedCommandTest {
    private static final Map<String, String> FIELDS = Map.of("a", "1", NON_ASCII, NON_ASCII);

    @Test
    void writesSayWhichFieldsAreNew() {
        assertThat(redis.hset("h", "a", "1")).isTrue();
        assertThat(redis.hset("h", "a", "2")).isFalse();
        assertThat(redis.hset("h", Map.of("a", "3", "b", "4", "c", "5"))).isEqualTo(2);
        assertThat(redis.hsetnx("h", "a", "6")).isFalse();
        assertThat(redis.hsetnx("h", "d", "7")).isTrue();
        redis.hmset("h", Map.of("b", ""));

        assertThat(redis.hgetall("h")).isEqualTo(Map.of("a", "3", "b", "", "c", "5", "d", "7"));
    }

    @Test
    void readsGiveFieldsAndValues() {
        redis.hset("h", FIELDS);

        assertThat(redis.hget("h", NON_ASCII)).isEqualTo(NON_ASCII);
        assertThat(redis.hget("h", "missing")).isNull();
        assertThat(redis.hmget("h", NON_ASCII, "missing", "a")).containsExactly(NON_ASCII, null, "1");
        assertThat(redis.hmget("h", List.of("missing", "a"))).containsExactly(null, "1");
        assertThat(redis.hkeys("h")).containsExactlyInAnyOrder("a", NON_ASCII);
        assertThat(redis.hvals("h")).containsExactlyInAnyOrder("1", NON_ASCII);
        assertThat(redis.hlen("h")).isEqualTo(2);
        assertThat(redis.hexists("h", "a")).isTrue();
        assertThat(redis.hstrlen("h", NON_ASCII)).isEqualTo(NON_ASCII.getBytes(UTF_8).length);
    }

    @Test
    void aMissingHashIsEmpty() {
        assertThat(redis.hget("h", "a")).isNull();
        assertThat(redis.hmget("h", "a", "b")).containsExactly(null, null);
        assertThat(redis.hgetall("h")).isEmpty();
        assertThat(redis.hkeys("h")).isEmpty();
        assertThat(redis.hvals("h")).isEmpty();
        assertThat(redis.hlen("h")).isZero();
        assertThat(redis.hexists("h", "a")).isFalse();
        assertThat(redis.hstrlen("h", "a")).isZero();
        assertThat(redis.hdel("h", "a")).isZero();
        assertThat(redis.hrandfield("h")).isNull();
        assertThat(redis.hrandfield("h", -2)).isEmpty();
        assertThat(redis.hrandfieldWithValues("h", 2)).isEmpty();
    }

    @Test
    void fieldsUseTheKeyCodecAndValuesTheValueCodec() {
        RedisCommands<String, byte[]> mixed = client.sync(Codec.bytes());
        mixed.hset("h", NON_ASCII, BINARY);
        binary.hset(BINARY, BINARY, BINARY);

        assertThat(mixed.hgetall("h").get(NON_ASCII)).isEqualTo(BINARY);
        assertThat(binary.hkeys(BINARY)).containsExactly(BINARY);
        assertThat(binary.hmget(BINARY, BINARY)).containsExactly(BINARY);
    }

    @Test
    void theHashGoesWithItsLastField() {
        redis.hset("h", Map.of("a", "1", "b", "2", "c", "3"));

        assertThat(redis.hdel("h", "a", "missing")).isEqualTo(1);
        assertThat(redis.hdel("h", Set.of("b", "c"))).isEqualTo(2);
        assertThat(redis.exists("h")).isZero();
    }

    @Test
    void countersStartAtZero() {
        assertThat(redis.hincrby("h", "n", 5)).isEqualTo(5);
        assertThat(redis.hincrby("h", "n", -7)).isEqualTo(-2);
        assertThat(redis.hincrbyfloat("h", "n", 0.25)).isEqualTo(-1.75);
        assertThatThrownBy(() -> redis.hincrbyfloat("h", "n", Double.NEGATIVE_INFINITY))
                .hasMessageContaining("Infinity");
    }

    @Test
    void hrandfieldRepeatsOnlyForANegativeCount() {
        redis.hset("h", FIELDS);
        var entries = List.of(new KeyValue<>("a", "1"), new KeyValue<>(NON_ASCII, NON_ASCII));

        assertThat(redis.hrandfield("h")).isIn(FIELDS.keySet());
        assertThat(redis.hrandfield("h", 5)).containsExactlyInAnyOrderElementsOf(FIELDS.keySet());
        assertThat(redis.hrandfield("h", -5)).hasSize(5).isSubsetOf(FIELDS.keySet());
        assertThat(redis.hrandfieldWithValues("h", 5)).containsExactlyInAnyOrderElementsOf(entries);
        assertThat(redis.hrandfieldWithValues("h", -5)).hasSize(5).isSubsetOf(entries);
    }
}
