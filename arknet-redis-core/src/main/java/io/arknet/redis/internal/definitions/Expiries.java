package io.arknet.redis.internal.definitions;

import io.arknet.redis.args.ExpireCondition;
import io.arknet.redis.args.SetOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.command.Times;
import io.arknet.redis.result.ExpiryChange;
import io.arknet.redis.result.ExpiryTime;
import io.arknet.redis.result.TimeToLive;
import java.time.Duration;
import java.time.Instant;
import java.util.function.LongFunction;

/** Expiry as the commands for keys, strings and hash fields send and receive it. */
final class Expiries {
    static final Decoder<TimeToLive> TTL_SECONDS = timeToLive(Duration::ofSeconds);
    static final Decoder<TimeToLive> TTL_MILLIS = timeToLive(Duration::ofMillis);
    static final Decoder<ExpiryTime> TIME_SECONDS = expiryTime(Instant::ofEpochSecond);
    static final Decoder<ExpiryTime> TIME_MILLIS = expiryTime(Instant::ofEpochMilli);

    static final Decoder<ExpiryChange> CHANGE = in -> {
        long code = in.integer();
        return switch (Math.toIntExact(code)) {
            case -2 -> ExpiryChange.MISSING;
            case -1, 0 -> ExpiryChange.UNCHANGED;
            case 1 -> ExpiryChange.CHANGED;
            case 2 -> ExpiryChange.DELETED;
            default -> throw new IllegalStateException("expected the outcome for a field but found " + code);
        };
    };

    private static final long NO_EXPIRY = -1;

    private Expiries() {}

    /** At least 1, so that all past times act alike: {@code SET} refuses zero, and to {@code RESTORE} it is "never". */
    static long epochMillis(Instant time) {
        return time.isAfter(Instant.EPOCH) ? Math.max(1, time.toEpochMilli()) : 1;
    }

    /** Writes the options' condition with the command's own keywords, and then their expiry. */
    static <K, V> Arguments<K, V> setOptions(
            Arguments<K, V> to, SetOptions options, String ifAbsent, String ifPresent) {
        Duration ttl = options.ttl();
        Instant expiresAt = options.expiresAt();
        return to.flag(ifAbsent, options.condition() == SetOptions.Condition.IF_ABSENT)
                .flag(ifPresent, options.condition() == SetOptions.Condition.IF_PRESENT)
                .option("PX", ttl == null ? null : Times.millis(ttl))
                .option("PXAT", expiresAt == null ? null : epochMillis(expiresAt))
                .flag("KEEPTTL", options.keepsTtl());
    }

    static String[] keywords(ExpireCondition condition) {
        return condition.name().split("_", -1);
    }

    private static Decoder<TimeToLive> timeToLive(LongFunction<Duration> unit) {
        return orAbsence(count -> new TimeToLive(true, unit.apply(count)), TimeToLive.PERSISTENT, TimeToLive.MISSING);
    }

    private static Decoder<ExpiryTime> expiryTime(LongFunction<Instant> unit) {
        return orAbsence(count -> new ExpiryTime(true, unit.apply(count)), ExpiryTime.PERSISTENT, ExpiryTime.MISSING);
    }

    private static <T> Decoder<T> orAbsence(LongFunction<T> expiring, T persistent, T missing) {
        return in -> {
            long count = in.integer();
            if (count >= 0) {
                return expiring.apply(count);
            }
            return count == NO_EXPIRY ? persistent : missing;
        };
    }
}
