package io.arknet.redis.data;

import io.arknet.redis.Command;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisSetCommands;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.core.ScanOptions;

/** Commands on sets. */
final class SetGroup extends CommandGroup implements RedisSetCommands {
    SetGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Long sAdd(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.sadd(key, members));
    }

    @Override
    public @Nullable Long sRem(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.srem(key, members));
    }

    @Override
    public byte @Nullable [] sPop(byte[] key) {
        return call(() -> COMMANDS.spop(key));
    }

    @Override
    public @Nullable List<byte[]> sPop(byte[] key, long count) {
        return call(() -> COMMANDS.spop(key, count), ArrayList::new);
    }

    @Override
    public @Nullable Boolean sMove(byte[] source, byte[] destination, byte[] member) {
        var command = build(() -> COMMANDS.smove(source, destination, member));
        return AcrossSlots.applies(session, command)
                ? session.callAlone(any -> CrossSlotMove.run(session.client(), source, destination, member))
                : call(() -> command);
    }

    @Override
    public @Nullable Long sCard(byte[] key) {
        return call(() -> COMMANDS.scard(key));
    }

    @Override
    public @Nullable Boolean sIsMember(byte[] key, byte[] member) {
        return call(() -> COMMANDS.sismember(key, member));
    }

    @Override
    public @Nullable List<Boolean> sMIsMember(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.smismember(key, members));
    }

    @Override
    public @Nullable Set<byte[]> sDiff(byte[]... keys) {
        return AcrossSlots.applies(session, keys)
                ? combine(keys, Set::removeAll, all -> all)
                : call(() -> COMMANDS.sdiff(keys));
    }

    @Override
    public @Nullable Long sDiffStore(byte[] destination, byte[]... keys) {
        return store(build(() -> COMMANDS.sdiffstore(destination, keys)), destination, keys, Set::removeAll);
    }

    @Override
    public @Nullable Set<byte[]> sInter(byte[]... keys) {
        return AcrossSlots.applies(session, keys)
                ? combine(keys, Set::retainAll, all -> all)
                : call(() -> COMMANDS.sinter(keys));
    }

    @Override
    public @Nullable Long sInterStore(byte[] destination, byte[]... keys) {
        return store(build(() -> COMMANDS.sinterstore(destination, keys)), destination, keys, Set::retainAll);
    }

    @Override
    public @Nullable Long sInterCard(byte[]... keys) {
        return AcrossSlots.applies(session, keys)
                ? combine(keys, Set::retainAll, all -> (long) all.size())
                : call(() -> COMMANDS.sintercard(keys));
    }

    @Override
    public @Nullable Set<byte[]> sUnion(byte[]... keys) {
        return AcrossSlots.applies(session, keys)
                ? combine(keys, Set::addAll, all -> all)
                : call(() -> COMMANDS.sunion(keys));
    }

    @Override
    public @Nullable Long sUnionStore(byte[] destination, byte[]... keys) {
        return store(build(() -> COMMANDS.sunionstore(destination, keys)), destination, keys, Set::addAll);
    }

    @Override
    public @Nullable Set<byte[]> sMembers(byte[] key) {
        return call(() -> COMMANDS.smembers(key));
    }

    @Override
    public byte @Nullable [] sRandMember(byte[] key) {
        return call(() -> COMMANDS.srandmember(key));
    }

    @Override
    public @Nullable List<byte[]> sRandMember(byte[] key, long count) {
        return call(() -> COMMANDS.srandmember(key, count));
    }

    @Override
    public @Nullable Cursor<byte[]> sScan(byte[] key, @Nullable ScanOptions options) {
        return session.scan(
                new Pages<>((cursor, page) -> COMMANDS.sscan(key, cursor, page), options, member -> member));
    }

    private @Nullable Long store(
            Command<Long> command,
            byte[] destination,
            byte[][] keys,
            BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation) {
        return AcrossSlots.applies(session, command)
                ? session.callAlone(any -> AcrossSlots.storeSet(session.client(), destination, keys, operation))
                : call(() -> command);
    }

    private <R> @Nullable R combine(
            byte[][] keys, BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation, Function<Set<byte[]>, R> converter) {
        return session.callAlone(any -> converter.apply(AcrossSlots.combine(session.client(), keys, operation)));
    }
}
