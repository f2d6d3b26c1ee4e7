package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class HyperLogLogCommandsTest extends TypedCommandTest {
    @Test
    void pfaddSaysWhetherAnythingChanged() {
        assertThat(redis.pfadd("k", List.of())).isTrue();
        assertThat(redis.pfadd("k", List.of())).isFalse();
        assertThat(redis.pfadd("k", "a", NON_ASCII)).isTrue();
        assertThat(redis.pfadd("k", Set.of(NON_ASCII))).isFalse();
        assertThat(binary.pfadd(BINARY, BINARY)).isTrue();

        assertThat(redis.pfcount("k")).isEqualTo(2);
        assertThat(binary.pfcount(BINARY)).isEqualTo(1);
    }

    @Test
    void pfcountAndPfmergeTakeTheUnion() {
        redis.pfadd("x", "a", "b");
        redis.pfadd("y", "b", "c");
        redis.pfadd("z", "d");

        assertThat(redis.pfcount("missing")).isZero();
        assertThat(redis.pfcount(List.of("x", "y", "missing"))).isEqualTo(3);

        redis.pfmerge("all", "x", "y");
        assertThat(redis.pfcount("all")).isEqualTo(3);
        redis.pfmerge("all", List.of("z", "missing"));
        assertThat(redis.pfcount("all")).isEqualTo(4);
    }
}
