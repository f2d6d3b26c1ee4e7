package io.arknet.redis.commands;

import static io.arknet.redis.args.ScoreEnd.MAX;
import static io.arknet.redis.args.ScoreEnd.MIN;
import static io.arknet.redis.args.ZAddOptions.always;
import static io.arknet.redis.args.ZAddOptions.ifAbsent;
import static io.arknet.redis.args.ZAddOptions.ifGreater;
import static io.arknet.redis.args.ZAddOptions.ifLess;
import static io.arknet.redis.args.ZAddOptions.ifPresent;
import static io.arknet.redis.commands.Blocked.BRIEFLY;
import static io.arknet.redis.commands.Blocked.FOR_EVER;
import static io.arknet.redis.commands.Blocked.woken;
import static java.lang.Double.NEGATIVE_INFINITY;
import static java.lang.Double.POSITIVE_INFINITY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredRank;
import io.arknet.redis.result.ScoredValue;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class SortedSetCommandsTest extends TypedCommandTest {
    static ScoredValue<String> scored(String member, double score) {
        return new ScoredValue<>(member, score);
    }

    @Test
    void membersHaveScoresAndRanks() {
        assertThat(redis.zadd("z", 1.5, "a")).isEqualTo(1);
        assertThat(redis.zadd("z", Map.of("a", 1, "b", 2, "c", 3))).isEqualTo(2);
        assertThat(redis.zadd("z", List.of(scored("d", 4), scored("e", 5)))).isEqualTo(2);
        assertThat(redis.zincrby("z", 0.25, "b")).isEqualTo(2.25);
        assertThat(redis.zrem("z", "e", "x")).isEqualTo(1);
        assertThat(redis.zrem("z", List.of("d", "e"))).isEqualTo(1);

        assertThat(redis.zcard("z")).isEqualTo(3);
        assertThat(redis.zscore("z", "a")).isEqualTo(1);
        assertThat(redis.zmscore("z", "b", "x")).containsExactly(2.25, null);
        assertThat(redis.zmscore("z", List.of("x", "c"))).containsExactly(null, 3.0);
        assertThat(redis.zrank("z", "a")).isZero();
        assertThat(redis.zrevrank("z", "a")).isEqualTo(2);
    }

    @Test
    void optionsDecideWhatIsWritten() {
        assertThat(scoresAfter(always())).containsExactly(9.0, 1.0, 5.0);
        assertThat(scoresAfter(ifAbsent())).containsExactly(5.0, 5.0, 5.0);
        assertThat(scoresAfter(ifPresent())).containsExactly(9.0, 1.0, null);
        assertThat(scoresAfter(ifGreater())).containsExactly(9.0, 5.0, 5.0);
        assertThat(scoresAfter(ifLess())).containsExactly(5.0, 1.0, 5.0);
        assertThat(scoresAfter(ifGreater().withoutAdding())).containsExactly(9.0, 5.0, null);
        assertThatIllegalArgumentException().isThrownBy(() -> ifAbsent().withoutAdding());
    }

    private List<Double> scoresAfter(ZAddOptions options) {
        redis.del("z");
        redis.zadd("z", Map.of("up", 5, "down", 5));
        assertThat(redis.zadd("z", options, Map.of("up", 9, "down", 1, "new", 5)))
                .isEqualTo(options.add() ? 1 : 0);
        return redis.zmscore("z", "up", "down", "new");
    }

    @Test
    void updatesAreCountedOnRequest() {
        redis.zadd("z", 1, "a");

        assertThat(redis.zadd("z", always(), 2, "a")).isZero();
        assertThat(redis.zadd("z", always().withUpdatesCounted(), 3, "a")).isEqualTo(1);
        assertThat(redis.zadd("z", ifLess().withUpdatesCounted(), List.of(scored("a", 0), scored("b", 9))))
                .isEqualTo(2);
    }

    @Test
    void conditionalIncrementIsNullWhenRefused() {
        assertThat(redis.zaddIncr("z", ifPresent(), 2, "a")).isNull();
        assertThat(redis.zaddIncr("z", ifAbsent(), 2, "a")).isEqualTo(2);
        assertThat(redis.zaddIncr("z", ifGreater(), 0.5, "a")).isEqualTo(2.5);
    }

    @Test
    void everyScoreComesBackExactly() {
        for (double score :
                new double[] {NEGATIVE_INFINITY, -1e300, 1e-7, 0.1 + 0.2, 1.7e12, Double.MAX_VALUE, POSITIVE_INFINITY
                }) {
            redis.zadd("z", score, "a");
            assertThat(redis.zscore("z", "a")).isEqualTo(score);
            assertThat(redis.zpopmin("z")).isEqualTo(scored("a", score));
        }
    }

    @Test
    void addingNothingOrNaNIsAnError() {
        assertThatThrownBy(() -> redis.zadd("z", Double.NaN, "a")).hasMessageContaining("not a valid float");
    }

    @Test
    void missingKeyIsAnEmptySet() {
        assertThat(redis.zcard("z")).isZero();
        assertThat(redis.zscore("z", "a")).isNull();
        assertThat(redis.zrank("z", "a")).isNull();
        assertThat(redis.zrevrank("z", "a")).isNull();
        assertThat(redis.zrandmember("z")).isNull();
        assertThat(redis.zrandmember("z", 2)).isEmpty();
        assertThat(redis.zrandmemberWithScores("z", 2)).isEmpty();
        assertThat(redis.zpopmin("z")).isNull();
        assertThat(redis.zpopmax("z")).isNull();
        assertThat(redis.zpopmin("z", 2)).isEmpty();
        assertThat(redis.zmpop(MIN, 1, "z")).isNull();
        assertThat(redis.bzpopmin(BRIEFLY, "z")).isNull();
        assertThat(redis.bzpopmax(BRIEFLY, "z")).isNull();
        assertThat(redis.bzmpop(BRIEFLY, MIN, 1, "z")).isNull();
    }

    @Test
    void randomMembersRepeatOnlyForANegativeCount() {
        redis.zadd("z", 7, "a");

        assertThat(redis.zrandmember("z")).isEqualTo("a");
        assertThat(redis.zrandmember("z", 2)).containsExactly("a");
        assertThat(redis.zrandmemberWithScores("z", -2)).containsExactly(scored("a", 7), scored("a", 7));
    }

    @Test
    void popsTakeFromEitherEnd() {
        redis.zadd("z", Map.of("a", 1, "b", 2, "c", 3, "d", 4, "e", 5, "f", 6, "g", 7, "h", 8));

        assertThat(redis.zpopmin("z")).isEqualTo(scored("a", 1));
        assertThat(redis.zpopmax("z")).isEqualTo(scored("h", 8));
        assertThat(redis.zpopmin("z", 1)).containsExactly(scored("b", 2));
        assertThat(redis.zpopmax("z", 2)).containsExactly(scored("g", 7), scored("f", 6));
        assertThat(redis.zmpop(MAX, 2, "{z}missing", "z"))
                .isEqualTo(new KeyValue<>("z", List.of(scored("e", 5), scored("d", 4))));
    }

    @Test
    void blockingPopsNameTheSetThatHadMembers() {
        redis.zadd("z", Map.of("a", 1, "b", 2, "c", 3, "d", 4, "e", 5));

        assertThat(redis.bzpopmin(FOR_EVER, "{z}missing", "z")).isEqualTo(new KeyValue<>("z", scored("a", 1)));
        assertThat(redis.bzpopmax(FOR_EVER, "{z}missing", "z")).isEqualTo(new KeyValue<>("z", scored("e", 5)));
        assertThat(redis.bzmpop(FOR_EVER, MIN, 2, "{z}missing", "z"))
                .isEqualTo(new KeyValue<>("z", List.of(scored("b", 2), scored("c", 3))));
    }

    @Test
    void blockingPopWaitsForAMember() throws Exception {
        assertThat(woken(
                        servers(),
                        client.async().bzpopmax(FOR_EVER, "z"),
                        () -> redis.zadd("z", POSITIVE_INFINITY, "a")))
                .isEqualTo(new KeyValue<>("z", scored("a", POSITIVE_INFINITY)));
    }

    @Test
    void anyBytesSurvive() {
        redis.zadd(NON_ASCII, 1, NON_ASCII);
        binary.zadd(BINARY, 1, BINARY);

        assertThat(redis.zpopmin(NON_ASCII)).isEqualTo(scored(NON_ASCII, 1));
        assertThat(binary.zpopmin(BINARY).value()).isEqualTo(BINARY);
    }

    @Test
    void aRankCanComeWithItsScore() {
        redis.zadd("ranked", Map.of("a", 1.5, "b", 2, "c", 3));

        assertThat(redis.zrankWithScore("ranked", "a")).isEqualTo(new ScoredRank(0, 1.5));
        assertThat(redis.zrevrankWithScore("ranked", "a")).isEqualTo(new ScoredRank(2, 1.5));
        assertThat(redis.zrankWithScore("ranked", "none")).isNull();
    }
}
