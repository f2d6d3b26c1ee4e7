package io.arknet.redis.data;

import static io.arknet.redis.data.Bounds.limit;
import static io.arknet.redis.data.Bounds.members;
import static io.arknet.redis.data.Bounds.scores;

import io.arknet.redis.Command;
import io.arknet.redis.args.Aggregation;
import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredValue;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisZSetCommands;
import org.springframework.data.redis.connection.zset.Aggregate;
import org.springframework.data.redis.connection.zset.DefaultTuple;
import org.springframework.data.redis.connection.zset.Tuple;
import org.springframework.data.redis.connection.zset.Weights;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;
import org.springframework.util.Assert;

/** Commands on sorted sets. The sets that they return keep the server's order. */
final class SortedSetGroup extends CommandGroup implements RedisZSetCommands {
    SortedSetGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean zAdd(byte[] key, double score, byte[] member, ZAddArgs options) {
        return call(() -> COMMANDS.zadd(key, adding(options), score, member), count -> count == 1);
    }

    @Override
    public @Nullable Long zAdd(byte[] key, Set<Tuple> tuples, ZAddArgs options) {
        return call(() -> COMMANDS.zadd(
                key, adding(options), each(tuples, tuple -> new ScoredValue<>(tuple.getValue(), tuple.getScore()))));
    }

    @Nullable
    Double zAddIncr(byte[] key, double increment, byte[] member, ZAddArgs options) {
        return call(() -> COMMANDS.zaddIncr(key, adding(options), increment, member));
    }

    @Override
    public @Nullable Long zRem(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.zrem(key, members));
    }

    @Override
    public @Nullable Double zIncrBy(byte[] key, double increment, byte[] member) {
        return call(() -> COMMANDS.zincrby(key, increment, member));
    }

    @Override
    public byte @Nullable [] zRandMember(byte[] key) {
        return call(() -> COMMANDS.zrandmember(key));
    }

    @Override
    public @Nullable List<byte[]> zRandMember(byte[] key, long count) {
        return call(() -> COMMANDS.zrandmember(key, count));
    }

    @Override
    public @Nullable Tuple zRandMemberWithScore(byte[] key) {
        return call(
                () -> COMMANDS.zrandmemberWithScores(key, 1), found -> found.isEmpty() ? null : tuple(found.get(0)));
    }

    @Override
    public @Nullable List<Tuple> zRandMemberWithScore(byte[] key, long count) {
        return call(() -> COMMANDS.zrandmemberWithScores(key, count), found -> each(found, SortedSetGroup::tuple));
    }

    @Override
    public @Nullable Long zRank(byte[] key, byte[] member) {
        return call(() -> COMMANDS.zrank(key, member));
    }

    @Override
    public @Nullable Long zRevRank(byte[] key, byte[] member) {
        return call(() -> COMMANDS.zrevrank(key, member));
    }

    @Override
    public @Nullable Long zCard(byte[] key) {
        return call(() -> COMMANDS.zcard(key));
    }

    @Override
    public @Nullable Double zScore(byte[] key, byte[] member) {
        return call(() -> COMMANDS.zscore(key, member));
    }

    @Override
    public @Nullable List<@Nullable Double> zMScore(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.zmscore(key, members));
    }

    @Override
    public @Nullable Tuple zPopMin(byte[] key) {
        return call(() -> COMMANDS.zpopmin(key), popped -> popped == null ? null : tuple(popped));
    }

    @Override
    public @Nullable Set<Tuple> zPopMin(byte[] key, long count) {
        return tupleSet(() -> COMMANDS.zpopmin(key, count));
    }

    @Override
    public @Nullable Tuple bZPopMin(byte[] key, long timeout, TimeUnit unit) {
        return call(() -> COMMANDS.bzpopmin(Duration.of(timeout, unit.toChronoUnit()), key), SortedSetGroup::popped);
    }

    @Override
    public @Nullable Tuple zPopMax(byte[] key) {
        return call(() -> COMMANDS.zpopmax(key), popped -> popped == null ? null : tuple(popped));
    }

    @Override
    public @Nullable Set<Tuple> zPopMax(byte[] key, long count) {
        return tupleSet(() -> COMMANDS.zpopmax(key, count));
    }

    @Override
    public @Nullable Tuple bZPopMax(byte[] key, long timeout, TimeUnit unit) {
        return call(() -> COMMANDS.bzpopmax(Duration.of(timeout, unit.toChronoUnit()), key), SortedSetGroup::popped);
    }

    @Override
    public @Nullable Set<byte[]> zRange(byte[] key, long start, long end) {
        return memberSet(() -> COMMANDS.zrange(key, start, end));
    }

    @Override
    public @Nullable Set<Tuple> zRangeWithScores(byte[] key, long start, long end) {
        return tupleSet(() -> COMMANDS.zrangeWithScores(key, start, end));
    }

    @Override
    public @Nullable Set<byte[]> zRevRange(byte[] key, long start, long end) {
        return memberSet(() -> COMMANDS.zrevrange(key, start, end));
    }

    @Override
    public @Nullable Set<Tuple> zRevRangeWithScores(byte[] key, long start, long end) {
        return tupleSet(() -> COMMANDS.zrevrangeWithScores(key, start, end));
    }

    @Override
    public @Nullable Set<byte[]> zRangeByScore(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> COMMANDS.zrangebyscore(key, scores(range), limit(limit)));
    }

    @Override
    @SuppressWarnings("deprecation") // Inherited, it would take the bounds for members.
    public @Nullable Set<byte[]> zRangeByScore(byte[] key, String min, String max) {
        return zRangeByScore(key, min, max, 0, -1);
    }

    @Override
    public @Nullable Set<byte[]> zRangeByScore(byte[] key, String min, String max, long offset, long count) {
        return memberSet(
                () -> COMMANDS.zrangebyscore(key, scores(min, max), io.arknet.redis.args.Limit.of(offset, count)));
    }

    @Override
    public @Nullable Set<Tuple> zRangeByScoreWithScores(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return tupleSet(() -> COMMANDS.zrangebyscoreWithScores(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRevRangeByScore(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> COMMANDS.zrevrangebyscore(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<Tuple> zRevRangeByScoreWithScores(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return tupleSet(() -> COMMANDS.zrevrangebyscoreWithScores(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRangeByLex(
            byte[] key,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> COMMANDS.zrangebylex(key, members(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRevRangeByLex(
            byte[] key,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> COMMANDS.zrevrangebylex(key, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreByLex(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> COMMANDS.zrangestorebylex(destination, source, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreRevByLex(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> COMMANDS.zrevrangestorebylex(destination, source, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreByScore(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> COMMANDS.zrangestorebyscore(destination, source, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreRevByScore(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> COMMANDS.zrevrangestorebyscore(destination, source, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Long zCount(byte[] key, org.springframework.data.domain.Range<? extends Number> range) {
        return call(() -> COMMANDS.zcount(key, scores(range)));
    }

    @Override
    public @Nullable Long zLexCount(byte[] key, org.springframework.data.domain.Range<byte[]> range) {
        return call(() -> COMMANDS.zlexcount(key, members(range)));
    }

    @Override
    public @Nullable Long zRemRange(byte[] key, long start, long end) {
        return call(() -> COMMANDS.zremrangebyrank(key, start, end));
    }

    @Override
    public @Nullable Long zRemRangeByLex(byte[] key, org.springframework.data.domain.Range<byte[]> range) {
        return call(() -> COMMANDS.zremrangebylex(key, members(range)));
    }

    @Override
    public @Nullable Long zRemRangeByScore(byte[] key, org.springframework.data.domain.Range<? extends Number> range) {
        return call(() -> COMMANDS.zremrangebyscore(key, scores(range)));
    }

    @Override
    public @Nullable Set<byte[]> zDiff(byte[]... keys) {
        return memberSet(() -> COMMANDS.zdiff(keys));
    }

    @Override
    public @Nullable Set<Tuple> zDiffWithScores(byte[]... keys) {
        return tupleSet(() -> COMMANDS.zdiffWithScores(keys));
    }

    @Override
    public @Nullable Long zDiffStore(byte[] destination, byte[]... keys) {
        return call(() -> COMMANDS.zdiffstore(destination, keys));
    }

    @Override
    public @Nullable Set<byte[]> zInter(byte[]... keys) {
        return memberSet(() -> COMMANDS.zinter(keys));
    }

    @Nullable
    Set<byte[]> zInter(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return memberSet(() -> COMMANDS.zinter(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Set<Tuple> zInterWithScores(byte[]... keys) {
        return tupleSet(() -> COMMANDS.zinterWithScores(keys));
    }

    @Override
    public @Nullable Set<Tuple> zInterWithScores(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return tupleSet(() -> COMMANDS.zinterWithScores(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Long zInterStore(byte[] destination, byte[]... keys) {
        return call(() -> COMMANDS.zinterstore(destination, keys));
    }

    @Override
    public @Nullable Long zInterStore(
            byte[] destination, @Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return call(() -> COMMANDS.zinterstore(destination, aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Set<byte[]> zUnion(byte[]... keys) {
        return memberSet(() -> COMMANDS.zunion(keys));
    }

    @Nullable
    Set<byte[]> zUnion(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return memberSet(() -> COMMANDS.zunion(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Set<Tuple> zUnionWithScores(byte[]... keys) {
        return tupleSet(() -> COMMANDS.zunionWithScores(keys));
    }

    @Override
    public @Nullable Set<Tuple> zUnionWithScores(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return tupleSet(() -> COMMANDS.zunionWithScores(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Long zUnionStore(byte[] destination, byte[]... keys) {
        return call(() -> COMMANDS.zunionstore(destination, keys));
    }

    @Override
    public @Nullable Long zUnionStore(
            byte[] destination, @Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return call(() -> COMMANDS.zunionstore(destination, aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Cursor<Tuple> zScan(byte[] key, @Nullable ScanOptions options) {
        return session.scan(
                new Pages<>((cursor, page) -> COMMANDS.zscan(key, cursor, page), options, SortedSetGroup::tuple));
    }

    private @Nullable Set<byte[]> memberSet(Supplier<Command<List<byte[]>>> command) {
        return call(command, LinkedHashSet::new);
    }

    private @Nullable Set<Tuple> tupleSet(Supplier<Command<List<ScoredValue<byte[]>>>> command) {
        return call(command, found -> new LinkedHashSet<>(each(found, SortedSetGroup::tuple)));
    }

    private static ZAddOptions adding(ZAddArgs flags) {
        boolean absent = flags.contains(ZAddArgs.Flag.NX);
        boolean greater = flags.contains(ZAddArgs.Flag.GT);
        boolean less = flags.contains(ZAddArgs.Flag.LT);
        Assert.isTrue(absent ? !greater && !less : !greater || !less, "NX, GT and LT exclude each other");
        ZAddOptions options = absent
                ? ZAddOptions.ifAbsent()
                : greater ? ZAddOptions.ifGreater() : less ? ZAddOptions.ifLess() : ZAddOptions.always();
        options = flags.contains(ZAddArgs.Flag.XX) ? options.withoutAdding() : options;
        return flags.contains(ZAddArgs.Flag.CH) ? options.withUpdatesCounted() : options;
    }

    private static Aggregation aggregation(@Nullable Aggregate aggregate, Weights weights, byte[][] keys) {
        Assert.isTrue(weights != null && keys != null && weights.size() == keys.length, "Give one weight for each key");
        String operator = aggregate == null ? "SUM" : aggregate.name();
        return new Aggregation(Aggregation.Operator.valueOf(operator), weights.toList());
    }

    private static Tuple tuple(ScoredValue<byte[]> member) {
        return new DefaultTuple(member.value(), member.score());
    }

    private static @Nullable Tuple popped(@Nullable KeyValue<byte[], ScoredValue<byte[]>> popped) {
        return popped == null ? null : tuple(popped.value());
    }
}
