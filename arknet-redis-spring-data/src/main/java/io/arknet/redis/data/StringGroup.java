package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.write;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.definitions.BitmapCommands;
import io.arknet.redis.internal.definitions.StringCommands;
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
    private static final StringCommands<byte[], byte[]> STRINGS = new StringCommands<>(BYTES);
    private static final BitmapCommands<byte[], byte[]> BITS = new BitmapCommands<>(BYTES);

    StringGroup(Session session) {
        super(session);
    }

    @Override
    public byte @Nullable [] get(byte[] key) {
        return call(() -> STRINGS.get(key));
    }

    @Override
    public byte @Nullable [] getDel(byte[] key) {
        return call(() -> STRINGS.getdel(key));
    }

    @Override
    public byte @Nullable [] getEx(byte[] key, Expiration expiration) {
        return call(() -> write("GETEX").key(key).expiryOfRead(expiration).returns(Replies::bytes));
    }

    @Override
    public byte @Nullable [] getSet(byte[] key, byte[] value) {
        return call(() -> STRINGS.getset(key, value));
    }

    @Override
    public @Nullable List<byte @Nullable []> mGet(byte[]... keys) {
        return call(() -> STRINGS.mget(keys));
    }

    @Override
    public @Nullable Boolean set(byte[] key, byte[] value) {
        return callForTrue(() -> STRINGS.set(key, value));
    }

    @Override
    public @Nullable Boolean set(byte[] key, byte[] value, SetCondition condition, Expiration expiration) {
        return call(() -> setting(key, value, condition, expiration).returns(reply -> !reply.isNull()));
    }

    @Override
    public byte @Nullable [] setGet(byte[] key, byte[] value, SetCondition condition, Expiration expiration) {
        return call(() -> setting(key, value, condition, expiration).arg("GET").returns(Replies::bytes));
    }

    @Override
    public @Nullable Boolean setNX(byte[] key, byte[] value) {
        return call(() -> STRINGS.setnx(key, value));
    }

    @Override
    public @Nullable Boolean setEx(byte[] key, long seconds, byte[] value) {
        return callForTrue(() -> STRINGS.setex(key, seconds, value));
    }

    @Override
    public @Nullable Boolean pSetEx(byte[] key, long millis, byte[] value) {
        return callForTrue(() -> STRINGS.psetex(key, millis, value));
    }

    @Override
    public @Nullable Boolean mSet(Map<byte[], byte[]> entries) {
        return callForTrue(() -> STRINGS.mset(entries));
    }

    @Override
    public @Nullable Boolean mSetNX(Map<byte[], byte[]> entries) {
        return call(() -> STRINGS.msetnx(entries));
    }

    @Override
    public @Nullable Long incr(byte[] key) {
        return call(() -> STRINGS.incr(key));
    }

    @Override
    public @Nullable Long incrBy(byte[] key, long increment) {
        return call(() -> STRINGS.incrby(key, increment));
    }

    @Override
    public @Nullable Double incrBy(byte[] key, double increment) {
        return call(() -> STRINGS.incrbyfloat(key, increment));
    }

    @Override
    public @Nullable Long decr(byte[] key) {
        return call(() -> STRINGS.decr(key));
    }

    @Override
    public @Nullable Long decrBy(byte[] key, long decrement) {
        return call(() -> STRINGS.decrby(key, decrement));
    }

    @Override
    public @Nullable Long append(byte[] key, byte[] value) {
        return call(() -> STRINGS.append(key, value));
    }

    @Override
    public byte @Nullable [] getRange(byte[] key, long start, long end) {
        return call(() -> STRINGS.getrange(key, start, end));
    }

    @Override
    public void setRange(byte[] key, byte[] value, long offset) {
        callUnreported(() -> STRINGS.setrange(key, offset, value));
    }

    @Override
    public @Nullable Long strLen(byte[] key) {
        return call(() -> STRINGS.strlen(key));
    }

    @Override
    public @Nullable Boolean getBit(byte[] key, long offset) {
        return call(() -> BITS.getbit(key, offset));
    }

    @Override
    public @Nullable Boolean setBit(byte[] key, long offset, boolean value) {
        return call(() -> BITS.setbit(key, offset, value));
    }

    @Override
    public @Nullable Long bitCount(byte[] key) {
        return call(() -> BITS.bitcount(key));
    }

    @Override
    public @Nullable Long bitCount(byte[] key, long start, long end) {
        return call(() -> BITS.bitcount(key, start, end));
    }

    @Override
    public @Nullable List<@Nullable Long> bitField(byte[] key, BitFieldSubCommands operations) {
        return call(() -> bitField(write("BITFIELD").key(key), operations).returns(Replies::integers));
    }

    @Override
    public @Nullable Long bitOp(BitOperation operation, byte[] destination, byte[]... keys) {
        Assert.isTrue(operation != BitOperation.NOT || keys.length <= 1, "NOT takes one key");
        return call(() ->
                write("BITOP").arg(operation.name()).key(destination).keys(keys).returns(Reply::asLong));
    }

    @Override
    public @Nullable Long bitPos(byte[] key, boolean bit, Range<Long> range) {
        return call(() -> finding(key, bit, range), position -> position == null ? -1L : position);
    }

    private static CustomCommand setting(byte[] key, byte[] value, SetCondition condition, Expiration expiration) {
        CustomCommand command = write("SET")
                .key(key)
                .arg(value)
                .expiryOfWrite(expiration)
                .flag("NX", condition.getKeyCondition() == SetCondition.KeyCondition.IF_ABSENT)
                .flag("XX", condition.getKeyCondition() == SetCondition.KeyCondition.IF_PRESENT);
        CompareCondition comparison = condition.getCompareCondition();
        return comparison == null ? command : command.condition(comparison);
    }

    private static CustomCommand bitField(CustomCommand command, BitFieldSubCommands operations) {
        for (BitFieldSubCommand operation : operations) {
            if (operation instanceof BitFieldIncrBy increment && increment.getOverflow() != null) {
                command.arg("OVERFLOW").arg(increment.getOverflow().name());
            }
            command.arg(operation.getCommand())
                    .arg(operation.getType().asString())
                    .arg(operation.getOffset().asString());
            if (operation instanceof BitFieldIncrBy increment) {
                command.arg(increment.getValue());
            } else if (operation instanceof BitFieldSet set) {
                command.arg(set.getValue());
            }
        }
        return command;
    }

    private static Command<@Nullable Long> finding(byte[] key, boolean bit, Range<Long> range) {
        long start = range.getLowerBound().getValue().orElse(0L);
        Long end = range.getUpperBound().getValue().orElse(null);
        return end == null ? BITS.bitpos(key, bit, start) : BITS.bitpos(key, bit, start, end);
    }
}
