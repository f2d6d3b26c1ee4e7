package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;
import org.springframework.data.redis.connection.ReactiveClusterZSetCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyScanCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.connection.RedisZSetCommands.ZAddArgs;
import org.springframework.data.redis.connection.zset.DefaultTuple;
import org.springframework.data.redis.connection.zset.Tuple;
import org.springframework.data.redis.connection.zset.Weights;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive commands on sorted sets. */
final class ReactiveSortedSetGroup extends ReactiveGroup<SortedSetGroup> implements ReactiveClusterZSetCommands {
    ReactiveSortedSetGroup(ReactiveSession session) {
        super(session, SortedSetGroup::new);
    }

    @Override
    public Flux<NumericResponse<ZAddCommand, Number>> zAdd(Publisher<ZAddCommand> commands) {
        return numbers(commands, (sets, command) -> {
            List<Tuple> tuples = command.getTuples();
            Assert.notEmpty(tuples, "ZADD needs a member");
            if (!command.isIncr()) {
                return sets.zAdd(key(command), new LinkedHashSet<>(tuples), flags(command));
            }
            Assert.isTrue(tuples.size() == 1, "ZADD INCR takes one member");
            return sets.zAddIncr(
                    key(command), tuples.get(0).getScore(), tuples.get(0).getValue(), flags(command));
        });
    }

    @Override
    public Flux<NumericResponse<ZRemCommand, Long>> zRem(Publisher<ZRemCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zRem(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<NumericResponse<ZIncrByCommand, Double>> zIncrBy(Publisher<ZIncrByCommand> commands) {
        return numbers(
                commands,
                (sets, command) -> sets.zIncrBy(
                        key(command), given(command.getIncrement()).doubleValue(), bytes(command.getValue())));
    }

    @Override
    public Flux<CommandResponse<ZRandMemberCommand, Flux<ByteBuffer>>> zRandMember(
            Publisher<ZRandMemberCommand> commands) {
        return fluxes(
                commands, (sets, command) -> sets.zRandMember(key(command), command.getCount()), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<ZRandMemberCommand, Flux<Tuple>>> zRandMemberWithScore(
            Publisher<ZRandMemberCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> sets.zRandMemberWithScore(key(command), command.getCount()),
                tuple -> tuple);
    }

    @Override
    public Flux<NumericResponse<ZRankCommand, Long>> zRank(Publisher<ZRankCommand> commands) {
        return numbers(
                commands,
                (sets, command) -> command.getDirection().isAscending()
                        ? sets.zRank(key(command), bytes(command.getValue()))
                        : sets.zRevRank(key(command), bytes(command.getValue())));
    }

    @Override
    public Flux<CommandResponse<ZRangeCommand, Flux<Tuple>>> zRange(Publisher<ZRangeCommand> commands) {
        return deferred(commands, command -> {
            byte[] key = key(command);
            long first = first(command.getRange());
            long last = last(command.getRange());
            boolean ascending = command.getDirection().isAscending();
            return command.isWithScores()
                    ? flux(sets -> ascending
                            ? sets.zRangeWithScores(key, first, last)
                            : sets.zRevRangeWithScores(key, first, last))
                    : unscored(sets -> ascending ? sets.zRange(key, first, last) : sets.zRevRange(key, first, last));
        });
    }

    @Override
    public Flux<CommandResponse<ZRangeByScoreCommand, Flux<Tuple>>> zRangeByScore(
            Publisher<ZRangeByScoreCommand> commands) {
        return deferred(commands, command -> {
            byte[] key = key(command);
            Range<Double> range = command.getRange();
            Limit limit = command.getLimit().orElse(Limit.unlimited());
            boolean ascending = command.getDirection().isAscending();
            return command.isWithScores()
                    ? flux(sets -> ascending
                            ? sets.zRangeByScoreWithScores(key, range, limit)
                            : sets.zRevRangeByScoreWithScores(key, range, limit))
                    : unscored(sets -> ascending
                            ? sets.zRangeByScore(key, range, limit)
                            : sets.zRevRangeByScore(key, range, limit));
        });
    }

    @Override
    public Flux<CommandResponse<ZRangeByLexCommand, Flux<ByteBuffer>>> zRangeByLex(
            Publisher<ZRangeByLexCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> command.getDirection().isAscending()
                        ? sets.zRangeByLex(key(command), members(command.getRange()), command.getLimit())
                        : sets.zRevRangeByLex(key(command), members(command.getRange()), command.getLimit()),
                ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<ZRangeStoreCommand, Mono<Long>>> zRangeStore(Publisher<ZRangeStoreCommand> commands) {
        return deferred(
                commands,
                command -> mono(sets -> {
                    byte[] destination = bytes(command.getDestKey());
                    boolean ascending = command.getDirection().isAscending();
                    if (command.getRangeMode() == ZRangeStoreCommand.RangeMode.ByLex) {
                        Range<byte[]> members = members(command.getRange());
                        return ascending
                                ? sets.zRangeStoreByLex(destination, key(command), members, command.getLimit())
                                : sets.zRangeStoreRevByLex(destination, key(command), members, command.getLimit());
                    }
                    Range<Number> scores = command.getRange().map(Number.class::cast);
                    return ascending
                            ? sets.zRangeStoreByScore(destination, key(command), scores, command.getLimit())
                            : sets.zRangeStoreRevByScore(destination, key(command), scores, command.getLimit());
                }));
    }

    @Override
    public Flux<CommandResponse<KeyCommand, Flux<Tuple>>> zScan(Publisher<KeyScanCommand> commands) {
        return scans(commands, (sets, command) -> sets.zScan(key(command), command.getOptions()), tuple -> tuple);
    }

    @Override
    public Flux<NumericResponse<ZCountCommand, Long>> zCount(Publisher<ZCountCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zCount(key(command), command.getRange()));
    }

    @Override
    public Flux<NumericResponse<ZLexCountCommand, Long>> zLexCount(Publisher<ZLexCountCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zLexCount(key(command), members(command.getRange())));
    }

    @Override
    public Flux<CommandResponse<ZPopCommand, Flux<Tuple>>> zPop(Publisher<ZPopCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> {
                    long count = command.getCount();
                    return command.getDirection() == PopDirection.MIN
                            ? sets.zPopMin(key(command), count)
                            : sets.zPopMax(key(command), count);
                },
                tuple -> tuple);
    }

    @Override
    public Flux<CommandResponse<BZPopCommand, Flux<Tuple>>> bZPop(Publisher<BZPopCommand> commands) {
        return deferred(
                commands,
                command -> mono(sets -> command.getDirection() == PopDirection.MIN
                                ? sets.bZPopMin(key(command), given(command.getTimeout()), given(command.getTimeUnit()))
                                : sets.bZPopMax(
                                        key(command), given(command.getTimeout()), given(command.getTimeUnit())))
                        .flux());
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> zCard(Publisher<KeyCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zCard(key(command)));
    }

    @Override
    public Flux<NumericResponse<ZScoreCommand, Double>> zScore(Publisher<ZScoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zScore(key(command), bytes(command.getValue())));
    }

    @Override
    public Flux<MultiValueResponse<ZMScoreCommand, Double>> zMScore(Publisher<ZMScoreCommand> commands) {
        return lists(commands, (sets, command) -> sets.zMScore(key(command), arrays(command.getValues())));
    }

    @Override
    public Flux<NumericResponse<ZRemRangeByRankCommand, Long>> zRemRangeByRank(
            Publisher<ZRemRangeByRankCommand> commands) {
        return numbers(
                commands,
                (sets, command) -> sets.zRemRange(key(command), first(command.getRange()), last(command.getRange())));
    }

    @Override
    public Flux<NumericResponse<ZRemRangeByScoreCommand, Long>> zRemRangeByScore(
            Publisher<ZRemRangeByScoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zRemRangeByScore(key(command), command.getRange()));
    }

    @Override
    public Flux<NumericResponse<ZRemRangeByLexCommand, Long>> zRemRangeByLex(
            Publisher<ZRemRangeByLexCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zRemRangeByLex(key(command), members(command.getRange())));
    }

    @Override
    public Flux<CommandResponse<ZDiffCommand, Flux<ByteBuffer>>> zDiff(Publisher<? extends ZDiffCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.zDiff(arrays(command.getKeys())), ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<ZDiffCommand, Flux<Tuple>>> zDiffWithScores(
            Publisher<? extends ZDiffCommand> commands) {
        return fluxes(commands, (sets, command) -> sets.zDiffWithScores(arrays(command.getKeys())), tuple -> tuple);
    }

    @Override
    public Flux<NumericResponse<ZDiffStoreCommand, Long>> zDiffStore(Publisher<ZDiffStoreCommand> commands) {
        return numbers(commands, (sets, command) -> sets.zDiffStore(key(command), arrays(command.getSourceKeys())));
    }

    @Override
    public Flux<CommandResponse<ZAggregateCommand, Flux<ByteBuffer>>> zInter(
            Publisher<? extends ZAggregateCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> sets.zInter(
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())),
                ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<ZAggregateCommand, Flux<Tuple>>> zInterWithScores(
            Publisher<? extends ZAggregateCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> sets.zInterWithScores(
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())),
                tuple -> tuple);
    }

    @Override
    public Flux<NumericResponse<ZAggregateStoreCommand, Long>> zInterStore(
            Publisher<? extends ZAggregateStoreCommand> commands) {
        return numbers(
                commands,
                (sets, command) -> sets.zInterStore(
                        key(command),
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())));
    }

    @Override
    public Flux<CommandResponse<ZAggregateCommand, Flux<ByteBuffer>>> zUnion(
            Publisher<? extends ZAggregateCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> sets.zUnion(
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())),
                ByteBuffer::wrap);
    }

    @Override
    public Flux<CommandResponse<ZAggregateCommand, Flux<Tuple>>> zUnionWithScores(
            Publisher<? extends ZAggregateCommand> commands) {
        return fluxes(
                commands,
                (sets, command) -> sets.zUnionWithScores(
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())),
                tuple -> tuple);
    }

    @Override
    public Flux<NumericResponse<ZAggregateStoreCommand, Long>> zUnionStore(
            Publisher<? extends ZAggregateStoreCommand> commands) {
        return numbers(
                commands,
                (sets, command) -> sets.zUnionStore(
                        key(command),
                        command.getAggregateFunction().orElse(null),
                        weights(command.getWeights(), command.getSourceKeys()),
                        arrays(command.getSourceKeys())));
    }

    private Flux<Tuple> unscored(Function<SortedSetGroup, @Nullable Iterable<byte[]>> method) {
        return flux(method).map(member -> new DefaultTuple(member, Double.NaN));
    }

    private static ZAddArgs flags(ZAddCommand command) {
        ZAddArgs flags = command.isIfNotExists()
                ? ZAddArgs.ifNotExists()
                : command.isIfExists() ? ZAddArgs.ifExists() : ZAddArgs.empty();
        flags = command.isGt() ? flags.gt() : command.isLt() ? flags.lt() : flags;
        return command.isReturnTotalChanged() ? flags.ch() : flags;
    }

    /** {@link Bounds#members} reads text as well as bytes, and knows "-" and "+" only as text. */
    @SuppressWarnings("unchecked")
    private static Range<byte[]> members(Range<?> range) {
        return (Range<byte[]>)
                (Range<?>) range.map(bound -> bound instanceof ByteBuffer buffer ? bytes(buffer) : bound);
    }

    private static Weights weights(List<Double> weights, List<ByteBuffer> keys) {
        return weights.isEmpty()
                ? Weights.fromSetCount(keys.size())
                : Weights.of(weights.stream().mapToDouble(Double::doubleValue).toArray());
    }
}
