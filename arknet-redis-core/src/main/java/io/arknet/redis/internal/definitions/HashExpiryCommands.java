package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.command.Times;
import io.arknet.redis.result.ExpiryChange;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Hash fields that expire. A list has one result for each field, in the order given. */
public final class HashExpiryCommands<K, V> extends Definitions<K, V> {
    public HashExpiryCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * Makes fields expire after so many seconds; zero deletes them. Returns what became of each. Needs Redis 7.4 or
     * Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpire(K key, long seconds, K... fields) {
        return hexpire(key, seconds, Arrays.asList(fields));
    }

    /**
     * Makes fields expire after so many seconds; zero deletes them. Returns what became of each. Needs Redis 7.4 or
     * Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpire(K key, long seconds, Collection<? extends K> fields) {
        return forEach(write("HEXPIRE").key(key).arg(seconds), fields, Expiries.CHANGE);
    }

    /** As {@code hexpire} in seconds, for the fields that meet the condition. Needs Redis 7.4 or Valkey 9. */
    public Command<List<ExpiryChange>> hexpire(
            K key, long seconds, ExpireCondition condition, Collection<? extends K> fields) {
        return forEach(write("HEXPIRE").key(key).arg(seconds).arg(forFields(condition)), fields, Expiries.CHANGE);
    }

    /**
     * Makes fields expire after a time ({@code HPEXPIRE}); zero deletes them. Returns what became of each. Setting a
     * field again removes its expiry. Needs Redis 7.4 or Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpire(K key, Duration ttl, K... fields) {
        return hexpire(key, ttl, Arrays.asList(fields));
    }

    /**
     * Makes one or more fields expire after a time ({@code HPEXPIRE}); zero deletes them. Returns what became of each.
     * Needs Redis 7.4 or Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpire(K key, Duration ttl, Collection<? extends K> fields) {
        return forEach(after(key, ttl), fields, Expiries.CHANGE);
    }

    /**
     * Makes the fields that meet the condition expire after a time ({@code HPEXPIRE}). Returns what became of each.
     * Needs Redis 7.4 or Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpire(K key, Duration ttl, ExpireCondition condition, K... fields) {
        return hexpire(key, ttl, condition, Arrays.asList(fields));
    }

    /**
     * Makes the fields that meet the condition expire after a time ({@code HPEXPIRE}). Returns what became of each.
     * Needs Redis 7.4 or Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpire(
            K key, Duration ttl, ExpireCondition condition, Collection<? extends K> fields) {
        return forEach(after(key, ttl).arg(forFields(condition)), fields, Expiries.CHANGE);
    }

    /**
     * Makes fields expire at a Unix time in seconds; a past one deletes them. Returns what became of each. Needs Redis
     * 7.4 or Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpireat(K key, long epochSeconds, K... fields) {
        return hexpireat(key, epochSeconds, Arrays.asList(fields));
    }

    /**
     * Makes fields expire at a Unix time in seconds; a past one deletes them. Returns what became of each. Needs Redis
     * 7.4 or Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpireat(K key, long epochSeconds, Collection<? extends K> fields) {
        return forEach(write("HEXPIREAT").key(key).arg(epochSeconds), fields, Expiries.CHANGE);
    }

    /** As {@code hexpireat} in seconds, for the fields that meet the condition. Needs Redis 7.4 or Valkey 9. */
    public Command<List<ExpiryChange>> hexpireat(
            K key, long epochSeconds, ExpireCondition condition, Collection<? extends K> fields) {
        return forEach(
                write("HEXPIREAT").key(key).arg(epochSeconds).arg(forFields(condition)), fields, Expiries.CHANGE);
    }

    /**
     * Makes fields expire at a time on the server's clock ({@code HPEXPIREAT}); a past one deletes them. Returns what
     * became of each. Needs Redis 7.4 or Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpireat(K key, Instant time, K... fields) {
        return hexpireat(key, time, Arrays.asList(fields));
    }

    /**
     * Makes one or more fields expire at a time on the server's clock ({@code HPEXPIREAT}); a past one deletes them.
     * Returns what became of each. Needs Redis 7.4 or Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpireat(K key, Instant time, Collection<? extends K> fields) {
        return forEach(at(key, time), fields, Expiries.CHANGE);
    }

    /**
     * Makes the fields that meet the condition expire at a time on the server's clock ({@code HPEXPIREAT}). Returns
     * what became of each. Needs Redis 7.4 or Valkey 9.
     */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hexpireat(K key, Instant time, ExpireCondition condition, K... fields) {
        return hexpireat(key, time, condition, Arrays.asList(fields));
    }

    /**
     * Makes the fields that meet the condition expire at a time on the server's clock ({@code HPEXPIREAT}). Returns
     * what became of each. Needs Redis 7.4 or Valkey 9.
     */
    public Command<List<ExpiryChange>> hexpireat(
            K key, Instant time, ExpireCondition condition, Collection<? extends K> fields) {
        return forEach(at(key, time).arg(forFields(condition)), fields, Expiries.CHANGE);
    }

    /** Removes the expiry of fields, and returns what became of each. Needs Redis 7.4 or Valkey 9. */
    @SafeVarargs
    public final Command<List<ExpiryChange>> hpersist(K key, K... fields) {
        return hpersist(key, Arrays.asList(fields));
    }

    /** Removes the expiry of fields, and returns what became of each. Needs Redis 7.4 or Valkey 9. */
    public Command<List<ExpiryChange>> hpersist(K key, Collection<? extends K> fields) {
        return forEach(write("HPERSIST").key(key), fields, Expiries.CHANGE);
    }

    /** Returns how long each field has left, in whole seconds. Needs Redis 7.4 or Valkey 9. */
    @SafeVarargs
    public final Command<List<TimeToLive>> httl(K key, K... fields) {
        return httl(key, Arrays.asList(fields));
    }

    /** Returns how long each field has left, in whole seconds. Needs Redis 7.4 or Valkey 9. */
    public Command<List<TimeToLive>> httl(K key, Collection<? extends K> fields) {
        return forEach(read("HTTL").key(key), fields, Expiries.TTL_SECONDS);
    }

    /** Returns how long each field has left, to the millisecond. Needs Redis 7.4 or Valkey 9. */
    @SafeVarargs
    public final Command<List<TimeToLive>> hpttl(K key, K... fields) {
        return hpttl(key, Arrays.asList(fields));
    }

    /** Returns how long each field has left, to the millisecond. Needs Redis 7.4 or Valkey 9. */
    public Command<List<TimeToLive>> hpttl(K key, Collection<? extends K> fields) {
        return forEach(read("HPTTL").key(key), fields, Expiries.TTL_MILLIS);
    }

    /** Returns when each field expires, in whole seconds. Needs Redis 7.4 or Valkey 9. */
    @SafeVarargs
    public final Command<List<ExpiryTime>> hexpiretime(K key, K... fields) {
        return hexpiretime(key, Arrays.asList(fields));
    }

    /** Returns when each field expires, in whole seconds. Needs Redis 7.4 or Valkey 9. */
    public Command<List<ExpiryTime>> hexpiretime(K key, Collection<? extends K> fields) {
        return forEach(read("HEXPIRETIME").key(key), fields, Expiries.TIME_SECONDS);
    }

    /** Returns when each field expires, to the millisecond. Needs Redis 7.4 or Valkey 9. */
    @SafeVarargs
    public final Command<List<ExpiryTime>> hpexpiretime(K key, K... fields) {
        return hpexpiretime(key, Arrays.asList(fields));
    }

    /** Returns when each field expires, to the millisecond. Needs Redis 7.4 or Valkey 9. */
    public Command<List<ExpiryTime>> hpexpiretime(K key, Collection<? extends K> fields) {
        return forEach(read("HPEXPIRETIME").key(key), fields, Expiries.TIME_MILLIS);
    }

    /** Returns the fields' values, null where missing, and makes them expire after a time. Needs Redis 8 or Valkey 9. */
    @SafeVarargs
    public final Command<List<@Nullable V>> hgetex(K key, Duration ttl, K... fields) {
        return hgetex(key, ttl, Arrays.asList(fields));
    }

    /** Returns the fields' values, null where missing, and makes them expire after a time. Needs Redis 8 or Valkey 9. */
    public Command<List<@Nullable V>> hgetex(K key, Duration ttl, Collection<? extends K> fields) {
        return forEach(write("HGETEX").key(key).option("PX", Times.millis(ttl)), fields, nullableValue());
    }

    /** Returns the fields' values, null where missing, and makes them expire at a time. Needs Redis 8 or Valkey 9. */
    @SafeVarargs
    public final Command<List<@Nullable V>> hgetex(K key, Instant time, K... fields) {
        return hgetex(key, time, Arrays.asList(fields));
    }

    /** Returns the fields' values, null where missing, and makes them expire at a time. Needs Redis 8 or Valkey 9. */
    public Command<List<@Nullable V>> hgetex(K key, Instant time, Collection<? extends K> fields) {
        return forEach(write("HGETEX").key(key).option("PXAT", Expiries.epochMillis(time)), fields, nullableValue());
    }

    /** Returns the fields' values, null where missing, and removes their expiry. Needs Redis 8 or Valkey 9. */
    @SafeVarargs
    public final Command<List<@Nullable V>> hgetexPersist(K key, K... fields) {
        return hgetexPersist(key, Arrays.asList(fields));
    }

    /** Returns the fields' values, null where missing, and removes their expiry. Needs Redis 8 or Valkey 9. */
    public Command<List<@Nullable V>> hgetexPersist(K key, Collection<? extends K> fields) {
        return forEach(write("HGETEX").key(key).arg("PERSIST"), fields, nullableValue());
    }

    /** Returns the fields' values, null where missing, and leaves their expiry alone. Needs Redis 8 or Valkey 9. */
    public Command<List<@Nullable V>> hgetex(K key, Collection<? extends K> fields) {
        return forEach(write("HGETEX").key(key), fields, nullableValue());
    }

    /** Deletes fields and returns their values, null where missing. Needs Redis 8 or Valkey 9.1. */
    @SafeVarargs
    public final Command<List<@Nullable V>> hgetdel(K key, K... fields) {
        return hgetdel(key, Arrays.asList(fields));
    }

    /** Deletes fields and returns their values, null where missing. Needs Redis 8 or Valkey 9.1. */
    public Command<List<@Nullable V>> hgetdel(K key, Collection<? extends K> fields) {
        return forEach(write("HGETDEL").key(key), fields, nullableValue());
    }

    /** Sets fields to expire after a positive time. Needs Redis 8 or Valkey 9. */
    public Command<Void> hsetex(K key, Map<? extends K, ? extends V> entries, Duration ttl) {
        return setting(key, entries, SetOptions.always().expireAfter(ttl))
                .returns(entries.isEmpty() ? unsent(() -> null) : OK);
    }

    /** Sets fields, or sets none and returns false if any fails the options' condition. Needs Redis 8 or Valkey 9. */
    public Command<Boolean> hsetex(K key, Map<? extends K, ? extends V> entries, SetOptions options) {
        return setting(key, entries, options).returns(entries.isEmpty() ? unsent(() -> true) : BOOLEAN);
    }

    private Arguments<K, V> setting(K key, Map<? extends K, ? extends V> entries, SetOptions options) {
        Arguments<K, V> command = Expiries.setOptions(write("HSETEX").key(key), options, "FNX", "FXX")
                .option("FIELDS", entries.size());
        entries.forEach((field, value) -> command.field(field).value(value));
        return command;
    }

    private Arguments<K, V> after(K key, Duration ttl) {
        return write("HPEXPIRE").key(key).arg(Times.millis(ttl));
    }

    private Arguments<K, V> at(K key, Instant time) {
        return write("HPEXPIREAT").key(key).arg(Expiries.epochMillis(time));
    }

    private static ExpireCondition forFields(ExpireCondition condition) {
        if (condition == ExpireCondition.XX_LT) {
            throw new IllegalArgumentException("The condition for hash fields is NX, XX, GT or LT, not XX_LT");
        }
        return condition;
    }

    private <T extends @Nullable Object> Command<List<T>> forEach(
            Arguments<K, V> command, Collection<? extends K> fields, Decoder<T> result) {
        return command.arg("FIELDS").arg(fields.size()).fields(fields).returns(listFor(fields, list(result)));
    }
}
