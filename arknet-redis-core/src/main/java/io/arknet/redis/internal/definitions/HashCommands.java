package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.pairs;
import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.KeyValue;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hashes. Their fields go through the key codec. */
public final class HashCommands<K, V> extends Definitions<K, V> {
    public HashCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Sets a field of a hash. Returns true if the field is new, and false if it was overwritten. */
    public Command<Boolean> hset(K key, K field, V value) {
        return write("HSET").key(key).field(field).value(value).returns(BOOLEAN);
    }

    /** Sets one or more fields of a hash and returns how many are new. */
    public Command<Long> hset(K key, Map<? extends K, ? extends V> entries) {
        return withFields(write("HSET").key(key), entries).returns(countFor(entries.keySet()));
    }

    /** The older form of {@code hset}: sets one or more fields of a hash. */
    public Command<Void> hmset(K key, Map<? extends K, ? extends V> entries) {
        return withFields(write("HMSET").key(key), entries).returns(entries.isEmpty() ? unsent(() -> null) : OK);
    }

    /** Sets a field of a hash, or returns false if the field exists. */
    public Command<Boolean> hsetnx(K key, K field, V value) {
        return write("HSETNX").key(key).field(field).value(value).returns(BOOLEAN);
    }

    /** Returns the value of a field, or null if it or the hash does not exist. */
    public Command<@Nullable V> hget(K key, K field) {
        return read("HGET").key(key).field(field).returns(nullableValue());
    }

    /** Returns the values of fields in the order given, with null for each that does not exist. */
    @SafeVarargs
    public final Command<List<@Nullable V>> hmget(K key, K... fields) {
        return hmget(key, Arrays.asList(fields));
    }

    /** Returns the values of one or more fields in order, with null for each that does not exist. */
    public Command<List<@Nullable V>> hmget(K key, Collection<? extends K> fields) {
        return read("HMGET").key(key).fields(fields).returns(listFor(fields, list(nullableValue())));
    }

    /**
     * Returns all fields and values of a hash, or none if it does not exist. Fields that are byte arrays cannot be
     * looked up in the map, since arrays compare by identity: iterate over it.
     */
    public Command<Map<K, V>> hgetall(K key) {
        return read("HGETALL").key(key).returns(map(key(), value()));
    }

    /** Returns the fields of a hash, or none if it does not exist. */
    public Command<List<K>> hkeys(K key) {
        return read("HKEYS").key(key).returns(list(key()));
    }

    /** Returns the values of a hash, or none if it does not exist. */
    public Command<List<V>> hvals(K key) {
        return read("HVALS").key(key).returns(list(value()));
    }

    /** Deletes fields and returns how many existed. The hash goes with its last field. */
    @SafeVarargs
    public final Command<Long> hdel(K key, K... fields) {
        return hdel(key, Arrays.asList(fields));
    }

    /** Deletes one or more fields and returns how many existed. The hash goes with its last field. */
    public Command<Long> hdel(K key, Collection<? extends K> fields) {
        return write("HDEL").key(key).fields(fields).returns(countFor(fields));
    }

    /** Returns whether a hash exists and has this field. */
    public Command<Boolean> hexists(K key, K field) {
        return read("HEXISTS").key(key).field(field).returns(BOOLEAN);
    }

    /** Returns how many fields a hash has, or zero if it does not exist. */
    public Command<Long> hlen(K key) {
        return read("HLEN").key(key).returns(LONG);
    }

    /** Returns the length in bytes of a field's value, or zero if it does not exist. */
    public Command<Long> hstrlen(K key, K field) {
        return read("HSTRLEN").key(key).field(field).returns(LONG);
    }

    /** Adds to a counter in a field, which starts at zero, and returns the new value. */
    public Command<Long> hincrby(K key, K field, long increment) {
        return write("HINCRBY").key(key).field(field).arg(increment).returns(LONG);
    }

    /** Adds to a number in a field, which starts at zero, and returns the new value. Fails if that would not be finite. */
    public Command<Double> hincrbyfloat(K key, K field, double increment) {
        return write("HINCRBYFLOAT").key(key).field(field).arg(increment).returns(DOUBLE);
    }

    /** Returns a field picked at random, or null if the hash does not exist. */
    public Command<@Nullable K> hrandfield(K key) {
        return read("HRANDFIELD").key(key).returns(nullable(key()));
    }

    /**
     * Returns up to {@code count} different fields picked at random, or none if the hash does not exist. A negative
     * count gives exactly that many, which may repeat.
     */
    public Command<List<K>> hrandfield(K key, long count) {
        return read("HRANDFIELD").key(key).arg(count).returns(list(key()));
    }

    /** As {@code hrandfield} with a count, giving each field with its value. */
    public Command<List<KeyValue<K, V>>> hrandfieldWithValues(K key, long count) {
        return read("HRANDFIELD").key(key).arg(count).arg("WITHVALUES").returns(pairs(key(), value(), KeyValue::new));
    }

    private Arguments<K, V> withFields(Arguments<K, V> command, Map<? extends K, ? extends V> entries) {
        entries.forEach((field, value) -> command.field(field).value(value));
        return command;
    }
}
