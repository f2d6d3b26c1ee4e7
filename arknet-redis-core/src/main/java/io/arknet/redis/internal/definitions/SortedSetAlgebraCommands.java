package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.definitions.Scores.scored;

import io.arknet.redis.Command;
import io.arknet.redis.args.Aggregation;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.ScoredValue;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** Sorted sets: unions, intersections and differences. */
public final class SortedSetAlgebraCommands<K, V> extends Definitions<K, V> {
    public SortedSetAlgebraCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * Returns the members that are in any of the sorted sets, lowest sum of scores first. A missing key counts as
     * empty, and a plain set as having scores of 1.
     */
    @SafeVarargs
    public final Command<List<V>> zunion(K... keys) {
        return zunion(Arrays.asList(keys));
    }

    /**
     * Returns the members that are in any of the sorted sets, lowest sum of scores first. A missing key counts as
     * empty, and a plain set as having scores of 1.
     */
    public Command<List<V>> zunion(Collection<? extends K> keys) {
        return zunion(Aggregation.sum(), keys);
    }

    /** Returns the members that are in any of the sorted sets, lowest aggregated score first. */
    public Command<List<V>> zunion(Aggregation aggregation, Collection<? extends K> keys) {
        return combine(read("ZUNION"), aggregation, keys).returns(listFor(keys, list(value())));
    }

    /** Like {@code zunion}, and gives the sum of each member's scores. */
    @SafeVarargs
    public final Command<List<ScoredValue<V>>> zunionWithScores(K... keys) {
        return zunionWithScores(Arrays.asList(keys));
    }

    /** Like {@code zunion}, and gives the sum of each member's scores. */
    public Command<List<ScoredValue<V>>> zunionWithScores(Collection<? extends K> keys) {
        return zunionWithScores(Aggregation.sum(), keys);
    }

    /** Like {@code zunion}, and gives each member's aggregated score. */
    public Command<List<ScoredValue<V>>> zunionWithScores(Aggregation aggregation, Collection<? extends K> keys) {
        return combine(read("ZUNION"), aggregation, keys).arg("WITHSCORES").returns(listFor(keys, scored(value())));
    }

    /** Replaces the destination with the union of the sorted sets, scores summed, and returns its size. */
    @SafeVarargs
    public final Command<Long> zunionstore(K destination, K... keys) {
        return zunionstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with the union of the sorted sets, scores summed, and returns its size. */
    public Command<Long> zunionstore(K destination, Collection<? extends K> keys) {
        return zunionstore(destination, Aggregation.sum(), keys);
    }

    /** Replaces the destination with the union of the sorted sets, scores aggregated, and returns its size. */
    public Command<Long> zunionstore(K destination, Aggregation aggregation, Collection<? extends K> keys) {
        return combine(write("ZUNIONSTORE").key(destination), aggregation, keys).returns(LONG);
    }

    /**
     * Returns the members that are in all of the sorted sets, lowest sum of scores first. A missing key counts as
     * empty, and a plain set as having scores of 1.
     */
    @SafeVarargs
    public final Command<List<V>> zinter(K... keys) {
        return zinter(Arrays.asList(keys));
    }

    /**
     * Returns the members that are in all of the sorted sets, lowest sum of scores first. A missing key counts as
     * empty, and a plain set as having scores of 1.
     */
    public Command<List<V>> zinter(Collection<? extends K> keys) {
        return zinter(Aggregation.sum(), keys);
    }

    /** Returns the members that are in all of the sorted sets, lowest aggregated score first. */
    public Command<List<V>> zinter(Aggregation aggregation, Collection<? extends K> keys) {
        return combine(read("ZINTER"), aggregation, keys).returns(listFor(keys, list(value())));
    }

    /** Like {@code zinter}, and gives the sum of each member's scores. */
    @SafeVarargs
    public final Command<List<ScoredValue<V>>> zinterWithScores(K... keys) {
        return zinterWithScores(Arrays.asList(keys));
    }

    /** Like {@code zinter}, and gives the sum of each member's scores. */
    public Command<List<ScoredValue<V>>> zinterWithScores(Collection<? extends K> keys) {
        return zinterWithScores(Aggregation.sum(), keys);
    }

    /** Like {@code zinter}, and gives each member's aggregated score. */
    public Command<List<ScoredValue<V>>> zinterWithScores(Aggregation aggregation, Collection<? extends K> keys) {
        return combine(read("ZINTER"), aggregation, keys).arg("WITHSCORES").returns(listFor(keys, scored(value())));
    }

    /** Replaces the destination with the intersection of the sorted sets, scores summed, and returns its size. */
    @SafeVarargs
    public final Command<Long> zinterstore(K destination, K... keys) {
        return zinterstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with the intersection of the sorted sets, scores summed, and returns its size. */
    public Command<Long> zinterstore(K destination, Collection<? extends K> keys) {
        return zinterstore(destination, Aggregation.sum(), keys);
    }

    /** Replaces the destination with the intersection of the sorted sets, scores aggregated, and returns its size. */
    public Command<Long> zinterstore(K destination, Aggregation aggregation, Collection<? extends K> keys) {
        return combine(write("ZINTERSTORE").key(destination), aggregation, keys).returns(LONG);
    }

    /** Counts the members that are in all of the sorted sets. */
    @SafeVarargs
    public final Command<Long> zintercard(K... keys) {
        return zintercard(Arrays.asList(keys));
    }

    /** Counts the members that are in all of the sorted sets. */
    public Command<Long> zintercard(Collection<? extends K> keys) {
        return zintercard(keys, 0);
    }

    /** Counts the members that are in all of the sorted sets, and stops at the limit unless that is 0. */
    public Command<Long> zintercard(Collection<? extends K> keys, long limit) {
        return read("ZINTERCARD")
                .arg(keys.size())
                .keys(keys)
                .option("LIMIT", limit)
                .returns(countFor(keys));
    }

    /** Returns the members of the first sorted set that are in none of the others, lowest score first. */
    @SafeVarargs
    public final Command<List<V>> zdiff(K... keys) {
        return zdiff(Arrays.asList(keys));
    }

    /** Returns the members of the first sorted set that are in none of the others, lowest score first. */
    public Command<List<V>> zdiff(Collection<? extends K> keys) {
        return read("ZDIFF").arg(keys.size()).keys(keys).returns(listFor(keys, list(value())));
    }

    /** Like {@code zdiff}, and gives each member's score in the first set. */
    @SafeVarargs
    public final Command<List<ScoredValue<V>>> zdiffWithScores(K... keys) {
        return zdiffWithScores(Arrays.asList(keys));
    }

    /** Like {@code zdiff}, and gives each member's score in the first set. */
    public Command<List<ScoredValue<V>>> zdiffWithScores(Collection<? extends K> keys) {
        return read("ZDIFF").arg(keys.size()).keys(keys).arg("WITHSCORES").returns(listFor(keys, scored(value())));
    }

    /** Replaces the destination with what the first sorted set has and the others lack, and returns its size. */
    @SafeVarargs
    public final Command<Long> zdiffstore(K destination, K... keys) {
        return zdiffstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with what the first sorted set has and the others lack, and returns its size. */
    public Command<Long> zdiffstore(K destination, Collection<? extends K> keys) {
        return write("ZDIFFSTORE").key(destination).arg(keys.size()).keys(keys).returns(LONG);
    }

    private Arguments<K, V> combine(Arguments<K, V> start, Aggregation aggregation, Collection<? extends K> keys) {
        List<Double> weights = aggregation.weights();
        if (!weights.isEmpty() && weights.size() != keys.size()) {
            throw new IllegalArgumentException(
                    "Give one weight for each key, not " + weights.size() + " for " + keys.size());
        }
        start.arg(keys.size()).keys(keys).flag("WEIGHTS", !weights.isEmpty());
        for (double weight : weights) {
            start.arg(weight);
        }
        return start.arg("AGGREGATE").arg(aggregation.operator());
    }
}
