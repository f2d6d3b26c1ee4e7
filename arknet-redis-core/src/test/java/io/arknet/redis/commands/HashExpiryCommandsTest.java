package io.arknet.redis.commands;

import static io.arknet.redis.result.ExpiryChange.CHANGED;
import static io.arknet.redis.result.ExpiryChange.DELETED;
import static io.arknet.redis.result.ExpiryChange.MISSING;
import static io.arknet.redis.result.ExpiryChange.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class HashExpiryCommandsTest extends TypedCommandTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final long SECOND = 4_102_444_800L;
    private static final Instant TIME = Instant.ofEpochSecond(SECOND).plusMillis(123);

    @BeforeEach
    void fillHash() {
        redis.hset("h", Map.of("a", "1", "b", "2", NON_ASCII, "3"));
    }

    @Test
    void hexpireSaysWhatBecameOfEachField() {
        assertThat(redis.hexpire("h", 3600, "a", "x")).containsExactly(CHANGED, MISSING);
        assertThat(redis.hexpire("h", HOUR, NON_ASCII)).containsExactly(CHANGED);
        assertThat(redis.hexpire("h", Duration.ZERO, List.of("b"))).containsExactly(DELETED);
        assertThat(redis.hexpire("none", 1, List.of("a"))).containsExactly(MISSING);

        assertExpiresInAnHour("a");
        assertExpiresInAnHour(NON_ASCII);
        assertThat(redis.hkeys("h")).containsExactlyInAnyOrder("a", NON_ASCII);
    }

    @Test
    void aConditionLeavesOtherFieldsAlone() {
        redis.hexpire("h", 600, "a");

        assertThat(redis.hexpire("h", HOUR, ExpireCondition.XX, "a", "b")).containsExactly(CHANGED, UNCHANGED);
        assertThat(redis.hexpire("h", 3600, ExpireCondition.NX, List.of("a", "b")))
                .containsExactly(UNCHANGED, CHANGED);
        assertThat(redis.hexpire("h", Duration.ofMinutes(1), ExpireCondition.GT, List.of("a")))
                .containsExactly(UNCHANGED);
        assertThat(redis.hexpireat("h", TIME, ExpireCondition.LT, "a", NON_ASCII))
                .containsExactly(UNCHANGED, CHANGED);
        assertThat(redis.hexpireat("h", TIME, ExpireCondition.GT, List.of("a"))).containsExactly(CHANGED);
        assertThat(redis.hexpireat("h", SECOND, ExpireCondition.NX, List.of("a")))
                .containsExactly(UNCHANGED);
        assertExpiresInAnHour("b");
    }

    @Test
    void fieldsTakeOnlyOneCondition() {
        assertThatIllegalArgumentException().isThrownBy(() -> redis.hexpire("h", HOUR, ExpireCondition.XX_LT, "a"));
    }

    @Test
    void hexpireatSetsATimeThatCanBeReadBack() {
        assertThat(redis.hexpireat("h", TIME, "a")).containsExactly(CHANGED);
        assertThat(redis.hexpireat("h", SECOND, "b")).containsExactly(CHANGED);

        assertThat(redis.hpexpiretime("h", "a", NON_ASCII, "x"))
                .containsExactly(new ExpiryTime(true, TIME), ExpiryTime.PERSISTENT, ExpiryTime.MISSING);
        assertThat(redis.hexpiretime("h", "b")).containsExactly(new ExpiryTime(true, Instant.ofEpochSecond(SECOND)));
        assertThat(redis.hexpireat("h", Instant.EPOCH, List.of("a"))).containsExactly(DELETED);
    }

    @Test
    void hpersistRemovesAnExpiry() {
        redis.hexpire("h", HOUR, "a");

        assertThat(redis.hpersist("h", "a", "b", "x")).containsExactly(CHANGED, UNCHANGED, MISSING);
        assertThat(redis.httl("h", "a", "x")).containsExactly(TimeToLive.PERSISTENT, TimeToLive.MISSING);
    }

    @Test
    void hgetexReadsAndChangesTheExpiry() {
        assertThat(redis.hgetex("h", HOUR, "a", "x", NON_ASCII)).containsExactly("1", null, "3");
        assertExpiresInAnHour("a");
        assertThat(redis.hgetex("h", HOUR, List.of("b"))).containsExactly("2");
        assertThat(redis.hgetex("h", List.of("b"))).containsExactly("2");
        assertExpiresInAnHour("b");

        assertThat(redis.hgetex("h", TIME, "a")).containsExactly("1");
        assertThat(redis.hpexpiretime("h", "a")).containsExactly(new ExpiryTime(true, TIME));
        assertThat(redis.hgetex("h", Instant.EPOCH, List.of(NON_ASCII))).containsExactly("3");

        assertThat(redis.hgetexPersist("h", "a", NON_ASCII)).containsExactly("1", null);
        assertThat(redis.httl("h", "a")).containsExactly(TimeToLive.PERSISTENT);
        assertThat(redis.hgetexPersist("none", List.of("a", "b"))).containsExactly(null, null);
    }

    @Test
    void hgetdelReturnsWhatItDeletes() {
        assertThat(redis.hgetdel("h", "a", "x", NON_ASCII)).containsExactly("1", null, "3");
        assertThat(redis.hgetall("h")).isEqualTo(Map.of("b", "2"));
        assertThat(redis.hgetdel("none", List.of("a", "b"))).containsExactly(null, null);
    }

    @Test
    void hsetexWritesAllFieldsOrNone() {
        redis.hsetex("h", Map.of("a", "new", "c", "4"), HOUR);
        assertExpiresInAnHour("c");

        assertThat(redis.hsetex("h", Map.of("a", "no", "d", "no"), SetOptions.ifAbsent()))
                .isFalse();
        assertThat(redis.hsetex("h", Map.of("a", "no", "d", "no"), SetOptions.ifPresent()))
                .isFalse();
        assertThat(redis.hsetex("h", Map.of("c", "5"), SetOptions.ifPresent().keepTtl()))
                .isTrue();
        assertThat(redis.hsetex("h", Map.of("d", "6"), SetOptions.ifAbsent().expireAt(TIME)))
                .isTrue();

        assertThat(redis.hmget("h", "a", "c", "d")).containsExactly("new", "5", "6");
        assertExpiresInAnHour("c");
        assertThat(redis.hpexpiretime("h", "d")).containsExactly(new ExpiryTime(true, TIME));
    }

    private void assertExpiresInAnHour(String field) {
        assertThat(redis.hpttl("h", field).get(0).remaining()).isBetween(HOUR.minusMinutes(1), HOUR);
        assertThat(redis.httl("h", field).get(0).remaining()).isBetween(HOUR.minusMinutes(1), HOUR);
    }
}
