package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.BYTES;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.nullable;

import io.arknet.redis.Command;
import io.arknet.redis.args.CopyOptions;
import io.arknet.redis.args.RestoreOptions;
import io.arknet.redis.args.SortOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Times;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Commands for keys of any type. */
public final class KeyCommands<K, V> extends Definitions<K, V> {
    public KeyCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Deletes keys and returns how many existed. */
    @SafeVarargs
    public final Command<Long> del(K... keys) {
        return del(Arrays.asList(keys));
    }

    /** Deletes one or more keys and returns how many existed. */
    public Command<Long> del(Collection<? extends K> keys) {
        return write("DEL").keys(keys).returns(countFor(keys));
    }

    /** Deletes keys, freeing their memory in the background, and returns how many existed. */
    @SafeVarargs
    public final Command<Long> unlink(K... keys) {
        return unlink(Arrays.asList(keys));
    }

    /** Deletes one or more keys, freeing their memory in the background, and returns how many existed. */
    public Command<Long> unlink(Collection<? extends K> keys) {
        return write("UNLINK").keys(keys).returns(countFor(keys));
    }

    /** Returns how many of the keys exist. One that is given twice counts twice. */
    @SafeVarargs
    public final Command<Long> exists(K... keys) {
        return exists(Arrays.asList(keys));
    }

    /** Returns how many of one or more keys exist. One that is given twice counts twice. */
    public Command<Long> exists(Collection<? extends K> keys) {
        return read("EXISTS").keys(keys).returns(countFor(keys));
    }

    /** Marks keys as just used, which delays their eviction, and returns how many exist. */
    @SafeVarargs
    public final Command<Long> touch(K... keys) {
        return touch(Arrays.asList(keys));
    }

    /** Marks one or more keys as just used, which delays their eviction, and returns how many exist. */
    public Command<Long> touch(Collection<? extends K> keys) {
        return read("TOUCH").keys(keys).returns(countFor(keys));
    }

    /**
     * Returns a key's type: {@code string}, {@code list}, {@code set}, {@code zset}, {@code hash}, {@code stream}, a
     * module's own, or {@code none} if the key does not exist.
     */
    public Command<String> type(K key) {
        return read("TYPE").key(key).returns(TEXT);
    }

    /**
     * Returns the keys that match a glob pattern, in no order. The server serves nobody else while it looks at every
     * key, so scan a large database instead.
     */
    public Command<List<K>> keys(K pattern) {
        return read("KEYS").field(pattern).returns(list(key()));
    }

    /** Returns a key picked at random, or null if the database is empty. */
    public Command<@Nullable K> randomkey() {
        return read("RANDOMKEY").returns(nullable(key()));
    }

    /** Renames a key, which keeps its expiry and overwrites any key of the new name. Fails if it does not exist. */
    public Command<Void> rename(K key, K newKey) {
        return write("RENAME").key(key).key(newKey).returns(OK);
    }

    /** Renames a key, or returns false if the new name is taken. Fails if the key does not exist. */
    public Command<Boolean> renamenx(K key, K newKey) {
        return write("RENAMENX").key(key).key(newKey).returns(BOOLEAN);
    }

    /** Copies a key with its expiry. Returns false if it does not exist or the destination does. */
    public Command<Boolean> copy(K source, K destination) {
        return copy(source, destination, CopyOptions.defaults());
    }

    /** Copies a key with its expiry. Returns false if it does not exist or the destination may not be replaced. */
    public Command<Boolean> copy(K source, K destination, CopyOptions options) {
        return write("COPY")
                .key(source)
                .key(destination)
                .option("DB", options.database())
                .flag("REPLACE", options.replaces())
                .returns(BOOLEAN);
    }

    /** Moves a key to another database. Returns false if it does not exist here, or already does there. */
    public Command<Boolean> move(K key, int database) {
        return write("MOVE").key(key).arg(database).returns(BOOLEAN);
    }

    /** Returns a key's value in the server's own format, without its expiry, or null if it does not exist. */
    public Command<byte @Nullable []> dump(K key) {
        return read("DUMP").key(key).returns(nullable(BYTES));
    }

    /** Makes a key that never expires from what {@code dump} returned. Fails with {@code BUSYKEY} if it exists. */
    public Command<Void> restore(K key, byte[] dump) {
        return restore(key, dump, RestoreOptions.defaults());
    }

    /** Makes a key from what {@code dump} returned. A server may refuse the dump of a newer one. */
    public Command<Void> restore(K key, byte[] dump, RestoreOptions options) {
        Duration ttl = options.ttl();
        Instant expiresAt = options.expiresAt();
        Duration idleTime = options.idleTime();
        long relative = ttl == null ? 0 : Times.millis(ttl);
        return write("RESTORE")
                .key(key)
                .arg(expiresAt == null ? relative : Expiries.epochMillis(expiresAt))
                .bytes(dump.clone())
                .flag("REPLACE", options.replaces())
                .flag("ABSTTL", expiresAt != null)
                .option("IDLETIME", idleTime == null ? null : idleTime.toSeconds())
                .option("FREQ", options.frequency())
                .returns(OK);
    }

    /** Returns how the server stores a key, such as {@code listpack}, or null if it does not exist. */
    public Command<@Nullable String> objectEncoding(K key) {
        return read("OBJECT", "ENCODING").key(key).returns(nullable(TEXT));
    }

    /**
     * Returns a key's logarithmic access counter, or null if it does not exist. Fails unless the server's {@code
     * maxmemory-policy} is an LFU one.
     */
    public Command<@Nullable Long> objectFreq(K key) {
        return read("OBJECT", "FREQ").key(key).returns(nullable(LONG));
    }

    /**
     * Returns how long a key has gone unused, in whole seconds, or null if it does not exist. Fails if the server's
     * {@code maxmemory-policy} is an LFU one.
     */
    public Command<@Nullable Duration> objectIdletime(K key) {
        return read("OBJECT", "IDLETIME").key(key).returns(nullable(in -> Duration.ofSeconds(in.integer())));
    }

    /** Returns how many references the server holds to a key's value, or null if it does not exist. */
    public Command<@Nullable Long> objectRefcount(K key) {
        return read("OBJECT", "REFCOUNT").key(key).returns(nullable(LONG));
    }

    /**
     * Returns the elements of a list, set or sorted set in rising numeric order, or none if the key does not exist.
     * Fails if one is not a number.
     */
    public Command<List<V>> sort(K key) {
        return write("SORT").key(key).returns(list(value()));
    }

    /** Returns the sorted elements of a list, set or sorted set, with null where a {@code get} pattern finds nothing. */
    public Command<List<@Nullable V>> sort(K key, SortOptions options) {
        return sorting(write("SORT"), key, options).returns(list(nullableValue()));
    }

    /** As {@code sort}, in a form that a read-only replica accepts. */
    public Command<List<V>> sortRo(K key) {
        return read("SORT_RO").key(key).returns(list(value()));
    }

    /** As {@code sort} with options, in a form that a read-only replica accepts. */
    public Command<List<@Nullable V>> sortRo(K key, SortOptions options) {
        return sorting(read("SORT_RO"), key, options).returns(list(nullableValue()));
    }

    /** Replaces the destination with a list of the sorted elements and returns its length. If that is zero, deletes it. */
    public Command<Long> sortStore(K key, SortOptions options, K destination) {
        return sorting(write("SORT"), key, options)
                .arg("STORE")
                .key(destination)
                .returns(LONG);
    }

    private Arguments<K, V> sorting(Arguments<K, V> command, K key, SortOptions options) {
        command.key(key).option("BY", options.byPattern());
        if (options.offset() > 0 || options.count() >= 0) {
            command.arg("LIMIT").arg(options.offset()).arg(options.count());
        }
        options.getPatterns().forEach(pattern -> command.option("GET", pattern));
        return command.flag("DESC", options.isDescending()).flag("ALPHA", options.isAlpha());
    }
}
