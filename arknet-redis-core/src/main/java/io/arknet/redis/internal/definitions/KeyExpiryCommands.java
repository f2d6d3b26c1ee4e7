package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;

import io.arknet.redis.Command;
import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Times;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;

/** When keys expire. */
public final class KeyExpiryCommands<K, V> extends Definitions<K, V> {
    public KeyExpiryCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Makes a key expire after so many seconds; zero or less deletes it. Returns false if it does not exist. */
    public Command<Boolean> expire(K key, long seconds) {
        return write("EXPIRE").key(key).arg(seconds).returns(BOOLEAN);
    }

    /** Makes a key expire after so many seconds. Returns false if it does not exist or the condition fails. */
    public Command<Boolean> expire(K key, long seconds, ExpireCondition condition) {
        return write("EXPIRE")
                .key(key)
                .arg(seconds)
                .args(Expiries.keywords(condition))
                .returns(BOOLEAN);
    }

    /** Makes a key expire after a time ({@code PEXPIRE}); zero deletes it. Returns false if it does not exist. */
    public Command<Boolean> expire(K key, Duration ttl) {
        return after(key, ttl).returns(BOOLEAN);
    }

    /** Makes a key expire after a time ({@code PEXPIRE}). Returns false if it does not exist or the condition fails. */
    public Command<Boolean> expire(K key, Duration ttl, ExpireCondition condition) {
        return after(key, ttl).args(Expiries.keywords(condition)).returns(BOOLEAN);
    }

    /** Makes a key expire at a Unix time in seconds; a past one deletes it. Returns false if it does not exist. */
    public Command<Boolean> expireat(K key, long epochSeconds) {
        return write("EXPIREAT").key(key).arg(epochSeconds).returns(BOOLEAN);
    }

    /**
     * Makes a key expire at a time on the server's clock ({@code PEXPIREAT}); a past one deletes it. Returns false if
     * it does not exist.
     */
    public Command<Boolean> expireat(K key, Instant time) {
        return at(key, time).returns(BOOLEAN);
    }

    /**
     * Makes a key expire at a time on the server's clock ({@code PEXPIREAT}). Returns false if it does not exist or
     * the condition fails.
     */
    public Command<Boolean> expireat(K key, Instant time, ExpireCondition condition) {
        return at(key, time).args(Expiries.keywords(condition)).returns(BOOLEAN);
    }

    /** Makes a key expire at a Unix time in seconds. Returns false if it does not exist or the condition fails. */
    public Command<Boolean> expireat(K key, long epochSeconds, ExpireCondition condition) {
        return write("EXPIREAT")
                .key(key)
                .arg(epochSeconds)
                .args(Expiries.keywords(condition))
                .returns(BOOLEAN);
    }

    /** Removes a key's expiry. Returns false if it has none or does not exist. */
    public Command<Boolean> persist(K key) {
        return write("PERSIST").key(key).returns(BOOLEAN);
    }

    /** Returns how long a key has left, to the nearest second, which may be zero. */
    public Command<TimeToLive> ttl(K key) {
        return read("TTL").key(key).returns(Expiries.TTL_SECONDS);
    }

    /** Returns how long a key has left, to the millisecond. */
    public Command<TimeToLive> pttl(K key) {
        return read("PTTL").key(key).returns(Expiries.TTL_MILLIS);
    }

    /** Returns when a key expires, to the nearest second. */
    public Command<ExpiryTime> expiretime(K key) {
        return read("EXPIRETIME").key(key).returns(Expiries.TIME_SECONDS);
    }

    /** Returns when a key expires, to the millisecond. */
    public Command<ExpiryTime> pexpiretime(K key) {
        return read("PEXPIRETIME").key(key).returns(Expiries.TIME_MILLIS);
    }

    private Arguments<K, V> after(K key, Duration ttl) {
        return write("PEXPIRE").key(key).arg(Times.millis(ttl));
    }

    private Arguments<K, V> at(K key, Instant time) {
        return write("PEXPIREAT").key(key).arg(Expiries.epochMillis(time));
    }
}
