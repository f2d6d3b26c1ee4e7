package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.definitions.Scores.scored;

import io.arknet.redis.Command;
import io.arknet.redis.args.Limit;
import io.arknet.redis.args.Range;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.ScoredValue;
import java.util.List;

/** Sorted sets: ranges by rank, score and member. The reads avoid the options of ZRANGE, which Redis 6.0 lacks. */
public final class SortedSetRangeCommands<K, V> extends Definitions<K, V> {
    private static final boolean ASCENDING = false;
    private static final boolean DESCENDING = true;

    public SortedSetRangeCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns the members between two ranks, both included, lowest score first: 0 and -1 give all. */
    public Command<List<V>> zrange(K key, long start, long stop) {
        return members(read("ZRANGE").key(key).arg(start).arg(stop));
    }

    /** Like {@code zrange}, and gives each member's score. */
    public Command<List<ScoredValue<V>>> zrangeWithScores(K key, long start, long stop) {
        return withScores(read("ZRANGE").key(key).arg(start).arg(stop));
    }

    /** Returns the members between two ranks counted from the highest score: 0 and 9 give the top ten. */
    public Command<List<V>> zrevrange(K key, long start, long stop) {
        return members(read("ZREVRANGE").key(key).arg(start).arg(stop));
    }

    /** Like {@code zrevrange}, and gives each member's score. */
    public Command<List<ScoredValue<V>>> zrevrangeWithScores(K key, long start, long stop) {
        return withScores(read("ZREVRANGE").key(key).arg(start).arg(stop));
    }

    /** Returns the members whose scores are in a range, lowest first. A missing key gives none. */
    public Command<List<V>> zrangebyscore(K key, Range<? extends Number> range) {
        return members(Ranges.scores(read("ZRANGEBYSCORE").key(key), range, ASCENDING));
    }

    /** Returns a page of the members whose scores are in a range, lowest first. */
    public Command<List<V>> zrangebyscore(K key, Range<? extends Number> range, Limit limit) {
        return members(page(Ranges.scores(read("ZRANGEBYSCORE").key(key), range, ASCENDING), limit));
    }

    /** Returns the members and scores in a range of scores, lowest first. */
    public Command<List<ScoredValue<V>>> zrangebyscoreWithScores(K key, Range<? extends Number> range) {
        return withScores(Ranges.scores(read("ZRANGEBYSCORE").key(key), range, ASCENDING));
    }

    /** Returns a page of the members and scores in a range of scores, lowest first. */
    public Command<List<ScoredValue<V>>> zrangebyscoreWithScores(K key, Range<? extends Number> range, Limit limit) {
        return withScores(page(Ranges.scores(read("ZRANGEBYSCORE").key(key), range, ASCENDING), limit));
    }

    /** Returns the members whose scores are in a range, highest first. The range still runs from low to high. */
    public Command<List<V>> zrevrangebyscore(K key, Range<? extends Number> range) {
        return members(Ranges.scores(read("ZREVRANGEBYSCORE").key(key), range, DESCENDING));
    }

    /** Returns a page of the members whose scores are in a range, highest first. */
    public Command<List<V>> zrevrangebyscore(K key, Range<? extends Number> range, Limit limit) {
        return members(page(Ranges.scores(read("ZREVRANGEBYSCORE").key(key), range, DESCENDING), limit));
    }

    /** Returns the members and scores in a range of scores, highest first. */
    public Command<List<ScoredValue<V>>> zrevrangebyscoreWithScores(K key, Range<? extends Number> range) {
        return withScores(Ranges.scores(read("ZREVRANGEBYSCORE").key(key), range, DESCENDING));
    }

    /** Returns a page of the members and scores in a range of scores, highest first. */
    public Command<List<ScoredValue<V>>> zrevrangebyscoreWithScores(K key, Range<? extends Number> range, Limit limit) {
        return withScores(page(Ranges.scores(read("ZREVRANGEBYSCORE").key(key), range, DESCENDING), limit));
    }

    /** Returns the members in a range, in the order of their encoded bytes. All scores in the set must be equal. */
    public Command<List<V>> zrangebylex(K key, Range<? extends V> range) {
        return members(lex(read("ZRANGEBYLEX").key(key), range, ASCENDING));
    }

    /** Returns a page of the members in a range, in byte order. All scores in the set must be equal. */
    public Command<List<V>> zrangebylex(K key, Range<? extends V> range, Limit limit) {
        return members(page(lex(read("ZRANGEBYLEX").key(key), range, ASCENDING), limit));
    }

    /** Like {@code zrangebylex}, last member first. The range still runs from low to high. */
    public Command<List<V>> zrevrangebylex(K key, Range<? extends V> range) {
        return members(lex(read("ZREVRANGEBYLEX").key(key), range, DESCENDING));
    }

    /** Returns a page of the members in a range, in reverse byte order. All scores in the set must be equal. */
    public Command<List<V>> zrevrangebylex(K key, Range<? extends V> range, Limit limit) {
        return members(page(lex(read("ZREVRANGEBYLEX").key(key), range, DESCENDING), limit));
    }

    /** Replaces the destination with what {@code zrange} finds in the source, and returns its size. */
    public Command<Long> zrangestore(K destination, K source, long start, long stop) {
        return byRank(store(destination, source), start, stop, ASCENDING).returns(LONG);
    }

    /** Replaces the destination with what {@code zrevrange} finds in the source, and returns its size. */
    public Command<Long> zrevrangestore(K destination, K source, long start, long stop) {
        return byRank(store(destination, source), start, stop, DESCENDING).returns(LONG);
    }

    /** Replaces the destination with the source's members in a range of scores, and returns its size. */
    public Command<Long> zrangestorebyscore(K destination, K source, Range<? extends Number> range) {
        return byScore(store(destination, source), range, ASCENDING).returns(LONG);
    }

    /** Replaces the destination with a page of {@code zrangebyscore}, and returns its size. */
    public Command<Long> zrangestorebyscore(K destination, K source, Range<? extends Number> range, Limit limit) {
        return page(byScore(store(destination, source), range, ASCENDING), limit)
                .returns(LONG);
    }

    /** Replaces the destination with a page of {@code zrevrangebyscore}, and returns its size. */
    public Command<Long> zrevrangestorebyscore(K destination, K source, Range<? extends Number> range, Limit limit) {
        return page(byScore(store(destination, source), range, DESCENDING), limit)
                .returns(LONG);
    }

    /** Replaces the destination with what {@code zrangebylex} finds in the source, and returns its size. */
    public Command<Long> zrangestorebylex(K destination, K source, Range<? extends V> range) {
        return byLex(store(destination, source), range, ASCENDING).returns(LONG);
    }

    /** Replaces the destination with a page of {@code zrangebylex}, and returns its size. */
    public Command<Long> zrangestorebylex(K destination, K source, Range<? extends V> range, Limit limit) {
        return page(byLex(store(destination, source), range, ASCENDING), limit).returns(LONG);
    }

    /** Replaces the destination with a page of {@code zrevrangebylex}, and returns its size. */
    public Command<Long> zrevrangestorebylex(K destination, K source, Range<? extends V> range, Limit limit) {
        return page(byLex(store(destination, source), range, DESCENDING), limit).returns(LONG);
    }

    /** Counts the members whose scores are in a range. */
    public Command<Long> zcount(K key, Range<? extends Number> range) {
        return Ranges.scores(read("ZCOUNT").key(key), range, ASCENDING).returns(LONG);
    }

    /** Counts the members in a range by byte order. All scores in the set must be equal. */
    public Command<Long> zlexcount(K key, Range<? extends V> range) {
        return Ranges.members(read("ZLEXCOUNT").key(key), range, ASCENDING, codecs.values())
                .returns(LONG);
    }

    /** Removes the members between two ranks, both included, and returns how many. The highest score has rank -1. */
    public Command<Long> zremrangebyrank(K key, long start, long stop) {
        return write("ZREMRANGEBYRANK").key(key).arg(start).arg(stop).returns(LONG);
    }

    /** Removes the members whose scores are in a range, and returns how many. */
    public Command<Long> zremrangebyscore(K key, Range<? extends Number> range) {
        return Ranges.scores(write("ZREMRANGEBYSCORE").key(key), range, ASCENDING)
                .returns(LONG);
    }

    /** Removes the members in a range by byte order, and returns how many. All scores in the set must be equal. */
    public Command<Long> zremrangebylex(K key, Range<? extends V> range) {
        return Ranges.members(write("ZREMRANGEBYLEX").key(key), range, ASCENDING, codecs.values())
                .returns(LONG);
    }

    private Arguments<K, V> lex(Arguments<K, V> source, Range<? extends V> range, boolean reverse) {
        return Ranges.members(source, range, reverse, codecs.values());
    }

    private Arguments<K, V> store(K destination, K source) {
        return write("ZRANGESTORE").key(destination).key(source);
    }

    private Arguments<K, V> byRank(Arguments<K, V> source, long start, long stop, boolean reverse) {
        return source.arg(start).arg(stop).flag("REV", reverse);
    }

    private Arguments<K, V> byScore(Arguments<K, V> source, Range<? extends Number> range, boolean reverse) {
        return Ranges.scores(source, range, reverse).arg("BYSCORE").flag("REV", reverse);
    }

    private Arguments<K, V> byLex(Arguments<K, V> source, Range<? extends V> range, boolean reverse) {
        return lex(source, range, reverse).arg("BYLEX").flag("REV", reverse);
    }

    private Arguments<K, V> page(Arguments<K, V> query, Limit limit) {
        return query.arg("LIMIT").arg(limit.offset()).arg(limit.count());
    }

    private Command<List<V>> members(Arguments<K, V> query) {
        return query.returns(list(value()));
    }

    private Command<List<ScoredValue<V>>> withScores(Arguments<K, V> query) {
        return query.arg("WITHSCORES").returns(scored(value()));
    }
}
