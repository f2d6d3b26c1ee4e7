package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.OK_OR_NULL;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.args.ValueCondition;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Times;
import io.arknet.redis.result.LcsMatches;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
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

    /** Deletes a key and returns its value, or null if it does not exist. */
    public Command<@Nullable V> getdel(K key) {
        return write("GETDEL").key(key).returns(nullableValue());
    }

    /** Returns the value of a key, or null if it does not exist, and makes it expire after a positive time. */
    public Command<@Nullable V> getex(K key, Duration ttl) {
        return write("GETEX").key(key).option("PX", Times.millis(ttl)).returns(nullableValue());
    }

    /** Returns the value of a key, or null if it does not exist, and makes it expire at a time on the server's clock. */
    public Command<@Nullable V> getex(K key, Instant time) {
        return write("GETEX")
                .key(key)
                .option("PXAT", Expiries.epochMillis(time))
                .returns(nullableValue());
    }

    /** Returns the value of a key, or null if it does not exist, and removes its expiry. */
    public Command<@Nullable V> getexPersist(K key) {
        return write("GETEX").key(key).arg("PERSIST").returns(nullableValue());
    }

    /** Returns the values of keys in the order given, with null for each that does not exist or is not a string. */
    @SafeVarargs
    public final Command<List<@Nullable V>> mget(K... keys) {
        return mget(Arrays.asList(keys));
    }

    /** Returns the values of one or more keys in order, with null for each that does not exist or is not a string. */
    public Command<List<@Nullable V>> mget(Collection<? extends K> keys) {
        return read("MGET").keys(keys).returns(listFor(keys, list(nullableValue())));
    }

    /** Sets a key, whatever it held, and removes its expiry. */
    public Command<Void> set(K key, V value) {
        return write("SET").key(key).value(value).returns(OK);
    }

    /** Sets a key, whatever it held, to expire after a positive time. */
    public Command<Void> set(K key, V value, Duration ttl) {
        return setting(key, value, SetOptions.always().expireAfter(ttl)).returns(OK);
    }

    /** Sets a key, or returns false if the options' condition fails. */
    public Command<Boolean> set(K key, V value, SetOptions options) {
        return setting(key, value, options).returns(OK_OR_NULL);
    }

    /** Sets a key, removes its expiry, and returns its old value, or null if it did not exist. */
    public Command<@Nullable V> setGet(K key, V value) {
        return setGet(key, value, SetOptions.always());
    }

    /** Sets a key if the options' condition holds. Either way returns the value from before, or null if there was none. */
    public Command<@Nullable V> setGet(K key, V value, SetOptions options) {
        return setting(key, value, options).arg("GET").returns(nullableValue());
    }

    /**
     * Sets a key and removes its expiry, or returns false if its value fails the condition. Needs Redis 8.4 or, for
     * {@code equalTo}, Valkey 8.1.
     */
    public Command<Boolean> setIf(K key, V value, ValueCondition<? extends V> condition) {
        return setIf(key, value, condition, SetOptions.always());
    }

    /** As the other {@code setIf}, with the expiry of options that begin with {@code SetOptions.always()}. */
    public Command<Boolean> setIf(K key, V value, ValueCondition<? extends V> condition, SetOptions expiry) {
        return setting(key, value, condition, expiry).returns(OK_OR_NULL);
    }

    /** As {@code setIf}, but either way returns the value from before, or null if there was none. */
    public Command<@Nullable V> setGetIf(K key, V value, ValueCondition<? extends V> condition, SetOptions expiry) {
        return setting(key, value, condition, expiry).arg("GET").returns(nullableValue());
    }

    /** Deletes a string if it meets the condition, and tells whether it did. Needs Redis 8.4; Valkey has {@code delifeq}. */
    public Command<Boolean> delex(K key, ValueCondition<? extends V> condition) {
        return comparing(write("DELEX").key(key), condition).returns(BOOLEAN);
    }

    /** Deletes a string if it holds this value, and tells whether it did. Needs Valkey 9; Redis has {@code delex}. */
    public Command<Boolean> delifeq(K key, V value) {
        return write("DELIFEQ").key(key).value(value).returns(BOOLEAN);
    }

    /** Returns a string's XXH3 hash as 16 hexadecimal digits, or null if it does not exist. Needs Redis 8.4. */
    public Command<@Nullable String> digest(K key) {
        return read("DIGEST").key(key).returns(nullable(TEXT));
    }

    /** The older form of {@code setGet}: sets a key and returns its old value, or null if it did not exist. */
    public Command<@Nullable V> getset(K key, V value) {
        return write("GETSET").key(key).value(value).returns(nullableValue());
    }

    /** Sets a key, or returns false if it exists. */
    public Command<Boolean> setnx(K key, V value) {
        return write("SETNX").key(key).value(value).returns(BOOLEAN);
    }

    /** Sets a key, whatever it held, to expire after a positive number of seconds. */
    public Command<Void> setex(K key, long seconds, V value) {
        return write("SETEX").key(key).arg(seconds).value(value).returns(OK);
    }

    /** Sets a key, whatever it held, to expire after a positive number of milliseconds. */
    public Command<Void> psetex(K key, long milliseconds, V value) {
        return write("PSETEX").key(key).arg(milliseconds).value(value).returns(OK);
    }

    /** Sets one or more keys at once and removes their expiry. */
    public Command<Void> mset(Map<? extends K, ? extends V> entries) {
        return withEntries(write("MSET"), entries).returns(entries.isEmpty() ? unsent(() -> null) : OK);
    }

    /** Sets one or more keys at once, or sets none and returns false if any of them exists. */
    public Command<Boolean> msetnx(Map<? extends K, ? extends V> entries) {
        return withEntries(write("MSETNX"), entries).returns(entries.isEmpty() ? unsent(() -> true) : BOOLEAN);
    }

    /** Sets keys at once, to expire after a positive time. Needs Redis 8.4 or Valkey 9.1. */
    public Command<Void> msetex(Map<? extends K, ? extends V> entries, Duration ttl) {
        return settingAll(entries, SetOptions.always().expireAfter(ttl))
                .returns(entries.isEmpty() ? unsent(() -> null) : OK);
    }

    /** Sets keys at once, or sets none and returns false if any fails the options' condition. Needs Redis 8.4 or Valkey 9.1. */
    public Command<Boolean> msetex(Map<? extends K, ? extends V> entries, SetOptions options) {
        return settingAll(entries, options).returns(entries.isEmpty() ? unsent(() -> true) : BOOLEAN);
    }

    /** Adds one to a counter, which starts at zero, and returns the new value. */
    public Command<Long> incr(K key) {
        return write("INCR").key(key).returns(LONG);
    }

    /** Adds to a counter, which starts at zero, and returns the new value. */
    public Command<Long> incrby(K key, long increment) {
        return write("INCRBY").key(key).arg(increment).returns(LONG);
    }

    /** Adds to a number, which starts at zero, and returns the new value. Fails if that would not be finite. */
    public Command<Double> incrbyfloat(K key, double increment) {
        return write("INCRBYFLOAT").key(key).arg(increment).returns(DOUBLE);
    }

    /** Subtracts one from a counter, which starts at zero, and returns the new value. */
    public Command<Long> decr(K key) {
        return write("DECR").key(key).returns(LONG);
    }

    /** Subtracts from a counter, which starts at zero, and returns the new value. */
    public Command<Long> decrby(K key, long decrement) {
        return write("DECRBY").key(key).arg(decrement).returns(LONG);
    }

    /** Adds to the end of a string, which starts empty, and returns its new length in bytes. */
    public Command<Long> append(K key, V value) {
        return write("APPEND").key(key).value(value).returns(LONG);
    }

    /** Returns the length of a string in bytes, or zero if it does not exist. */
    public Command<Long> strlen(K key) {
        return read("STRLEN").key(key).returns(LONG);
    }

    /**
     * Returns the bytes from start to end, both included, where -1 is the last. A missing key gives an empty value.
     * The range can split a UTF-8 character.
     */
    public Command<V> getrange(K key, long start, long end) {
        return read("GETRANGE").key(key).arg(start).arg(end).returns(value());
    }

    /** Overwrites a string from a byte offset on, filling any gap with zero bytes, and returns its new length. */
    public Command<Long> setrange(K key, long offset, V value) {
        return write("SETRANGE").key(key).arg(offset).value(value).returns(LONG);
    }

    /** Returns the longest common subsequence of two strings, compared byte by byte. A missing key counts as empty. */
    public Command<V> lcs(K first, K second) {
        return read("LCS").key(first).key(second).returns(value());
    }

    /** Returns the length in bytes of the longest common subsequence of two strings. A missing key counts as empty. */
    public Command<Long> lcsLen(K first, K second) {
        return read("LCS").key(first).key(second).arg("LEN").returns(LONG);
    }

    /** Returns where two strings have their longest common subsequence. A missing key counts as empty. */
    public Command<LcsMatches> lcsIdx(K first, K second) {
        return lcsIdx(first, second, 0);
    }

    /** Returns where two strings have their longest common subsequence, leaving out runs shorter than the minimum. */
    public Command<LcsMatches> lcsIdx(K first, K second, long minMatchLength) {
        return read("LCS")
                .key(first)
                .key(second)
                .arg("IDX")
                .option("MINMATCHLEN", minMatchLength)
                .returns(LcsDecoder::matches);
    }

    private Arguments<K, V> setting(K key, V value, SetOptions options) {
        return Expiries.setOptions(write("SET").key(key).value(value), options, "NX", "XX");
    }

    private Arguments<K, V> setting(K key, V value, ValueCondition<? extends V> condition, SetOptions options) {
        if (options.condition() != SetOptions.Condition.ALWAYS) {
            throw new IllegalArgumentException("SET takes one condition; give the expiry with SetOptions.always()");
        }
        return comparing(setting(key, value, options), condition);
    }

    private Arguments<K, V> comparing(Arguments<K, V> command, ValueCondition<? extends V> condition) {
        V value = condition.value();
        return value != null
                ? command.arg(condition.negated() ? "IFNE" : "IFEQ").value(value)
                : command.option(condition.negated() ? "IFDNE" : "IFDEQ", condition.digest());
    }

    private Arguments<K, V> settingAll(Map<? extends K, ? extends V> entries, SetOptions options) {
        return Expiries.setOptions(withEntries(write("MSETEX").arg(entries.size()), entries), options, "NX", "XX");
    }

    private Arguments<K, V> withEntries(Arguments<K, V> command, Map<? extends K, ? extends V> entries) {
        entries.forEach((key, value) -> command.key(key).value(value));
        return command;
    }
}
