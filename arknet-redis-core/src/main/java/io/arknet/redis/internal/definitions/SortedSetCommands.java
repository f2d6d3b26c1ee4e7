package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.next;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.pair;
import static io.arknet.redis.internal.command.Decoders.unsent;
import static io.arknet.redis.internal.command.Times.seconds;
import static io.arknet.redis.internal.definitions.Scores.scored;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.args.ScoreEnd;
import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScoredRank;
import io.arknet.redis.result.ScoredValue;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Sorted sets: adding, looking up and popping members. */
public final class SortedSetCommands<K, V> extends Definitions<K, V> {
    public SortedSetCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Adds a member to a sorted set or changes its score. Returns 1 if it is new, otherwise 0. */
    public Command<Long> zadd(K key, double score, V member) {
        return zadd(key, ZAddOptions.always(), score, member);
    }

    /** Adds or updates a member if the options allow. Returns 1 if it was added (or, on request, changed), else 0. */
    public Command<Long> zadd(K key, ZAddOptions options, double score, V member) {
        return add(key, options).arg(score).value(member).returns(LONG);
    }

    /** Adds or updates one or more members, given with their scores, and returns how many were new. */
    public Command<Long> zadd(K key, Map<? extends V, ? extends Number> scores) {
        return zadd(key, ZAddOptions.always(), scores);
    }

    /** Adds or updates the members that the options allow, and counts those added (and, on request, changed). */
    public Command<Long> zadd(K key, ZAddOptions options, Map<? extends V, ? extends Number> scores) {
        Arguments<K, V> arguments = add(key, options);
        scores.forEach((member, score) -> arguments
                .arg(requireNonNull(score, "A score is null").doubleValue())
                .value(member));
        return arguments.returns(countFor(scores.keySet()));
    }

    /** Adds or updates one or more scored members, and returns how many were new. */
    public Command<Long> zadd(K key, Collection<ScoredValue<V>> members) {
        return zadd(key, ZAddOptions.always(), members);
    }

    /** Adds or updates the members that the options allow, and counts those added (and, on request, changed). */
    public Command<Long> zadd(K key, ZAddOptions options, Collection<ScoredValue<V>> members) {
        Arguments<K, V> arguments = add(key, options);
        members.forEach(member -> arguments.arg(member.score()).value(member.value()));
        return arguments.returns(countFor(members));
    }

    /** Adds to a member's score if the options allow. Returns the new score, or null if they did not. */
    public Command<@Nullable Double> zaddIncr(K key, ZAddOptions options, double increment, V member) {
        return add(key, options).arg("INCR").arg(increment).value(member).returns(nullable(DOUBLE));
    }

    /** Adds to a member's score, which starts at zero, and returns the new score. */
    public Command<Double> zincrby(K key, double increment, V member) {
        return write("ZINCRBY").key(key).arg(increment).value(member).returns(DOUBLE);
    }

    /** Removes members from a sorted set and returns how many were there. */
    @SafeVarargs
    public final Command<Long> zrem(K key, V... members) {
        return zrem(key, Arrays.asList(members));
    }

    /** Removes one or more members from a sorted set and returns how many were there. */
    public Command<Long> zrem(K key, Collection<? extends V> members) {
        return write("ZREM").key(key).values(members).returns(countFor(members));
    }

    /** Returns the size of a sorted set, or 0 for a missing key. */
    public Command<Long> zcard(K key) {
        return read("ZCARD").key(key).returns(LONG);
    }

    /** Returns a member's score, or null if it is missing. */
    public Command<@Nullable Double> zscore(K key, V member) {
        return read("ZSCORE").key(key).value(member).returns(nullable(DOUBLE));
    }

    /** Returns each member's score in the order given, with null for a missing one. */
    @SafeVarargs
    public final Command<List<@Nullable Double>> zmscore(K key, V... members) {
        return zmscore(key, Arrays.asList(members));
    }

    /** Returns the scores of one or more members in the order given, with null for a missing one. */
    public Command<List<@Nullable Double>> zmscore(K key, Collection<? extends V> members) {
        return read("ZMSCORE").key(key).values(members).returns(listFor(members, list(nullable(DOUBLE))));
    }

    /** Returns a member's position, where the lowest score has 0, or null if it is missing. */
    public Command<@Nullable Long> zrank(K key, V member) {
        return read("ZRANK").key(key).value(member).returns(nullable(LONG));
    }

    /** Returns a member's position, where the highest score has 0, or null if it is missing. */
    public Command<@Nullable Long> zrevrank(K key, V member) {
        return read("ZREVRANK").key(key).value(member).returns(nullable(LONG));
    }

    /** Like {@code zrank}, and gives the member's score. Needs Redis 7.2. */
    public Command<@Nullable ScoredRank> zrankWithScore(K key, V member) {
        return read("ZRANK")
                .key(key)
                .value(member)
                .arg("WITHSCORE")
                .returns(nullable(pair(LONG, DOUBLE, ScoredRank::new)));
    }

    /** Like {@code zrevrank}, and gives the member's score. Needs Redis 7.2. */
    public Command<@Nullable ScoredRank> zrevrankWithScore(K key, V member) {
        return read("ZREVRANK")
                .key(key)
                .value(member)
                .arg("WITHSCORE")
                .returns(nullable(pair(LONG, DOUBLE, ScoredRank::new)));
    }

    /** Returns a random member of a sorted set, or null for a missing key. */
    public Command<@Nullable V> zrandmember(K key) {
        return read("ZRANDMEMBER").key(key).returns(nullableValue());
    }

    /**
     * Returns up to {@code count} different random members of a sorted set. A negative count draws exactly that many
     * and may repeat them. A missing key gives none.
     */
    public Command<List<V>> zrandmember(K key, long count) {
        return read("ZRANDMEMBER").key(key).arg(count).returns(list(value()));
    }

    /** Like {@code zrandmember} with a count, and gives each member's score. */
    public Command<List<ScoredValue<V>>> zrandmemberWithScores(K key, long count) {
        return read("ZRANDMEMBER").key(key).arg(count).arg("WITHSCORES").returns(scored(value()));
    }

    /** Removes and returns the member with the lowest score, or null for a missing key. */
    public Command<@Nullable ScoredValue<V>> zpopmin(K key) {
        return write("ZPOPMIN").key(key).returns(onlyMember());
    }

    /** Removes and returns up to {@code count} members, lowest score first. A missing key gives none. */
    public Command<List<ScoredValue<V>>> zpopmin(K key, long count) {
        return write("ZPOPMIN").key(key).arg(count).returns(scored(value()));
    }

    /** Removes and returns the member with the highest score, or null for a missing key. */
    public Command<@Nullable ScoredValue<V>> zpopmax(K key) {
        return write("ZPOPMAX").key(key).returns(onlyMember());
    }

    /** Removes and returns up to {@code count} members, highest score first. A missing key gives none. */
    public Command<List<ScoredValue<V>>> zpopmax(K key, long count) {
        return write("ZPOPMAX").key(key).arg(count).returns(scored(value()));
    }

    /**
     * Pops the lowest member of the first sorted set that exists, waiting for one if need be. Returns it with its key,
     * or null once the timeout has passed. A zero timeout waits for ever.
     */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, ScoredValue<V>>> bzpopmin(Duration timeout, K... keys) {
        return bzpopmin(timeout, Arrays.asList(keys));
    }

    /**
     * Pops the lowest member of the first sorted set that exists, waiting for one if need be. Returns it with its key,
     * or null once the timeout has passed. A zero timeout waits for ever.
     */
    public Command<@Nullable KeyValue<K, ScoredValue<V>>> bzpopmin(Duration timeout, Collection<? extends K> keys) {
        return write("BZPOPMIN").keys(keys).arg(seconds(timeout)).returns(keyAndMember());
    }

    /**
     * Pops the highest member of the first sorted set that exists, waiting for one if need be. Returns it with its
     * key, or null once the timeout has passed. A zero timeout waits for ever.
     */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, ScoredValue<V>>> bzpopmax(Duration timeout, K... keys) {
        return bzpopmax(timeout, Arrays.asList(keys));
    }

    /**
     * Pops the highest member of the first sorted set that exists, waiting for one if need be. Returns it with its
     * key, or null once the timeout has passed. A zero timeout waits for ever.
     */
    public Command<@Nullable KeyValue<K, ScoredValue<V>>> bzpopmax(Duration timeout, Collection<? extends K> keys) {
        return write("BZPOPMAX").keys(keys).arg(seconds(timeout)).returns(keyAndMember());
    }

    /** Pops up to {@code count} members from the first sorted set that exists. Returns them with its key, or null. */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, List<ScoredValue<V>>>> zmpop(ScoreEnd end, long count, K... keys) {
        return zmpop(end, count, Arrays.asList(keys));
    }

    /** Pops up to {@code count} members from the first sorted set that exists. Returns them with its key, or null. */
    public Command<@Nullable KeyValue<K, List<ScoredValue<V>>>> zmpop(
            ScoreEnd end, long count, Collection<? extends K> keys) {
        return keys.isEmpty() ? write("ZMPOP").returns(unsent(() -> null)) : popMany(write("ZMPOP"), end, count, keys);
    }

    /** Like {@code zmpop}, but waits for a member, and gives null after the timeout. Zero waits for ever. */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, List<ScoredValue<V>>>> bzmpop(
            Duration timeout, ScoreEnd end, long count, K... keys) {
        return bzmpop(timeout, end, count, Arrays.asList(keys));
    }

    /** Like {@code zmpop}, but waits for a member, and gives null after the timeout. Zero waits for ever. */
    public Command<@Nullable KeyValue<K, List<ScoredValue<V>>>> bzmpop(
            Duration timeout, ScoreEnd end, long count, Collection<? extends K> keys) {
        return popMany(write("BZMPOP").arg(seconds(timeout)), end, count, keys);
    }

    private Arguments<K, V> add(K key, ZAddOptions options) {
        return Scores.addOptions(write("ZADD").key(key), options);
    }

    private Command<@Nullable KeyValue<K, List<ScoredValue<V>>>> popMany(
            Arguments<K, V> start, ScoreEnd end, long count, Collection<? extends K> keys) {
        start.arg(keys.size()).keys(keys).arg(end).option("COUNT", count);
        return start.returns(nullable(pair(key(), scored(value()), KeyValue::new)));
    }

    /** A missing key is an empty array here, not a null. */
    private Decoder<@Nullable ScoredValue<V>> onlyMember() {
        return in -> {
            List<ScoredValue<V>> members = next(scored(value()), in);
            return members.isEmpty() ? null : members.get(0);
        };
    }

    private Decoder<@Nullable KeyValue<K, ScoredValue<V>>> keyAndMember() {
        return nullable(in -> {
            expect(3, in);
            return new KeyValue<>(next(key(), in), new ScoredValue<>(next(value(), in), in.real()));
        });
    }
}
