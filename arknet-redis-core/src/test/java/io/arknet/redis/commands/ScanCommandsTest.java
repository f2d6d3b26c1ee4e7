package io.arknet.redis.commands;

import static io.arknet.redis.result.ScanPage.START;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.result.ScoredValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ScanCommandsTest extends TypedCommandTest {
    private static final ScanOptions ALL = ScanOptions.all();

    @Test
    void aPatternNeedNotBeText() {
        binary.sadd(BINARY, new byte[] {-1, 1}, new byte[] {-2, 1});
        ScanOptions options = ScanOptions.matching(new byte[] {-1, '*'});

        assertThat(binary.sscanAll(BINARY, options)).containsExactly(new byte[] {-1, 1});
        assertThat(options)
                .isEqualTo(ScanOptions.matching(new byte[] {-1, '*'}))
                .isNotEqualTo(options.withCount(1));
    }

    @Test
    void scanFiltersByPatternAndType() {
        assertThat(redis.scanAll(ALL)).isEmpty();
        redis.set(NON_ASCII, "");
        redis.rpush("list", "x");
        binary.set(BINARY, BINARY);

        assertThat(redis.scanAll(ScanOptions.matching("grö*"))).containsExactly(NON_ASCII);
        assertThat(redis.scanAll(ALL.withType("list"))).containsExactly("list");
        assertThat(binary.scanAll(ALL)).hasSize(3).contains(BINARY);
    }

    @Test
    void aPrefixIsTakenLiterally() {
        List.of("*?[a]\\$1:x", "ab[a]\\$1:x", "*?a\\$1:x", "*?[a]$1:x").forEach(key -> redis.set(key, ""));

        assertThat(redis.scanAll(ScanOptions.startingWith("*?[a]\\$1"))).containsExactly("*?[a]\\$1:x");
    }

    @Test
    void countSizesAPageAndItsCursorLeadsToTheRest() {
        IntStream.range(0, 100).forEach(i -> redis.set("k" + i, ""));

        ScanPage<String> first = redis.scan(START, ALL.withCount(5));
        List<String> seen = new ArrayList<>(first.items());
        int pages = 1;
        for (ScanPage<String> page = first; !page.isLast(); pages++) {
            page = redis.scan(page.cursor(), ALL);
            seen.addAll(page.items());
        }

        assertThat(first.isLast()).isFalse();
        assertThat(pages).as("one for each primary, and the first").isEqualTo(clustered ? 4 : 2);
        assertThat(seen.stream().distinct()).hasSize(100);
    }

    @Test
    void aCursorMayUseAll64Bits() {
        assertThat(redis.scan(Long.toUnsignedString(-1), ALL).isLast()).isTrue();
    }

    @Test
    void hscanGivesFieldsWithTheirValues() {
        assertThat(redis.hscan("hash", START, ALL).items()).isEmpty();
        client.call("HSET", "hash", "a", NON_ASCII, "b", "2");

        assertThat(redis.hscan("hash", START, ALL).items())
                .containsExactly(new KeyValue<>("a", NON_ASCII), new KeyValue<>("b", "2"));
        assertThat(redis.hscan("hash", START, ScanOptions.matching("b")).items())
                .containsExactly(new KeyValue<>("b", "2"));
    }

    @Test
    void sscanGivesMembers() {
        assertThat(redis.sscan("set", START, ALL).items()).isEmpty();
        redis.sadd("set", "a", NON_ASCII);
        binary.sadd(BINARY, BINARY);

        assertThat(redis.sscan("set", START, ScanOptions.startingWith("größe")).items())
                .containsExactly(NON_ASCII);
        assertThat(binary.sscan(BINARY, START, ALL).items()).containsExactly(BINARY);
    }

    @Test
    void zscanGivesMembersWithTheirScores() {
        assertThat(redis.zscan("zset", START, ALL).items()).isEmpty();
        client.call("ZADD", "zset", "-inf", "low", "1.5", NON_ASCII, "+inf", "high");

        assertThat(redis.zscan("zset", START, ALL).items())
                .containsExactly(
                        new ScoredValue<>("low", Double.NEGATIVE_INFINITY),
                        new ScoredValue<>(NON_ASCII, 1.5),
                        new ScoredValue<>("high", Double.POSITIVE_INFINITY));
    }

    @Test
    void impossibleOptionsAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> ALL.withCount(0));
        assertThatIllegalArgumentException().isThrownBy(() -> redis.sscan("set", START, ALL.withType("set")));
    }

    @Test
    void hscanCanLeaveOutValues() {
        redis.hset("h", Map.of("a", "1", "b", "2"));

        assertThat(redis.hscanNovalues("h", ScanPage.START, ScanOptions.all()).items())
                .containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void zscanCanLeaveOutScores() {
        redis.zadd("z", Map.of("a", 1, "b", 2));

        assertThat(redis.zscanNoscores("z", ScanPage.START, ScanOptions.all()).items())
                .containsExactlyInAnyOrder("a", "b");
    }
}
