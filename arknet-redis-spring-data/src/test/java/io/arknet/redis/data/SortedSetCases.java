package io.arknet.redis.data;

import static io.arknet.redis.data.Dataset.MISSING;
import static io.arknet.redis.data.Dataset.NEW;
import static io.arknet.redis.data.Dataset.ONE_SCORE;
import static io.arknet.redis.data.Dataset.OTHER_SCORES;
import static io.arknet.redis.data.Dataset.PLACES;
import static io.arknet.redis.data.Dataset.SCORES;
import static io.arknet.redis.data.Dataset.WORDS;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.springframework.data.domain.Range;
import org.springframework.data.geo.Circle;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.Metrics;
import org.springframework.data.geo.Point;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.RedisGeoCommands.DistanceUnit;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoLocation;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoRadiusCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchCommandArgs;
import org.springframework.data.redis.connection.RedisGeoCommands.GeoSearchStoreCommandArgs;
import org.springframework.data.redis.connection.RedisZSetCommands;
import org.springframework.data.redis.connection.RedisZSetCommands.ZAddArgs;
import org.springframework.data.redis.connection.zset.Aggregate;
import org.springframework.data.redis.connection.zset.DefaultTuple;
import org.springframework.data.redis.connection.zset.Tuple;
import org.springframework.data.redis.connection.zset.Weights;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.data.redis.domain.geo.GeoReference;
import org.springframework.data.redis.domain.geo.GeoShape;

@SuppressWarnings({"deprecation", "removal"}) // Deprecated methods must work too.
final class SortedSetCases extends Cases {
    private static final Range<Double> MIDDLE = Range.leftOpen(1.0, 4.0);
    private static final Range<byte[]> LETTERS = Range.rightOpen(b("b"), b("ÿ"));
    private static final Limit SECOND = Limit.limit().offset(1).count(1);

    SortedSetCases() {
        members();
        byScore();
        byMember();
        algebra();
        places();
    }

    private void members() {
        Set<Tuple> tuples = new LinkedHashSet<>(List.of(new DefaultTuple(b("a"), 9.0), new DefaultTuple(b("z"), 0.1)));
        call().zAdd(SCORES, Double.POSITIVE_INFINITY, b("z"));
        call().zAdd(SCORES, 9, b("a"), ZAddArgs.ifNotExists());
        call().zAdd(SCORES, 9, b("a"), ZAddArgs.empty().gt().ch());
        call().zAdd(SCORES, 9, b("a"), ZAddArgs.empty().lt().ch());
        call().zAdd(SCORES, tuples);
        call().zAdd(SCORES, tuples, ZAddArgs.ifExists().ch());
        call().zRem(SCORES, b("a"), b("z"));
        call().zIncrBy(SCORES, 0.5, b("a"));
        call().zRandMember(ONE_SCORE);
        call().zRandMember(ONE_SCORE, -2);
        call().zRandMemberWithScore(ONE_SCORE);
        call().zRandMemberWithScore(ONE_SCORE, -2);
        call().zRank(SCORES, b("a"));
        call().zRevRank(SCORES, b("a"));
        call().zCard(SCORES);
        call().zScore(SCORES, b("low"));
        call().zMScore(SCORES, b("b"), b("z"));
        call().zPopMin(SCORES);
        call().zPopMin(SCORES, 2);
        call().zPopMax(SCORES);
        call().zPopMax(SCORES, 2);
        once().bZPopMin(SCORES, 1, TimeUnit.SECONDS);
        once().bZPopMax(SCORES, 500, TimeUnit.MILLISECONDS);
        once().bZPopMax(MISSING, 10, TimeUnit.MILLISECONDS);
        call().zRange(SCORES, 1, -2);
        call().zRangeWithScores(SCORES, 0, 2);
        call().zRevRange(SCORES, 1, -2);
        call().zRevRangeWithScores(SCORES, 0, 2);
        call().zRemRange(SCORES, 1, 2);
        call().zScan(SCORES, ScanOptions.scanOptions().match("[abl]*").build());
    }

    private void byScore() {
        call().zRangeByScore(SCORES, 1, 3);
        call().zRangeByScore(SCORES, 1, 3, 1, 1);
        call().zRangeByScore(SCORES, "(1", "+inf");
        call().zRangeByScore(SCORES, "-inf", "(3", 1, 5);
        call().zRangeByScore(SCORES, Range.unbounded());
        call().zRangeByScore(SCORES, Range.rightOpen(1, 3));
        call().zRangeByScore(SCORES, MIDDLE, SECOND);
        call().zRangeByScore(SCORES, MIDDLE, Limit.limit().offset(1));
        call().zRangeByScoreWithScores(SCORES, MIDDLE);
        call().zRangeByScoreWithScores(SCORES, Double.NEGATIVE_INFINITY, 3);
        call().zRangeByScoreWithScores(SCORES, 1, 3, 1, -1);
        call().zRangeByScoreWithScores(SCORES, MIDDLE, SECOND);
        call().zRevRangeByScore(SCORES, 1, 3);
        call().zRevRangeByScore(SCORES, MIDDLE);
        call().zRevRangeByScore(SCORES, 1, 3, 0, 2);
        call().zRevRangeByScore(SCORES, MIDDLE, SECOND);
        call().zRevRangeByScoreWithScores(SCORES, 1, 3);
        call().zRevRangeByScoreWithScores(SCORES, 1, 3, 0, 2);
        call().zRevRangeByScoreWithScores(SCORES, MIDDLE);
        call().zRevRangeByScoreWithScores(SCORES, MIDDLE, SECOND);
        call().zCount(SCORES, 1, 3);
        call().zCount(SCORES, MIDDLE);
        call().zRemRangeByScore(SCORES, 1, 3);
        call().zRemRangeByScore(SCORES, MIDDLE);
        call().zRangeStoreByScore(NEW, SCORES, MIDDLE);
        call().zRangeStoreByScore(NEW, SCORES, MIDDLE, SECOND);
        call().zRangeStoreRevByScore(NEW, SCORES, MIDDLE);
        call().zRangeStoreRevByScore(NEW, SCORES, MIDDLE, Limit.limit().count(1));
    }

    private void byMember() {
        call().zLexCount(WORDS, LETTERS);
        call().zRemRangeByLex(WORDS, LETTERS);
        call().zRangeByLex(WORDS);
        call().zRangeByLex(WORDS, LETTERS);
        call().zRangeByLex(
                        WORDS, RedisZSetCommands.Range.range().gt("a").lte("+").toRange());
        call().zRangeByLex(WORDS, LETTERS, SECOND);
        call().zRevRangeByLex(WORDS);
        call().zRevRangeByLex(WORDS, LETTERS);
        call().zRevRangeByLex(WORDS, LETTERS, SECOND);
        call().zRangeStoreByLex(NEW, WORDS, LETTERS);
        call().zRangeStoreByLex(NEW, WORDS, LETTERS, SECOND);
        call().zRangeStoreRevByLex(NEW, WORDS, LETTERS);
        call().zRangeStoreRevByLex(NEW, WORDS, LETTERS, SECOND);
    }

    private void algebra() {
        int[] whole = {2, 3};
        Weights weights = Weights.of(0.5, 2);
        call().zDiff(SCORES, OTHER_SCORES);
        call().zDiffWithScores(SCORES, OTHER_SCORES);
        call().zDiffStore(NEW, SCORES, OTHER_SCORES);
        call().zInter(SCORES, OTHER_SCORES);
        call().zInterWithScores(SCORES, OTHER_SCORES);
        call().zInterWithScores(Aggregate.MIN, whole, SCORES, OTHER_SCORES);
        call().zInterWithScores(Aggregate.MAX, weights, SCORES, OTHER_SCORES);
        call().zInterWithScores(Aggregate.MAX, weights, SCORES);
        call().zInterStore(NEW, SCORES, OTHER_SCORES);
        call().zInterStore(NEW, Aggregate.MAX, whole, SCORES, OTHER_SCORES);
        call().zInterStore(NEW, Aggregate.SUM, weights, SCORES, OTHER_SCORES);
        call().zUnion(SCORES, OTHER_SCORES);
        call().zUnionWithScores(SCORES, OTHER_SCORES);
        call().zUnionWithScores(Aggregate.MIN, whole, SCORES, OTHER_SCORES);
        call().zUnionWithScores(Aggregate.MAX, weights, SCORES, OTHER_SCORES);
        call().zUnionStore(NEW, SCORES, OTHER_SCORES);
        call().zUnionStore(NEW, Aggregate.MAX, whole, SCORES, OTHER_SCORES);
        call().zUnionStore(NEW, Aggregate.SUM, weights, SCORES, OTHER_SCORES);
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type.
    private void places() {
        Point enna = new Point(14.27, 37.56);
        Distance near = new Distance(100, DistanceUnit.KILOMETERS);
        GeoShape box = GeoShape.byBox(100, 60, DistanceUnit.MILES);
        call().geoAdd(PLACES, enna, b("Enna"));
        call().geoAdd(PLACES, new Point(0, 89), b("Pole"));
        call().geoAdd(PLACES, new GeoLocation<>(b("Enna"), enna));
        call().geoAdd(PLACES, Map.of(b("Enna"), enna, b("Palermo"), enna));
        call().geoAdd(PLACES, List.of(new GeoLocation<>(b("Enna"), enna)));
        call().geoDist(PLACES, b("Palermo"), b("Catania"));
        call().geoDist(PLACES, b("Palermo"), b("Catania"), DistanceUnit.FEET);
        call().geoDist(PLACES, b("Palermo"), b("Catania"), Metrics.MILES);
        call().geoHash(PLACES, b("Palermo"), b("Rome"));
        call().geoPos(PLACES, b("Palermo"), b("Rome"));
        call().geoRemove(PLACES, b("Palermo"), b("Rome"));
        call().geoRadius(PLACES, new Circle(enna, near));
        call().geoRadius(
                        PLACES,
                        new Circle(enna, 90_000),
                        GeoRadiusCommandArgs.newGeoRadiusArgs()
                                .includeDistance()
                                .sortDescending());
        call().geoRadius(
                        PLACES,
                        new Circle(enna, near),
                        GeoRadiusCommandArgs.newGeoRadiusArgs()
                                .includeCoordinates()
                                .limit(1));
        call().geoRadiusByMember(PLACES, b("Palermo"), 100_000);
        call().geoRadiusByMember(PLACES, b("Palermo"), near);
        call().geoRadiusByMember(PLACES, b("Rome"), near);
        call().geoRadiusByMember(
                        PLACES,
                        b("Palermo"),
                        near,
                        GeoRadiusCommandArgs.newGeoRadiusArgs()
                                .includeCoordinates()
                                .includeDistance()
                                .sortAscending());
        call().geoSearch(
                        PLACES,
                        GeoReference.fromCoordinate(enna),
                        box,
                        GeoSearchCommandArgs.newGeoSearchArgs().includeDistance());
        call().geoSearch(
                        PLACES,
                        GeoReference.fromMember(b("Catania")),
                        GeoShape.byRadius(new Distance(500, Metrics.KILOMETERS)),
                        GeoSearchCommandArgs.newGeoSearchArgs().limit(1, true));
        for (GeoReference<byte[]> center : List.<GeoReference<byte[]>>of(
                GeoReference.fromCoordinate(enna), GeoReference.fromMember(b("Palermo")))) {
            once().geoSearchStore(NEW, PLACES, center, box, GeoSearchStoreCommandArgs.newGeoSearchStoreArgs());
            once().geoSearchStore(
                            NEW,
                            PLACES,
                            center,
                            GeoShape.byRadius(near),
                            GeoSearchStoreCommandArgs.newGeoSearchStoreArgs()
                                    .storeDistance()
                                    .sortDescending()
                                    .limit(1));
        }
    }
}
