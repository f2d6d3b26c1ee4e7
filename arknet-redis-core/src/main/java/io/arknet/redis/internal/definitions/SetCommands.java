package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.set;
import static io.arknet.redis.internal.command.Decoders.setFor;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Sets. */
public final class SetCommands<K, V> extends Definitions<K, V> {
    public SetCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Adds members to a set and returns how many were new. */
    @SafeVarargs
    public final Command<Long> sadd(K key, V... members) {
        return sadd(key, Arrays.asList(members));
    }

    /** Adds one or more members to a set and returns how many were new. */
    public Command<Long> sadd(K key, Collection<? extends V> members) {
        return write("SADD").key(key).values(members).returns(countFor(members));
    }

    /** Removes members from a set and returns how many were there. */
    @SafeVarargs
    public final Command<Long> srem(K key, V... members) {
        return srem(key, Arrays.asList(members));
    }

    /** Removes one or more members from a set and returns how many were there. */
    public Command<Long> srem(K key, Collection<? extends V> members) {
        return write("SREM").key(key).values(members).returns(countFor(members));
    }

    /** Moves a member to another set, and tells whether the source had it. */
    public Command<Boolean> smove(K source, K destination, V member) {
        return write("SMOVE").key(source).key(destination).value(member).returns(BOOLEAN);
    }

    /** Returns the size of a set, or 0 for a missing key. */
    public Command<Long> scard(K key) {
        return read("SCARD").key(key).returns(LONG);
    }

    /**
     * Returns all members of a set, or none for a missing key. Java compares arrays by identity, so a set of {@code
     * byte[]} can be iterated but not searched.
     */
    public Command<Set<V>> smembers(K key) {
        return read("SMEMBERS").key(key).returns(set(value()));
    }

    /** Tells whether a set has a member. */
    public Command<Boolean> sismember(K key, V member) {
        return read("SISMEMBER").key(key).value(member).returns(BOOLEAN);
    }

    /** Tells for each member, in the order given, whether a set has it. */
    @SafeVarargs
    public final Command<List<Boolean>> smismember(K key, V... members) {
        return smismember(key, Arrays.asList(members));
    }

    /** Tells for each of one or more members, in the order given, whether a set has it. */
    public Command<List<Boolean>> smismember(K key, Collection<? extends V> members) {
        return read("SMISMEMBER").key(key).values(members).returns(listFor(members, list(BOOLEAN)));
    }

    /** Removes and returns a random member, or null for a missing key. */
    public Command<@Nullable V> spop(K key) {
        return write("SPOP").key(key).returns(nullableValue());
    }

    /** Removes and returns up to {@code count} random members. A missing key gives none. */
    public Command<Set<V>> spop(K key, long count) {
        return write("SPOP").key(key).arg(count).returns(set(value()));
    }

    /** Returns a random member of a set, or null for a missing key. */
    public Command<@Nullable V> srandmember(K key) {
        return read("SRANDMEMBER").key(key).returns(nullableValue());
    }

    /**
     * Returns up to {@code count} different random members of a set. A negative count draws exactly that many and may
     * repeat them. A missing key gives none.
     */
    public Command<List<V>> srandmember(K key, long count) {
        return read("SRANDMEMBER").key(key).arg(count).returns(list(value()));
    }

    /** Returns the members that are in any of the sets. A missing key counts as an empty set. */
    @SafeVarargs
    public final Command<Set<V>> sunion(K... keys) {
        return sunion(Arrays.asList(keys));
    }

    /** Returns the members that are in any of one or more sets. A missing key counts as an empty set. */
    public Command<Set<V>> sunion(Collection<? extends K> keys) {
        return read("SUNION").keys(keys).returns(setFor(keys, set(value())));
    }

    /** Replaces the destination with the union of the sets and returns its size. */
    @SafeVarargs
    public final Command<Long> sunionstore(K destination, K... keys) {
        return sunionstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with the union of the sets and returns its size. */
    public Command<Long> sunionstore(K destination, Collection<? extends K> keys) {
        return write("SUNIONSTORE").key(destination).keys(keys).returns(LONG);
    }

    /** Returns the members that are in all of the sets. A missing key counts as an empty set. */
    @SafeVarargs
    public final Command<Set<V>> sinter(K... keys) {
        return sinter(Arrays.asList(keys));
    }

    /** Returns the members that are in all of one or more sets. A missing key counts as an empty set. */
    public Command<Set<V>> sinter(Collection<? extends K> keys) {
        return read("SINTER").keys(keys).returns(setFor(keys, set(value())));
    }

    /** Replaces the destination with the intersection of the sets and returns its size. */
    @SafeVarargs
    public final Command<Long> sinterstore(K destination, K... keys) {
        return sinterstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with the intersection of the sets and returns its size. */
    public Command<Long> sinterstore(K destination, Collection<? extends K> keys) {
        return write("SINTERSTORE").key(destination).keys(keys).returns(LONG);
    }

    /** Counts the members that are in all of the sets. */
    @SafeVarargs
    public final Command<Long> sintercard(K... keys) {
        return sintercard(Arrays.asList(keys));
    }

    /** Counts the members that are in all of the sets. */
    public Command<Long> sintercard(Collection<? extends K> keys) {
        return sintercard(keys, 0);
    }

    /** Counts the members that are in all of the sets, and stops at the limit unless that is 0. */
    public Command<Long> sintercard(Collection<? extends K> keys, long limit) {
        return read("SINTERCARD")
                .arg(keys.size())
                .keys(keys)
                .option("LIMIT", limit)
                .returns(countFor(keys));
    }

    /** Returns the members of the first set that are in none of the others. A missing key counts as an empty set. */
    @SafeVarargs
    public final Command<Set<V>> sdiff(K... keys) {
        return sdiff(Arrays.asList(keys));
    }

    /** Returns the members of the first of one or more sets that are in none of the others. */
    public Command<Set<V>> sdiff(Collection<? extends K> keys) {
        return read("SDIFF").keys(keys).returns(setFor(keys, set(value())));
    }

    /** Replaces the destination with what the first set has and the others lack, and returns its size. */
    @SafeVarargs
    public final Command<Long> sdiffstore(K destination, K... keys) {
        return sdiffstore(destination, Arrays.asList(keys));
    }

    /** Replaces the destination with what the first set has and the others lack, and returns its size. */
    public Command<Long> sdiffstore(K destination, Collection<? extends K> keys) {
        return write("SDIFFSTORE").key(destination).keys(keys).returns(LONG);
    }
}
