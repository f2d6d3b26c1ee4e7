package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.arknet.redis.args.SetOptions;
import io.arknet.redis.args.ValueCondition;
import java.time.Duration;
import java.time.Instant;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.core.types.Expiration;

/** Spring's conditions and expiries as the client's options. */
final class WriteOptions {
    private WriteOptions() {}

    static ValueCondition<byte[]> comparing(CompareCondition condition) {
        byte[] operand = condition.getValue().asBytes();
        boolean equal = condition.getOperator() == CompareCondition.ComparisonOperator.EQUALS;
        if (condition.getComparison() == CompareCondition.ComparisonFunction.DIGEST) {
            String digest = new String(operand, US_ASCII);
            return equal ? ValueCondition.digestEqualTo(digest) : ValueCondition.digestNotEqualTo(digest);
        }
        return equal ? ValueCondition.equalTo(operand) : ValueCondition.notEqualTo(operand);
    }

    static SetOptions expiring(SetOptions options, Expiration expiration) {
        if (expiration.isPersistent()) {
            return options;
        } else if (expiration.isKeepTtl()) {
            return options.keepTtl();
        }
        long millis = expiration.getExpirationTimeInMilliseconds();
        // A hash field may be given no time at all, and is then deleted at once.
        return expiration.isUnixTimestamp() || millis == 0
                ? options.expireAt(Instant.ofEpochMilli(millis))
                : options.expireAfter(Duration.ofMillis(millis));
    }
}
