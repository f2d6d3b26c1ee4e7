package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import org.jspecify.annotations.Nullable;

/** Strings and counters. */
public final class StringCommands<K, V> extends Definitions<K, V> {
    public StringCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns the value of a key, or null if it does not exist. */
    public Command<@Nullable V> get(K key) {
        return read("GET").key(key).returns(nullableValue());
    }

    /** Sets a key, whatever it held, and removes its expiry. */
    public Command<Void> set(K key, V value) {
        return write("SET").key(key).value(value).returns(OK);
    }

    /** Adds one to a counter, which starts at zero, and returns the new value. */
    public Command<Long> incr(K key) {
        return write("INCR").key(key).returns(LONG);
    }

    /** Adds to a counter, which starts at zero, and returns the new value. */
    public Command<Long> incrby(K key, long increment) {
        return write("INCRBY").key(key).arg(increment).returns(LONG);
    }

    /** Subtracts from a counter, which starts at zero, and returns the new value. */
    public Command<Long> decrby(K key, long decrement) {
        return write("DECRBY").key(key).arg(decrement).returns(LONG);
    }
}
