package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.Codec;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.result.LcsMatches;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StringCommandsTest extends TypedCommandTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Instant LATER = Instant.parse("2100-01-01T00:00:00.123Z");

    @Test
    void getGivesWhatSetStored() {
        assertThat(redis.get(NON_ASCII)).isNull();
        redis.set(NON_ASCII, NON_ASCII);
        redis.set("", "");
        binary.set(BINARY, BINARY);

        assertThat(redis.get(NON_ASCII)).isEqualTo(NON_ASCII);
        assertThat(redis.get("")).isEmpty();
        assertThat(binary.get(BINARY)).isEqualTo(BINARY);
    }

    @Test
    void setObeysItsCondition() {
        assertThat(redis.set("k", "1", SetOptions.ifPresent())).isFalse();
        assertThat(redis.set("k", "2", SetOptions.ifAbsent())).isTrue();
        assertThat(redis.set("k", "3", SetOptions.ifAbsent().expireAfter(HOUR))).isFalse();
        assertThat(redis.setnx("k", "4")).isFalse();
        assertThat(redis.get("k")).isEqualTo("2");

        assertThat(redis.set("k", "5", SetOptions.ifPresent())).isTrue();
        assertThat(redis.setnx("other", "6")).isTrue();
        assertThat(redis.mget("k", "other")).containsExactly("5", "6");
    }

    @Test
    void setTakesATimeToLive() {
        redis.set("a", "1", HOUR);
        redis.setex("b", 3600, "2");
        redis.psetex("c", 3_600_000, "3");
        redis.set("d", "4", SetOptions.ifAbsent().keepTtl().expireAfter(HOUR));

        assertThat(redis.mget("a", "b", "c", "d")).containsExactly("1", "2", "3", "4");
        List.of("a", "b", "c", "d").forEach(this::assertAnHourLeft);
    }

    @Test
    void aTimeToLiveUnderAMillisecondIsStillValid() {
        redis.set("k", "v", Duration.ofNanos(1));

        await().untilAsserted(() -> assertThat(redis.get("k")).isNull());
    }

    @Test
    void setKeepsTheExpiryOnlyWhenAsked() {
        redis.set("k", "1", SetOptions.always().expireAt(LATER));
        redis.set("k", "2", SetOptions.always().keepTtl());
        assertThat(redis.pexpiretime("k").instant()).isEqualTo(LATER);

        redis.set("k", "3", SetOptions.always());
        assertThat(redis.ttl("k")).isEqualTo(TimeToLive.PERSISTENT);

        redis.set("k", "4", SetOptions.always().expireAt(Instant.EPOCH));
        assertThat(redis.get("k")).isNull();
    }

    @Test
    void writesCanReturnTheOldValue() {
        assertThat(redis.setGet("k", "1")).isNull();
        assertThat(redis.setGet("k", "2")).isEqualTo("1");
        assertThat(redis.setGet("k", "3", SetOptions.ifAbsent())).isEqualTo("2");
        assertThat(redis.getset("k", "4")).isEqualTo("2");
        assertThat(redis.getdel("k")).isEqualTo("4");
        assertThat(redis.getdel("k")).isNull();
        assertThat(redis.getset("k", "5")).isNull();
    }

    @Test
    void getexChangesTheExpiry() {
        assertThat(redis.getex("k", HOUR)).isNull();
        redis.set("k", "v");

        assertThat(redis.getex("k", HOUR)).isEqualTo("v");
        assertAnHourLeft("k");
        assertThat(redis.getex("k", LATER)).isEqualTo("v");
        assertThat(redis.pexpiretime("k").instant()).isEqualTo(LATER);
        assertThat(redis.getexPersist("k")).isEqualTo("v");
        assertThat(redis.ttl("k")).isEqualTo(TimeToLive.PERSISTENT);
    }

    @Test
    void mgetKeepsAPlaceForEveryKey() {
        redis.mset(Map.of("a", "1", NON_ASCII, NON_ASCII));
        binary.mset(Map.of(BINARY, BINARY));
        redis.hset("hash", "f", "v");

        assertThat(redis.mget(NON_ASCII, "missing", "hash", "a")).containsExactly(NON_ASCII, null, null, "1");
        assertThat(binary.mget(List.of(BINARY, new byte[0]))).containsExactly(BINARY, null);
    }

    @Test
    void msetnxSetsAllOrNone() {
        assertThat(redis.msetnx(Map.of("a", "1", "{a}b", "2"))).isTrue();
        assertThat(redis.msetnx(Map.of("{a}b", "3", "{a}c", "4"))).isFalse();
        assertThat(redis.mget("a", "{a}b", "{a}c")).containsExactly("1", "2", null);
    }

    @Test
    void numbersAsKeysAndValuesAreNotTakenForTimes() {
        Codec<Long> longs =
                Codec.of(n -> n.toString().getBytes(UTF_8), bytes -> Long.valueOf(new String(bytes, UTF_8)));
        RedisCommands<Long, Long> numbers = client.sync(longs, longs);

        numbers.setex(1L, 3600L, 7L);

        assertThat(numbers.mget(1L, 2L)).containsExactly(7L, null);
        assertAnHourLeft("1");
    }

    @Test
    void countersStartAtZero() {
        assertThat(redis.incr("n")).isEqualTo(1);
        assertThat(redis.incrby("n", 10)).isEqualTo(11);
        assertThat(redis.decr("n")).isEqualTo(10);
        assertThat(redis.decrby("n", 13)).isEqualTo(-3);
        assertThat(redis.incrby("max", Long.MAX_VALUE)).isEqualTo(Long.MAX_VALUE);
        assertThatThrownBy(() -> redis.incr("max")).hasMessageContaining("overflow");
    }

    @Test
    void incrbyfloatTakesAnyFiniteNumber() {
        assertThat(redis.incrbyfloat("x", 1.5)).isEqualTo(1.5);
        assertThat(redis.incrbyfloat("x", -2)).isEqualTo(-0.5);
        assertThat(redis.incrbyfloat("small", 1e-5)).isEqualTo(1e-5);
        assertThat(redis.incrbyfloat("large", 1e20)).isEqualTo(1e20);
        assertThatThrownBy(() -> redis.incrbyfloat("x", Double.POSITIVE_INFINITY))
                .hasMessageContaining("Infinity");
    }

    @Test
    void lengthsAndRangesCountBytes() {
        assertThat(redis.strlen("k")).isZero();
        assertThat(redis.getrange("k", 0, -1)).isEmpty();

        assertThat(redis.append("k", "grö")).isEqualTo(4);
        assertThat(redis.append("k", "ße")).isEqualTo(7);
        assertThat(redis.strlen("k")).isEqualTo(7);
        assertThat(redis.getrange("k", 2, -2)).isEqualTo("öß");

        assertThat(binary.setrange(BINARY, 2, BINARY)).isEqualTo(8);
        assertThat(binary.getrange(BINARY, 0, 3)).containsExactly(0, 0, 0, -1);
    }

    @Test
    void lcsFindsWhatTwoStringsShare() {
        redis.mset(Map.of("a", "ab--wxyz", "{a}b", "+ab+++wxyz"));
        var longRun = new LcsMatches.Match(4, 6, 4);
        var shortRun = new LcsMatches.Match(0, 1, 2);

        assertThat(redis.lcs("a", "{a}b")).isEqualTo("abwxyz");
        assertThat(redis.lcsLen("a", "{a}b")).isEqualTo(6);
        assertThat(redis.lcsIdx("a", "{a}b")).isEqualTo(new LcsMatches(List.of(longRun, shortRun), 6));
        assertThat(redis.lcsIdx("a", "{a}b", 3)).isEqualTo(new LcsMatches(List.of(longRun), 6));
        assertThat(redis.lcs("a", "{a}missing")).isEmpty();
        assertThat(redis.lcsIdx("a", "{a}missing")).isEqualTo(new LcsMatches(List.of(), 0));
    }

    private void assertAnHourLeft(String key) {
        assertThat(redis.pttl(key).remaining()).as(key).isBetween(Duration.ofMinutes(59), HOUR);
    }
}
