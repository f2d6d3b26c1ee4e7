package io.arknet.redis.args;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;

class ImpossibleOptionsTest {
    private static final Duration SECOND = Duration.ofSeconds(1);

    @Test
    void aTimeToLiveMustBePositive() {
        assertRefused("positive", () -> SetOptions.always().expireAfter(Duration.ZERO));
        assertRefused("positive", () -> SetOptions.always().expireAfter(SECOND.negated()));
        assertRefused("positive", () -> RestoreOptions.defaults().expireAfter(Duration.ZERO));
    }

    @Test
    void thereIsOnlyOneExpiry() {
        SetOptions set = SetOptions.always();

        assertThat(set.expireAfter(SECOND).expireAt(Instant.EPOCH)).isEqualTo(set.expireAt(Instant.EPOCH));
        assertThat(set.expireAfter(SECOND).keepTtl()).isEqualTo(set.keepTtl());
    }

    @Test
    void evictionHintsMustBeUsable() {
        assertRefused(
                "not both", () -> RestoreOptions.defaults().idleTime(SECOND).frequency(1));
        assertRefused("negative", () -> RestoreOptions.defaults().idleTime(SECOND.negated()));
        assertRefused("0 to 255", () -> RestoreOptions.defaults().frequency(256));
        assertRefused("0 to 255", () -> RestoreOptions.defaults().frequency(-1));
    }

    @Test
    void aBitFieldMustFitALong() {
        assertRefused("not 0", () -> BitField.signed(0));
        assertRefused("not 65", () -> BitField.signed(65));
        assertRefused("not 64", () -> BitField.unsigned(64));
    }

    @Test
    void offsetsMustNotBeNegative() {
        assertRefused("negative", () -> BitField.signed(8).atIndex(-1));
        assertRefused("negative", () -> SortOptions.ascending().limit(-1, 1));
    }

    private static void assertRefused(String reason, Runnable making) {
        assertThatIllegalArgumentException().isThrownBy(making::run).withMessageContaining(reason);
    }
}
