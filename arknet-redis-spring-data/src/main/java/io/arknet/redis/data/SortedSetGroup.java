package io.arknet.redis.data;

import static io.arknet.redis.data.Bounds.limit;
import static io.arknet.redis.data.Bounds.members;
import static io.arknet.redis.data.Bounds.scores;
import static io.arknet.redis.data.CustomCommand.read;
import static io.arknet.redis.data.CustomCommand.write;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.args.Aggregation;
import io.arknet.redis.internal.definitions.SortedSetAlgebraCommands;
import io.arknet.redis.internal.definitions.SortedSetCommands;
import io.arknet.redis.internal.definitions.SortedSetRangeCommands;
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
    private static final SortedSetCommands<byte[], byte[]> SETS = new SortedSetCommands<>(BYTES);
    private static final SortedSetRangeCommands<byte[], byte[]> RANGES = new SortedSetRangeCommands<>(BYTES);
    private static final SortedSetAlgebraCommands<byte[], byte[]> ALGEBRA = new SortedSetAlgebraCommands<>(BYTES);

    SortedSetGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Boolean zAdd(byte[] key, double score, byte[] member, ZAddArgs options) {
        return call(() -> adding(key, options).arg(score).arg(member).returns(Replies::isOne));
    }

    @Override
    public @Nullable Long zAdd(byte[] key, Set<Tuple> tuples, ZAddArgs options) {
        return call(() -> {
            CustomCommand command = adding(key, options);
            tuples.forEach(tuple -> command.arg((double) tuple.getScore()).arg(tuple.getValue()));
            return command.returns(Reply::asLong);
        });
    }

    @Override
    public @Nullable Long zRem(byte[] key, byte[]... members) {
        return call(() -> SETS.zrem(key, members));
    }

    @Override
    public @Nullable Double zIncrBy(byte[] key, double increment, byte[] member) {
        return call(() -> SETS.zincrby(key, increment, member));
    }

    @Override
    public byte @Nullable [] zRandMember(byte[] key) {
        return call(() -> SETS.zrandmember(key));
    }

    @Override
    public @Nullable List<byte[]> zRandMember(byte[] key, long count) {
        return call(() -> SETS.zrandmember(key, count));
    }

    @Override
    public @Nullable Tuple zRandMemberWithScore(byte[] key) {
        return call(() -> SETS.zrandmemberWithScores(key, 1), found -> found.isEmpty() ? null : tuple(found.get(0)));
    }

    @Override
    public @Nullable List<Tuple> zRandMemberWithScore(byte[] key, long count) {
        return call(() -> SETS.zrandmemberWithScores(key, count), found -> each(found, SortedSetGroup::tuple));
    }

    @Override
    public @Nullable Long zRank(byte[] key, byte[] member) {
        return call(() -> SETS.zrank(key, member));
    }

    @Override
    public @Nullable Long zRevRank(byte[] key, byte[] member) {
        return call(() -> SETS.zrevrank(key, member));
    }

    @Override
    public @Nullable Long zCard(byte[] key) {
        return call(() -> SETS.zcard(key));
    }

    @Override
    public @Nullable Double zScore(byte[] key, byte[] member) {
        return call(() -> SETS.zscore(key, member));
    }

    @Override
    public @Nullable List<@Nullable Double> zMScore(byte[] key, byte[]... members) {
        return call(() -> SETS.zmscore(key, members));
    }

    @Override
    public @Nullable Tuple zPopMin(byte[] key) {
        return call(() -> SETS.zpopmin(key), popped -> popped == null ? null : tuple(popped));
    }

    @Override
    public @Nullable Set<Tuple> zPopMin(byte[] key, long count) {
        return tupleSet(() -> SETS.zpopmin(key, count));
    }

    @Override
    public @Nullable Tuple bZPopMin(byte[] key, long timeout, TimeUnit unit) {
        return call(() -> SETS.bzpopmin(Duration.of(timeout, unit.toChronoUnit()), key), SortedSetGroup::popped);
    }

    @Override
    public @Nullable Tuple zPopMax(byte[] key) {
        return call(() -> SETS.zpopmax(key), popped -> popped == null ? null : tuple(popped));
    }

    @Override
    public @Nullable Set<Tuple> zPopMax(byte[] key, long count) {
        return tupleSet(() -> SETS.zpopmax(key, count));
    }

    @Override
    public @Nullable Tuple bZPopMax(byte[] key, long timeout, TimeUnit unit) {
        return call(() -> SETS.bzpopmax(Duration.of(timeout, unit.toChronoUnit()), key), SortedSetGroup::popped);
    }

    @Override
    public @Nullable Set<byte[]> zRange(byte[] key, long start, long end) {
        return memberSet(() -> RANGES.zrange(key, start, end));
    }

    @Override
    public @Nullable Set<Tuple> zRangeWithScores(byte[] key, long start, long end) {
        return tupleSet(() -> RANGES.zrangeWithScores(key, start, end));
    }

    @Override
    public @Nullable Set<byte[]> zRevRange(byte[] key, long start, long end) {
        return memberSet(() -> RANGES.zrevrange(key, start, end));
    }

    @Override
    public @Nullable Set<Tuple> zRevRangeWithScores(byte[] key, long start, long end) {
        return tupleSet(() -> RANGES.zrevrangeWithScores(key, start, end));
    }

    @Override
    public @Nullable Set<byte[]> zRangeByScore(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> RANGES.zrangebyscore(key, scores(range), limit(limit)));
    }

    @Override
    @SuppressWarnings("deprecation") // Inherited, it would take the bounds for members.
    public @Nullable Set<byte[]> zRangeByScore(byte[] key, String min, String max) {
        return zRangeByScore(key, min, max, 0, -1);
    }

    @Override
    public @Nullable Set<byte[]> zRangeByScore(byte[] key, String min, String max, long offset, long count) {
        return memberSet(() -> read("ZRANGEBYSCORE")
                .key(key)
                .arg(min)
                .arg(max)
                .arg("LIMIT")
                .arg(offset)
                .arg(count)
                .returns(reply -> each(reply.asList(), Reply::asBytes)));
    }

    @Override
    public @Nullable Set<Tuple> zRangeByScoreWithScores(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return tupleSet(() -> RANGES.zrangebyscoreWithScores(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRevRangeByScore(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> RANGES.zrevrangebyscore(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<Tuple> zRevRangeByScoreWithScores(
            byte[] key,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return tupleSet(() -> RANGES.zrevrangebyscoreWithScores(key, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRangeByLex(
            byte[] key,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> RANGES.zrangebylex(key, members(range), limit(limit)));
    }

    @Override
    public @Nullable Set<byte[]> zRevRangeByLex(
            byte[] key,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return memberSet(() -> RANGES.zrevrangebylex(key, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreByLex(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> RANGES.zrangestorebylex(destination, source, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreRevByLex(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<byte[]> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> RANGES.zrevrangestorebylex(destination, source, members(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreByScore(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> RANGES.zrangestorebyscore(destination, source, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Long zRangeStoreRevByScore(
            byte[] destination,
            byte[] source,
            org.springframework.data.domain.Range<? extends Number> range,
            org.springframework.data.redis.connection.Limit limit) {
        return call(() -> RANGES.zrevrangestorebyscore(destination, source, scores(range), limit(limit)));
    }

    @Override
    public @Nullable Long zCount(byte[] key, org.springframework.data.domain.Range<? extends Number> range) {
        return call(() -> RANGES.zcount(key, scores(range)));
    }

    @Override
    public @Nullable Long zLexCount(byte[] key, org.springframework.data.domain.Range<byte[]> range) {
        return call(() -> RANGES.zlexcount(key, members(range)));
    }

    @Override
    public @Nullable Long zRemRange(byte[] key, long start, long end) {
        return call(() -> RANGES.zremrangebyrank(key, start, end));
    }

    @Override
    public @Nullable Long zRemRangeByLex(byte[] key, org.springframework.data.domain.Range<byte[]> range) {
        return call(() -> RANGES.zremrangebylex(key, members(range)));
    }

    @Override
    public @Nullable Long zRemRangeByScore(byte[] key, org.springframework.data.domain.Range<? extends Number> range) {
        return call(() -> RANGES.zremrangebyscore(key, scores(range)));
    }

    @Override
    public @Nullable Set<byte[]> zDiff(byte[]... keys) {
        return memberSet(() -> ALGEBRA.zdiff(keys));
    }

    @Override
    public @Nullable Set<Tuple> zDiffWithScores(byte[]... keys) {
        return tupleSet(() -> ALGEBRA.zdiffWithScores(keys));
    }

    @Override
    public @Nullable Long zDiffStore(byte[] destination, byte[]... keys) {
        return call(() -> ALGEBRA.zdiffstore(destination, keys));
    }

    @Override
    public @Nullable Set<byte[]> zInter(byte[]... keys) {
        return memberSet(() -> ALGEBRA.zinter(keys));
    }

    @Override
    public @Nullable Set<Tuple> zInterWithScores(byte[]... keys) {
        return tupleSet(() -> ALGEBRA.zinterWithScores(keys));
    }

    @Override
    public @Nullable Set<Tuple> zInterWithScores(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return tupleSet(() -> ALGEBRA.zinterWithScores(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Long zInterStore(byte[] destination, byte[]... keys) {
        return call(() -> ALGEBRA.zinterstore(destination, keys));
    }

    @Override
    public @Nullable Long zInterStore(
            byte[] destination, @Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return call(() -> ALGEBRA.zinterstore(destination, aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Set<byte[]> zUnion(byte[]... keys) {
        return memberSet(() -> ALGEBRA.zunion(keys));
    }

    @Override
    public @Nullable Set<Tuple> zUnionWithScores(byte[]... keys) {
        return tupleSet(() -> ALGEBRA.zunionWithScores(keys));
    }

    @Override
    public @Nullable Set<Tuple> zUnionWithScores(@Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return tupleSet(() -> ALGEBRA.zunionWithScores(aggregation, List.of(keys)));
    }

    @Override
    public @Nullable Long zUnionStore(byte[] destination, byte[]... keys) {
        return call(() -> ALGEBRA.zunionstore(destination, keys));
    }

    @Override
    public @Nullable Long zUnionStore(
            byte[] destination, @Nullable Aggregate aggregate, Weights weights, byte[]... keys) {
        Aggregation aggregation = aggregation(aggregate, weights, keys);
        return call(() -> ALGEBRA.zunionstore(destination, aggregation, List.of(keys)));
    }

    @Override
    public Cursor<Tuple> zScan(byte[] key, @Nullable ScanOptions options) {
        return PagedCursor.open(
                session,
                () -> read("ZSCAN").key(key),
                options,
                page -> Replies.pairs(page, (member, score) -> new DefaultTuple(member.asBytes(), score.asDouble())));
    }

    private @Nullable Set<byte[]> memberSet(Supplier<Command<List<byte[]>>> command) {
        return call(command, LinkedHashSet::new);
    }

    private @Nullable Set<Tuple> tupleSet(Supplier<Command<List<ScoredValue<byte[]>>>> command) {
        return call(command, found -> new LinkedHashSet<>(each(found, SortedSetGroup::tuple)));
    }

    private static CustomCommand adding(byte[] key, ZAddArgs options) {
        CustomCommand command = write("ZADD").key(key);
        for (ZAddArgs.Flag flag : ZAddArgs.Flag.values()) {
            command.flag(flag.name(), options.contains(flag));
        }
        return command;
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
