package io.arknet.redis.commands;

import static io.arknet.redis.args.ValueCondition.digestEqualTo;
import static io.arknet.redis.args.ValueCondition.digestNotEqualTo;
import static io.arknet.redis.args.ValueCondition.equalTo;
import static io.arknet.redis.args.ValueCondition.notEqualTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arknet.redis.args.SetOptions;
import io.arknet.redis.result.ExpiryTime;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ConditionalStringCommandsTest extends TypedCommandTest {
    private static final Instant TIME = Instant.ofEpochMilli(4_102_444_800_123L);
    private static final String DIGEST_OF_B = "575a0b1c44d8843f";

    @Test
    void setIfComparesAndSets() {
        assertThat(redis.setIf("k", "new", equalTo("old"))).isFalse();
        redis.set("k", "IFDEQ");

        assertThat(redis.setIf("k", "no", equalTo("other"))).isFalse();
        assertThat(redis.setIf(
                        "k", NON_ASCII, equalTo("IFDEQ"), SetOptions.always().expireAt(TIME)))
                .isTrue();
        assertThat(redis.setGetIf("k", "no", equalTo("other"), SetOptions.always()))
                .isEqualTo(NON_ASCII);
        assertThat(redis.setGetIf(
                        "k", "last", equalTo(NON_ASCII), SetOptions.always().keepTtl()))
                .isEqualTo(NON_ASCII);

        assertThat(redis.get("k")).isEqualTo("last");
        assertThat(redis.pexpiretime("k")).isEqualTo(new ExpiryTime(true, TIME));
    }

    @Test
    void setIfTakesInequalityAndDigests() {
        assertThat(redis.setIf("k", "b", notEqualTo("b"))).isTrue();
        assertThat(redis.setIf("k", "no", notEqualTo("b"))).isFalse();
        assertThat(redis.setIf("k", "no", digestNotEqualTo(DIGEST_OF_B))).isFalse();
        assertThat(redis.setIf("k", "c", digestEqualTo(DIGEST_OF_B))).isTrue();
        assertThat(redis.get("k")).isEqualTo("c");
    }

    @Test
    void impossibleConditionsAreRefusedUnsent() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.setIf("k", "v", equalTo("a"), SetOptions.ifAbsent()));
        assertThatIllegalArgumentException().isThrownBy(() -> digestEqualTo("abc"));
        assertThat(equalTo("secret").toString()).doesNotContain("secret");
    }

    @Test
    void digestHashesAString() {
        redis.set("k", "b");

        assertThat(redis.digest("k")).isEqualTo(DIGEST_OF_B);
        assertThat(redis.digest("none")).isNull();
    }

    @Test
    void delexDeletesOnlyWhatMeetsTheCondition() {
        binary.set(BINARY, BINARY);
        redis.set("k", "b");

        assertThat(redis.delex("k", equalTo("a"))).isFalse();
        assertThat(redis.delex("k", notEqualTo("b"))).isFalse();
        assertThat(redis.delex("k", digestNotEqualTo(DIGEST_OF_B))).isFalse();
        assertThat(redis.delex("k", digestEqualTo(DIGEST_OF_B))).isTrue();
        assertThat(binary.delex(BINARY, equalTo(BINARY))).isTrue();
        assertThat(redis.dbsize()).isZero();
    }

    @Test
    void delifeqDeletesOnlyThatValue() {
        redis.set("k", NON_ASCII);

        assertThat(redis.delifeq("k", "other")).isFalse();
        assertThat(redis.delifeq("k", NON_ASCII)).isTrue();
        assertThat(redis.get("k")).isNull();
    }

    @Test
    void msetexWritesAllKeysOrNone() {
        redis.msetex(Map.of("{k}a", "1", "{k}b", "2"), Duration.ofHours(1));
        assertThat(redis.ttl("{k}b").remaining()).isBetween(Duration.ofMinutes(59), Duration.ofHours(1));

        assertThat(redis.msetex(Map.of("{k}a", "no", "{k}c", "no"), SetOptions.ifAbsent()))
                .isFalse();
        assertThat(redis.msetex(Map.of("{k}a", "no", "{k}c", "no"), SetOptions.ifPresent()))
                .isFalse();
        assertThat(redis.msetex(Map.of("{k}a", "3"), SetOptions.ifPresent().expireAt(TIME)))
                .isTrue();

        assertThat(redis.mget("{k}a", "{k}b", "{k}c")).containsExactly("3", "2", null);
        assertThat(redis.pexpiretime("{k}a")).isEqualTo(new ExpiryTime(true, TIME));
    }
}
