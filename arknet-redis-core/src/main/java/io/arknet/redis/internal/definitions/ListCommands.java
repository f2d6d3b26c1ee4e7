package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.pair;
import static io.arknet.redis.internal.command.Decoders.unsent;
import static io.arknet.redis.internal.command.Times.seconds;

import io.arknet.redis.Command;
import io.arknet.redis.args.InsertPosition;
import io.arknet.redis.args.LPosOptions;
import io.arknet.redis.args.ListEnd;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.KeyValue;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Lists. */
public final class ListCommands<K, V> extends Definitions<K, V> {
    public ListCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Puts each value at the head of a list in turn, so the last ends up first, and returns the new length. */
    @SafeVarargs
    public final Command<Long> lpush(K key, V... values) {
        return lpush(key, Arrays.asList(values));
    }

    /** Puts each of one or more values at the head of a list in turn, and returns the new length. */
    public Command<Long> lpush(K key, Collection<? extends V> values) {
        return push(write("LPUSH"), key, values);
    }

    /** Appends values to a list and returns the new length. */
    @SafeVarargs
    public final Command<Long> rpush(K key, V... values) {
        return rpush(key, Arrays.asList(values));
    }

    /** Appends one or more values to a list and returns the new length. */
    public Command<Long> rpush(K key, Collection<? extends V> values) {
        return push(write("RPUSH"), key, values);
    }

    /** Like {@code lpush}, but does not create the list. Returns the new length, which is 0 for a missing key. */
    @SafeVarargs
    public final Command<Long> lpushx(K key, V... values) {
        return lpushx(key, Arrays.asList(values));
    }

    /** Like {@code lpush}, but does not create the list. Returns the new length, which is 0 for a missing key. */
    public Command<Long> lpushx(K key, Collection<? extends V> values) {
        return push(write("LPUSHX"), key, values);
    }

    /** Like {@code rpush}, but does not create the list. Returns the new length, which is 0 for a missing key. */
    @SafeVarargs
    public final Command<Long> rpushx(K key, V... values) {
        return rpushx(key, Arrays.asList(values));
    }

    /** Like {@code rpush}, but does not create the list. Returns the new length, which is 0 for a missing key. */
    public Command<Long> rpushx(K key, Collection<? extends V> values) {
        return push(write("RPUSHX"), key, values);
    }

    /** Returns the length of a list, or 0 for a missing key. */
    public Command<Long> llen(K key) {
        return read("LLEN").key(key).returns(LONG);
    }

    /** Returns the element at an index, where -1 is the last, or null if there is none. */
    public Command<@Nullable V> lindex(K key, long index) {
        return read("LINDEX").key(key).arg(index).returns(nullableValue());
    }

    /** Returns the elements between two indexes, both included: 0 and -1 give all. A missing key gives none. */
    public Command<List<V>> lrange(K key, long start, long stop) {
        return read("LRANGE").key(key).arg(start).arg(stop).returns(list(value()));
    }

    /** Returns the index of the first element that equals a value, or null if there is none. */
    public Command<@Nullable Long> lpos(K key, V value) {
        return find(key, value).returns(nullable(LONG));
    }

    /** Returns the index, always counted from the head, of the match that the options pick, or null for none. */
    public Command<@Nullable Long> lpos(K key, V value, LPosOptions options) {
        return find(key, value, options).returns(nullable(LONG));
    }

    /** Returns the indexes of up to {@code count} elements that equal a value. A count of 0 finds all. */
    public Command<List<Long>> lpos(K key, V value, long count) {
        return find(key, value).option("COUNT", count).returns(list(LONG));
    }

    /** Returns the indexes of up to {@code count} matches in the order found. A count of 0 finds all. */
    public Command<List<Long>> lpos(K key, V value, long count, LPosOptions options) {
        return find(key, value, options).option("COUNT", count).returns(list(LONG));
    }

    /** Replaces the element at an index, where -1 is the last. Fails if there is no such element. */
    public Command<Void> lset(K key, long index, V value) {
        return write("LSET").key(key).arg(index).value(value).returns(OK);
    }

    /**
     * Inserts a value beside the first element that equals the pivot. Returns the new length, null if the list lacks
     * the pivot, or 0 for a missing key.
     */
    public Command<@Nullable Long> linsert(K key, InsertPosition position, V pivot, V value) {
        return write("LINSERT").key(key).arg(position).value(pivot).value(value).returns(in -> {
            long length = in.integer();
            return length < 0 ? null : length;
        });
    }

    /**
     * Removes up to {@code count} elements that equal a value and returns how many. A positive count works from the
     * head, a negative one from the tail, and 0 removes all.
     */
    public Command<Long> lrem(K key, long count, V value) {
        return write("LREM").key(key).arg(count).value(value).returns(LONG);
    }

    /** Keeps only the elements between two indexes, both included. Keeping none deletes the key. */
    public Command<Void> ltrim(K key, long start, long stop) {
        return write("LTRIM").key(key).arg(start).arg(stop).returns(OK);
    }

    /** Removes and returns the first element, or null for a missing key. */
    public Command<@Nullable V> lpop(K key) {
        return write("LPOP").key(key).returns(nullableValue());
    }

    /** Removes and returns up to {@code count} elements from the head. A missing key gives none. */
    public Command<List<V>> lpop(K key, long count) {
        return write("LPOP").key(key).arg(count).returns(list(value()));
    }

    /** Removes and returns the last element, or null for a missing key. */
    public Command<@Nullable V> rpop(K key) {
        return write("RPOP").key(key).returns(nullableValue());
    }

    /** Removes and returns up to {@code count} elements from the tail, last first. A missing key gives none. */
    public Command<List<V>> rpop(K key, long count) {
        return write("RPOP").key(key).arg(count).returns(list(value()));
    }

    /**
     * Pops the head of the first list that exists, waiting for one if need be. Returns it with its key, or null once
     * the timeout has passed. A zero timeout waits for ever.
     */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, V>> blpop(Duration timeout, K... keys) {
        return blpop(timeout, Arrays.asList(keys));
    }

    /**
     * Pops the head of the first list that exists, waiting for one if need be. Returns it with its key, or null once
     * the timeout has passed. A zero timeout waits for ever.
     */
    public Command<@Nullable KeyValue<K, V>> blpop(Duration timeout, Collection<? extends K> keys) {
        return write("BLPOP").keys(keys).arg(seconds(timeout)).returns(popped(value()));
    }

    /**
     * Pops the tail of the first list that exists, waiting for one if need be. Returns it with its key, or null once
     * the timeout has passed. A zero timeout waits for ever.
     */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, V>> brpop(Duration timeout, K... keys) {
        return brpop(timeout, Arrays.asList(keys));
    }

    /**
     * Pops the tail of the first list that exists, waiting for one if need be. Returns it with its key, or null once
     * the timeout has passed. A zero timeout waits for ever.
     */
    public Command<@Nullable KeyValue<K, V>> brpop(Duration timeout, Collection<? extends K> keys) {
        return write("BRPOP").keys(keys).arg(seconds(timeout)).returns(popped(value()));
    }

    /** Pops up to {@code count} elements from the first list that exists. Returns them with its key, or null. */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, List<V>>> lmpop(ListEnd end, long count, K... keys) {
        return lmpop(end, count, Arrays.asList(keys));
    }

    /** Pops up to {@code count} elements from the first list that exists. Returns them with its key, or null. */
    public Command<@Nullable KeyValue<K, List<V>>> lmpop(ListEnd end, long count, Collection<? extends K> keys) {
        return keys.isEmpty() ? write("LMPOP").returns(unsent(() -> null)) : popMany(write("LMPOP"), end, count, keys);
    }

    /** Like {@code lmpop}, but waits for an element, and gives null after the timeout. Zero waits for ever. */
    @SafeVarargs
    public final Command<@Nullable KeyValue<K, List<V>>> blmpop(Duration timeout, ListEnd end, long count, K... keys) {
        return blmpop(timeout, end, count, Arrays.asList(keys));
    }

    /** Like {@code lmpop}, but waits for an element, and gives null after the timeout. Zero waits for ever. */
    public Command<@Nullable KeyValue<K, List<V>>> blmpop(
            Duration timeout, ListEnd end, long count, Collection<? extends K> keys) {
        return popMany(write("BLMPOP").arg(seconds(timeout)), end, count, keys);
    }

    /** Moves an element between lists, or within one, and returns it. Gives null if the source is missing. */
    public Command<@Nullable V> lmove(K source, K destination, ListEnd from, ListEnd to) {
        return write("LMOVE").key(source).key(destination).arg(from).arg(to).returns(nullableValue());
    }

    /** Like {@code lmove}, but waits for an element, and gives null after the timeout. Zero waits for ever. */
    public Command<@Nullable V> blmove(K source, K destination, ListEnd from, ListEnd to, Duration timeout) {
        return write("BLMOVE")
                .key(source)
                .key(destination)
                .arg(from)
                .arg(to)
                .arg(seconds(timeout))
                .returns(nullableValue());
    }

    /** The older name for {@code lmove} from the source's tail to the destination's head. */
    public Command<@Nullable V> rpoplpush(K source, K destination) {
        return write("RPOPLPUSH").key(source).key(destination).returns(nullableValue());
    }

    /** The older name for {@code blmove} from the source's tail to the destination's head. */
    public Command<@Nullable V> brpoplpush(Duration timeout, K source, K destination) {
        return write("BRPOPLPUSH")
                .key(source)
                .key(destination)
                .arg(seconds(timeout))
                .returns(nullableValue());
    }

    private Arguments<K, V> find(K key, V value) {
        return read("LPOS").key(key).value(value);
    }

    private Arguments<K, V> find(K key, V value, LPosOptions options) {
        return find(key, value).option("RANK", options.rank()).option("MAXLEN", options.maxLength());
    }

    private Command<@Nullable KeyValue<K, List<V>>> popMany(
            Arguments<K, V> start, ListEnd end, long count, Collection<? extends K> keys) {
        return start.arg(keys.size()).keys(keys).arg(end).option("COUNT", count).returns(popped(list(value())));
    }

    private <T> Decoder<@Nullable KeyValue<K, T>> popped(Decoder<T> elements) {
        return nullable(pair(key(), elements, KeyValue::new));
    }

    /** A push returns the list's length, which only the server knows, even if there is nothing to push. */
    private Command<Long> push(Arguments<K, V> start, K key, Collection<? extends V> values) {
        return values.isEmpty() ? llen(key) : start.key(key).values(values).returns(LONG);
    }
}
