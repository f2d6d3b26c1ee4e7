package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class KeyExpiryCommandsTest extends TypedCommandTest {
    private static final Duration HOUR = Duration.ofHours(1);
    private static final Instant LATER = Instant.parse("2100-01-01T00:00:00.123Z");

    @BeforeEach
    void makeKey() {
        redis.set("k", "v");
    }

    @Test
    void expiriesInSecondsTakeAConditionToo() {
        redis.set("k", "v");

        assertThat(redis.expire("k", 100, ExpireCondition.XX)).isFalse();
        assertThat(redis.expire("k", 100, ExpireCondition.NX)).isTrue();
        assertThat(redis.expireat("k", 4_000_000_000L, ExpireCondition.LT)).isFalse();
        assertThat(redis.expireat("k", 4_000_000_000L, ExpireCondition.GT)).isTrue();
        assertThat(redis.expiretime("k").instant()).isEqualTo(Instant.ofEpochSecond(4_000_000_000L));
    }

    @Test
    void aMissingKeyDiffersFromOneThatNeverExpires() {
        assertThat(redis.ttl("missing")).isEqualTo(new TimeToLive(false, null));
        assertThat(redis.pttl("missing")).isEqualTo(TimeToLive.MISSING);
        assertThat(redis.expiretime("missing")).isEqualTo(new ExpiryTime(false, null));
        assertThat(redis.pexpiretime("missing")).isEqualTo(ExpiryTime.MISSING);
        assertThat(redis.ttl("k")).isEqualTo(new TimeToLive(true, null));
        assertThat(redis.pttl("k")).isEqualTo(TimeToLive.PERSISTENT);
        assertThat(redis.expiretime("k")).isEqualTo(new ExpiryTime(true, null));
        assertThat(redis.pexpiretime("k")).isEqualTo(ExpiryTime.PERSISTENT);
    }

    @Test
    void aMissingKeyTakesNoExpiry() {
        assertThat(redis.expire("missing", 1)).isFalse();
        assertThat(redis.expire("missing", HOUR)).isFalse();
        assertThat(redis.expireat("missing", LATER)).isFalse();
        assertThat(redis.persist("missing")).isFalse();
    }

    @Test
    void expireSetsTheTimeLeftAndPersistRemovesIt() {
        assertThat(redis.expire("k", 7200)).isTrue();
        assertThat(redis.ttl("k").remaining()).isBetween(Duration.ofMinutes(119), Duration.ofHours(2));

        assertThat(redis.expire("k", HOUR)).isTrue();
        assertThat(redis.pttl("k").remaining()).isBetween(Duration.ofMinutes(59), HOUR);

        assertThat(redis.persist("k")).isTrue();
        assertThat(redis.persist("k")).isFalse();
    }

    @Test
    void expireatKeepsMilliseconds() {
        binary.set(BINARY, BINARY);
        assertThat(binary.expireat(BINARY, LATER)).isTrue();
        assertThat(binary.pexpiretime(BINARY)).isEqualTo(new ExpiryTime(true, LATER));
        assertThat(binary.expiretime(BINARY).instant()).isEqualTo("2100-01-01T00:00:00Z");

        assertThat(redis.expireat("k", LATER.getEpochSecond())).isTrue();
        assertThat(redis.pexpiretime("k").instant()).isEqualTo("2100-01-01T00:00:00Z");
    }

    @Test
    void anExpiryThatIsDueDeletesTheKey() {
        redis.mset(Map.of("a", "1", "b", "2"));

        assertThat(redis.expire("k", Duration.ZERO)).isTrue();
        assertThat(redis.expireat("a", Instant.EPOCH)).isTrue();
        assertThat(redis.expireat("b", Instant.MIN)).isTrue();
        assertThat(redis.dbsize()).isZero();
    }

    @Test
    void aNegativeDurationIsRefusedAndDeletesNothing() {
        assertThatIllegalArgumentException().isThrownBy(() -> redis.expire("k", HOUR.negated()));
        assertThat(redis.get("k")).isEqualTo("v");
    }

    @Test
    void conditionsOnAKeyWithoutExpiry() {
        assertThat(redis.expire("k", HOUR, ExpireCondition.XX)).isFalse();
        assertThat(redis.expire("k", HOUR, ExpireCondition.GT)).isFalse();
        assertThat(redis.expire("k", HOUR, ExpireCondition.XX_LT)).isFalse();
        assertThat(redis.expire("k", HOUR, ExpireCondition.LT)).isTrue();
        redis.persist("k");
        assertThat(redis.expire("k", HOUR, ExpireCondition.NX)).isTrue();
    }

    @Test
    void conditionsOnAKeyWithExpiry() {
        redis.expireat("k", LATER);

        assertThat(redis.expireat("k", LATER.plusMillis(1), ExpireCondition.NX)).isFalse();
        assertThat(redis.expireat("k", LATER.plusMillis(1), ExpireCondition.LT)).isFalse();
        assertThat(redis.expireat("k", LATER.plusMillis(1), ExpireCondition.XX_LT))
                .isFalse();
        assertThat(redis.expireat("k", LATER.plusMillis(1), ExpireCondition.GT)).isTrue();
        assertThat(redis.expireat("k", LATER.plusMillis(2), ExpireCondition.XX)).isTrue();
        assertThat(redis.expireat("k", LATER, ExpireCondition.XX_LT)).isTrue();
        assertThat(redis.pexpiretime("k").instant()).isEqualTo(LATER);
    }
}
