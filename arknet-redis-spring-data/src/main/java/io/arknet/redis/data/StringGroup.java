package io.arknet.redis.data;

import static io.arknet.redis.data.WriteOptions.comparing;
import static io.arknet.redis.data.WriteOptions.expiring;

import io.arknet.redis.Command;
import io.arknet.redis.args.BitField;
import io.arknet.redis.args.BitOperator;
import io.arknet.redis.args.SetOptions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.BitFieldSubCommands;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldIncrBy;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldSet;
import org.springframework.data.redis.connection.BitFieldSubCommands.BitFieldSubCommand;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.connection.RedisStringCommands;
import org.springframework.data.redis.connection.SetCondition;
import org.springframework.data.redis.core.types.Expiration;
import org.springframework.util.Assert;

/** Commands on strings, counters and bitmaps. */
final class StringGroup extends CommandGroup implements RedisStringCommands {
    StringGroup(Session session) {
        super(session);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return call(() -> COMMANDS.get(key));
    }

    @Override
    public byte @Nullable [] getDel(byte[] key) {
        return call(() -> COMMANDS.getdel(key));
    }

    @Override
    public byte @Nullable [] getEx(byte[] key, Expiration expiration) {
        return call(() -> getting(key, expiration));
    }

    @Override
    public byte @Nullable [] getSet(byte[] key, byte[] value) {
        return call(() -> COMMANDS.getset(key, value));
    }

    @Override
    public @Nullable List<byte @Nullable []> mGet(byte[]... keys) {
        return call(() -> COMMANDS.mget(keys));
    }

    @Override
    public @Nullable Boolean set(byte[] key, byte[] value) {
        return callForTrue(() -> COMMANDS.set(key, value));
    }

    @Override
    public @Nullable Boolean set(byte[] key, byte[] value, SetCondition condition, Expiration expiration) {
        return call(() -> {
            if (isInvalid(expiration)) {
                return invalidSet(key, value, expiration).build(reply -> !reply.isNull());
            }
            CompareCondition comparison = condition.getCompareCondition();
            return comparison == null
                    ? COMMANDS.set(key, value, options(condition, expiration))
                    : COMMANDS.setIf(key, value, comparing(comparison), options(condition, expiration));
        });
    }

    @Override
    public byte @Nullable [] setGet(byte[] key, byte[] value, SetCondition condition, Expiration expiration) {
        return call(() -> {
            if (isInvalid(expiration)) {
                return invalidSet(key, value, expiration).build(Replies::bytes);
            }
            CompareCondition comparison = condition.getCompareCondition();
            return comparison == null
                    ? COMMANDS.setGet(key, value, options(condition, expiration))
                    : COMMANDS.setGetIf(key, value, comparing(comparison), options(condition, expiration));
        });
    }

    /** Spring Data Redis 4.0 has only this form, and no {@link SetCondition} to turn it into. */
    @Override
    @SuppressWarnings("deprecation")
    public @Nullable Boolean set(byte[] key, byte[] value, Expiration expiration, @Nullable SetOption option) {
        return call(() -> isInvalid(expiration)
                ? invalidSet(key, value, expiration).build(reply -> !reply.isNull())
                : COMMANDS.set(key, value, expiring(condition(option), expiration)));
    }

    @Override
    @SuppressWarnings("deprecation")
    public byte @Nullable [] setGet(byte[] key, byte[] value, Expiration expiration, @Nullable SetOption option) {
        return call(() -> isInvalid(expiration)
                ? invalidSet(key, value, expiration).build(Replies::bytes)
                : COMMANDS.setGet(key, value, expiring(condition(option), expiration)));
    }

    @Override
    public @Nullable Boolean setNX(byte[] key, byte[] value) {
        return call(() -> COMMANDS.setnx(key, value));
    }

    @Override
    public @Nullable Boolean setEx(byte[] key, long seconds, byte[] value) {
        return callForTrue(() -> COMMANDS.setex(key, seconds, value));
    }

    @Override
    public @Nullable Boolean pSetEx(byte[] key, long millis, byte[] value) {
        return callForTrue(() -> COMMANDS.psetex(key, millis, value));
    }

    @Override
    public @Nullable Boolean mSet(Map<byte[], byte[]> entries) {
        return callForTrue(() -> COMMANDS.mset(entries));
    }

    @Override
    public @Nullable Boolean mSetNX(Map<byte[], byte[]> entries) {
        var command = build(() -> COMMANDS.msetnx(entries));
        return AcrossSlots.applies(session, command)
                ? session.callAlone(any -> CrossSlotMsetnx.run(session.client(), session.pool(), entries))
                : call(() -> command);
    }

    @Override
    public @Nullable Long incr(byte[] key) {
        return call(() -> COMMANDS.incr(key));
    }

    @Override
    public @Nullable Long incrBy(byte[] key, long increment) {
        return call(() -> COMMANDS.incrby(key, increment));
    }

    @Override
    public @Nullable Double incrBy(byte[] key, double increment) {
        return call(() -> COMMANDS.incrbyfloat(key, increment));
    }

    @Override
    public @Nullable Long decr(byte[] key) {
        return call(() -> COMMANDS.decr(key));
    }

    @Override
    public @Nullable Long decrBy(byte[] key, long decrement) {
        return call(() -> COMMANDS.decrby(key, decrement));
    }

    @Override
    public @Nullable Long append(byte[] key, byte[] value) {
        return call(() -> COMMANDS.append(key, value));
    }

    @Override
    public byte @Nullable [] getRange(byte[] key, long start, long end) {
        return call(() -> COMMANDS.getrange(key, start, end));
    }

    @Override
    public void setRange(byte[] key, byte[] value, long offset) {
        setRangeForLength(key, value, offset);
    }

    @Nullable
    Long setRangeForLength(byte[] key, byte[] value, long offset) {
        return callUnreported(() -> COMMANDS.setrange(key, offset, value));
    }

    @Override
    public @Nullable Long strLen(byte[] key) {
        return call(() -> COMMANDS.strlen(key));
    }

    @Override
    public @Nullable Boolean getBit(byte[] key, long offset) {
        return call(() -> COMMANDS.getbit(key, offset));
    }

    @Override
    public @Nullable Boolean setBit(byte[] key, long offset, boolean value) {
        return call(() -> COMMANDS.setbit(key, offset, value));
    }

    @Override
    public @Nullable Long bitCount(byte[] key) {
        return call(() -> COMMANDS.bitcount(key));
    }

    @Override
    public @Nullable Long bitCount(byte[] key, long start, long end) {
        return call(() -> COMMANDS.bitcount(key, start, end));
    }

    @Override
    public @Nullable List<@Nullable Long> bitField(byte[] key, BitFieldSubCommands operations) {
        return call(() -> COMMANDS.bitfield(key, operations(operations)));
    }

    @Override
    public @Nullable Long bitOp(BitOperation operation, byte[] destination, byte[]... keys) {
        Assert.isTrue(operation != BitOperation.NOT || keys.length == 1, "NOT takes one key");
        return call(() -> operation == BitOperation.NOT
                ? COMMANDS.bitopNot(destination, keys[0])
                : COMMANDS.bitop(BitOperator.valueOf(operation.name()), destination, keys));
    }

    @Override
    public @Nullable Long bitPos(byte[] key, boolean bit, Range<Long> range) {
        return call(() -> finding(key, bit, range), position -> position == null ? -1L : position);
    }

    private static Command<byte @Nullable []> getting(byte[] key, Expiration expiration) {
        if (expiration.isPersistent()) {
            return COMMANDS.getexPersist(key);
        } else if (expiration.isKeepTtl()) {
            return COMMANDS.get(key).onPrimary();
        } else if (isInvalid(expiration)) {
            return withInvalid(expiration, Command.builder("GETEX").key(key)).build(Replies::bytes);
        }
        long millis = expiration.getExpirationTimeInMilliseconds();
        return expiration.isUnixTimestamp()
                ? COMMANDS.getex(key, Instant.ofEpochMilli(millis))
                : COMMANDS.getex(key, Duration.ofMillis(millis));
    }

    private static SetOptions options(SetCondition condition, Expiration expiration) {
        SetOptions options = switch (condition.getKeyCondition()) {
            case IF_ABSENT -> SetOptions.ifAbsent();
            case IF_PRESENT -> SetOptions.ifPresent();
            default -> SetOptions.always();
        };
        return expiring(options, expiration);
    }

    @SuppressWarnings("deprecation")
    private static SetOptions condition(@Nullable SetOption option) {
        if (option == SetOption.SET_IF_ABSENT) {
            return SetOptions.ifAbsent();
        }
        return option == SetOption.SET_IF_PRESENT ? SetOptions.ifPresent() : SetOptions.always();
    }

    /** Such an expiry is left for the server to refuse, so that the rest of its pipeline still runs. */
    private static boolean isInvalid(Expiration expiration) {
        return !expiration.isPersistent()
                && !expiration.isKeepTtl()
                && expiration.getExpirationTimeInMilliseconds() <= 0;
    }

    private static Command.Builder invalidSet(byte[] key, byte[] value, Expiration expiration) {
        return withInvalid(expiration, Command.builder("SET").key(key).arg(value));
    }

    private static Command.Builder withInvalid(Expiration expiration, Command.Builder command) {
        return command.arg("PX").arg(expiration.getExpirationTimeInMilliseconds());
    }

    /** As on the server, a way to overflow holds for every later write too. */
    private static BitField.Operation[] operations(BitFieldSubCommands commands) {
        List<BitField.Operation> operations = new ArrayList<>();
        BitField.Overflow overflow = BitField.Overflow.WRAP;
        for (BitFieldSubCommand command : commands) {
            BitField field = field(command.getType(), command.getOffset());
            if (command instanceof BitFieldIncrBy increment) {
                BitFieldIncrBy.Overflow given = increment.getOverflow();
                overflow = given == null ? overflow : BitField.Overflow.valueOf(given.name());
                operations.add(field.incrby(increment.getValue(), overflow));
            } else {
                operations.add(command instanceof BitFieldSet set ? field.set(set.getValue(), overflow) : field.get());
            }
        }
        return operations.toArray(BitField.Operation[]::new);
    }

    private static BitField field(BitFieldSubCommands.BitFieldType type, BitFieldSubCommands.Offset offset) {
        BitField field = type.isSigned() ? BitField.signed(type.getBits()) : BitField.unsigned(type.getBits());
        return offset.isZeroBased() ? field.atOffset(offset.getValue()) : field.atIndex(offset.getValue());
    }

    private static Command<@Nullable Long> finding(byte[] key, boolean bit, Range<Long> range) {
        long start = range.getLowerBound().getValue().orElse(0L);
        Long end = range.getUpperBound().getValue().orElse(null);
        return end == null ? COMMANDS.bitpos(key, bit, start) : COMMANDS.bitpos(key, bit, start, end);
    }
}
