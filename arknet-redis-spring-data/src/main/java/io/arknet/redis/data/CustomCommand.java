package io.arknet.redis.data;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.Arrays;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.connection.ExpirationOptions;
import org.springframework.data.redis.core.types.Expiration;

/**
 * Builds a command that the client has no typed method for, or whose method in Spring takes more than the typed one
 * does: binary patterns, IDs as free text, negative times.
 */
final class CustomCommand {
    private final Command.Builder builder;

    private CustomCommand(Command.Builder builder) {
        this.builder = builder;
    }

    static CustomCommand read(String name) {
        return new CustomCommand(Command.builder(name).readOnly());
    }

    static CustomCommand write(String name) {
        return new CustomCommand(Command.builder(name));
    }

    CustomCommand key(byte[] key) {
        builder.key(Codec.bytes(), key);
        return this;
    }

    CustomCommand keys(byte[][] keys) {
        Arrays.stream(keys).forEach(this::key);
        return this;
    }

    CustomCommand arg(String text) {
        builder.arg(text);
        return this;
    }

    CustomCommand arg(long number) {
        builder.arg(number);
        return this;
    }

    CustomCommand arg(double number) {
        builder.arg(number);
        return this;
    }

    CustomCommand arg(byte[] bytes) {
        builder.arg(Codec.bytes(), bytes);
        return this;
    }

    CustomCommand args(byte[][] values) {
        Arrays.stream(values).forEach(this::arg);
        return this;
    }

    CustomCommand pairs(Map<byte[], byte[]> fields) {
        fields.forEach((field, value) -> arg(field).arg(value));
        return this;
    }

    CustomCommand flag(String keyword, boolean present) {
        return present ? arg(keyword) : this;
    }

    /** A keyword and its number, or nothing if there is none. */
    CustomCommand option(String keyword, @Nullable Long number) {
        return number == null ? this : arg(keyword).arg((long) number);
    }

    CustomCommand option(String keyword, byte @Nullable [] value) {
        return value == null ? this : arg(keyword).arg(value);
    }

    CustomCommand condition(ExpirationOptions.Condition condition) {
        return flag(condition.name(), condition != ExpirationOptions.Condition.ALWAYS);
    }

    CustomCommand condition(CompareCondition condition) {
        String subject = condition.getComparison() == CompareCondition.ComparisonFunction.DIGEST ? "IFD" : "IF";
        String operator = condition.getOperator() == CompareCondition.ComparisonOperator.EQUALS ? "EQ" : "NE";
        return arg(subject + operator).arg(condition.getValue().asBytes());
    }

    /** The expiry of a value that is being written, which has none unless told. */
    CustomCommand expiryOfWrite(Expiration expiration) {
        return expiry(expiration).flag("KEEPTTL", expiration.isKeepTtl());
    }

    /** The expiry of a value that is being read, which keeps its own unless told. */
    CustomCommand expiryOfRead(Expiration expiration) {
        return expiry(expiration).flag("PERSIST", expiration.isPersistent());
    }

    <T extends @Nullable Object> Command<T> returns(Function<Reply, T> decoder) {
        return builder.build(decoder);
    }

    private CustomCommand expiry(Expiration expiration) {
        if (expiration.isPersistent() || expiration.isKeepTtl()) {
            return this;
        }
        String suffix = expiration.isUnixTimestamp() ? "AT" : "";
        return expiration.isPrecise()
                ? arg("PX" + suffix).arg(expiration.getExpirationTimeInMilliseconds())
                : arg("EX" + suffix).arg(expiration.getExpirationTimeInSeconds());
    }
}
