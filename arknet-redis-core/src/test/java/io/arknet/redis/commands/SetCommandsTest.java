package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;

class SetCommandsTest extends TypedCommandTest {
    @Test
    void addingAndRemovingCountWhatChanged() {
        assertThat(redis.sadd("s", "a", "b", "a")).isEqualTo(2);
        assertThat(redis.sadd("s", Set.of("b", "c", "d", "e"))).isEqualTo(3);
        assertThat(redis.srem("s", "a", "x")).isEqualTo(1);
        assertThat(redis.srem("s", List.of("a", "b"))).isEqualTo(1);
        assertThat(redis.smove("s", "{s}other", "c")).isTrue();

        assertThat(redis.scard("s")).isEqualTo(2);
        assertThat(redis.smembers("s")).containsOnly("d", "e");
        assertThat(redis.sismember("{s}other", "c")).isTrue();
        assertThat(redis.smismember("s", "c", "d")).containsExactly(false, true);
        assertThat(redis.smismember("s", List.of("e", "a"))).containsExactly(true, false);
    }

    @Test
    void missingKeyIsAnEmptySet() {
        assertThat(redis.scard("s")).isZero();
        assertThat(redis.smembers("s")).isEmpty();
        assertThat(redis.sismember("s", "a")).isFalse();
        assertThat(redis.smove("s", "{s}t", "a")).isFalse();
        assertThat(redis.spop("s")).isNull();
        assertThat(redis.spop("s", 2)).isEmpty();
        assertThat(redis.srandmember("s")).isNull();
        assertThat(redis.srandmember("s", -2)).isEmpty();
        assertThat(redis.sunion("s", "{s}t")).isEmpty();
        assertThat(redis.sinter("s", "{s}t")).isEmpty();
        assertThat(redis.sdiff("s", "{s}t")).isEmpty();
        assertThat(redis.sintercard("s", "{s}t")).isZero();
    }

    @Test
    void randomMembersAreDrawnOrTaken() {
        redis.sadd("one", "a");
        redis.sadd("three", "a", "b", "c");

        assertThat(redis.srandmember("one")).isEqualTo("a");
        assertThat(redis.srandmember("one", 2)).containsExactly("a");
        assertThat(redis.srandmember("one", -2)).containsExactly("a", "a");
        assertThat(redis.spop("one")).isEqualTo("a");
        assertThat(redis.scard("one")).isZero();
        assertThat(redis.spop("three", 2))
                .hasSize(2)
                .isSubsetOf("a", "b", "c")
                .doesNotContainAnyElementsOf(redis.smembers("three"));
    }

    @Test
    void setsAreCombined() {
        redis.sadd("s", "a", "b", "c");
        redis.sadd("{s}t", "b", "c", "d");

        assertThat(redis.sunion("s", "{s}t")).containsOnly("a", "b", "c", "d");
        assertThat(redis.sunion(List.of("s", "{s}t"))).containsOnly("a", "b", "c", "d");
        assertThat(redis.sinter("s", "{s}t")).containsOnly("b", "c");
        assertThat(redis.sinter(List.of("s", "{s}t"))).containsOnly("b", "c");
        assertThat(redis.sdiff("s", "{s}t")).containsOnly("a");
        assertThat(redis.sdiff(List.of("{s}t", "s"))).containsOnly("d");
        assertThat(redis.sintercard("s", "{s}t")).isEqualTo(2);
        assertThat(redis.sintercard(List.of("s", "{s}t"), 1)).isEqualTo(1);

        assertThat(redis.sunionstore("{s}out", "s", "{s}t")).isEqualTo(4);
        assertThat(redis.sinterstore("{s}out", "s", "{s}t")).isEqualTo(2);
        assertThat(redis.sdiffstore("{s}out", "s", "{s}t")).isEqualTo(1);
        assertThat(redis.smembers("{s}out")).containsOnly("a");
    }

    @Test
    void anyBytesSurvive() {
        redis.sadd(NON_ASCII, NON_ASCII, "");
        binary.sadd(BINARY, BINARY);

        assertThat(redis.smembers(NON_ASCII)).containsOnly(NON_ASCII, "");
        assertThat(binary.smembers(BINARY)).containsExactly(BINARY);
    }
}
