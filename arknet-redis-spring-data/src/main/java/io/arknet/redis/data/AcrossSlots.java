package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.Command;
import io.arknet.redis.KeySlot;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a cluster refuses for keys in several slots, but Spring's repositories and sessions depend on. Each takes several
 * commands, so none is atomic. Those that may have to undo a step are {@link CrossSlotRename}, {@link CrossSlotMove} and {@link CrossSlotMsetnx}.
 */
final class AcrossSlots {
    private static final Logger LOG = LoggerFactory.getLogger(AcrossSlots.class);

    private AcrossSlots() {}

    /** False in a transaction, which must be atomic, and for null keys: the plain command refuses both. */
    static boolean applies(Session session, byte[] @Nullable ... keys) {
        return session.isOnCluster()
                && !session.isQueueing()
                && keys != null
                && Arrays.stream(keys).allMatch(Objects::nonNull)
                && Arrays.stream(keys).mapToInt(KeySlot::of).distinct().count() > 1;
    }

    /** As above, for the command's keys. */
    static boolean applies(Session session, Command<?> command) {
        return session.isOnCluster() && applies(session, command.keyArguments().toArray(byte[][]::new));
    }

    /** Reads each key with a command of its own, all in one pipeline. */
    static <T> List<T> readEach(RedisClient client, byte[][] keys, Function<byte[], Command<T>> read) {
        RedisBatch<?, ?> batch = client.pipeline();
        List<Queued<T>> results =
                Arrays.stream(keys).map(key -> batch.call(read.apply(key))).toList();
        batch.execute();
        return CommandGroup.each(results, Queued::get);
    }

    /** Reads the sets, and applies the operation to the first with each of the others. */
    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type.
    static Set<byte[]> combine(
            RedisClient client, byte[][] keys, BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation) {
        return new LinkedHashSet<>(bytes(fold(readEach(client, keys, COMMANDS::smembers), operation)));
    }

    /** As {@link #combine}, into a key that changes in one transaction or not at all. Returns the result's size. */
    static long storeSet(
            RedisClient client,
            byte[] destination,
            byte[][] keys,
            BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation) {
        List<Set<byte[]>> sets =
                readEach(client, keys, key -> COMMANDS.smembers(key).onPrimary());
        Set<ByteBuffer> result = fold(sets, operation);
        int own = CommandGroup.each(Arrays.asList(keys), ByteBuffer::wrap).indexOf(ByteBuffer.wrap(destination));
        if (own < 0) {
            atomically(client, COMMANDS.del(destination), COMMANDS.sadd(destination, bytes(result)));
        } else {
            // Only the difference is written, or members that others have added since the read would be lost.
            Set<ByteBuffer> before = comparable(sets.get(own));
            atomically(
                    client,
                    COMMANDS.sadd(destination, without(result, before)),
                    COMMANDS.srem(destination, without(before, result)),
                    COMMANDS.persist(destination));
        }
        return result.size();
    }

    /** Replaces a key with what a {@code SORT} gives, as its {@code STORE} would. Returns the list's length. */
    static long storeList(RedisClient client, Command<List<byte @Nullable []>> sort, byte[] destination) {
        List<byte[]> sorted = new ArrayList<>();
        client.call(sort).forEach(element -> sorted.add(element == null ? new byte[0] : element));
        atomically(client, COMMANDS.del(destination), COMMANDS.rpush(destination, sorted));
        return sorted.size();
    }

    /** A name in the key's slot that starts with the key's, so that an ACL's key pattern covers it too. */
    static byte[] keyBeside(byte[] key, String suffix) {
        int slot = KeySlot.of(key);
        String name = new String(key, ISO_8859_1);
        byte[] beside = (name + suffix + "{" + name + "}").getBytes(ISO_8859_1);
        // A name with stray braces cannot be a hash tag, so a number is found that gives the same slot.
        for (int number = 0; KeySlot.of(beside) != slot; number++) {
            String ending = name.indexOf('{') < 0 ? "{" + number + "}" : ":" + number;
            beside = (name + suffix + ending).getBytes(ISO_8859_1);
        }
        return beside;
    }

    /** Deletes a key that would expire anyway, so a failure is not the caller's. */
    static void deleteExpiring(RedisClient client, byte[] key) {
        try {
            client.call(COMMANDS.del(key));
        } catch (RedisException e) {
            LOG.debug("A key that a command across slots made is left to expire", e);
        }
    }

    private static void atomically(RedisClient client, Command<?>... writes) {
        RedisBatch<?, ?> batch = client.transaction();
        List<Queued<?>> results = CommandGroup.each(Arrays.asList(writes), batch::call);
        batch.execute();
        results.forEach(Queued::get);
    }

    private static Set<ByteBuffer> fold(
            List<Set<byte[]>> sets, BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation) {
        Set<ByteBuffer> result = comparable(sets.get(0));
        sets.stream().skip(1).forEach(next -> operation.accept(result, comparable(next)));
        return result;
    }

    private static List<byte[]> without(Set<ByteBuffer> members, Set<ByteBuffer> others) {
        return bytes(members.stream().filter(member -> !others.contains(member)).toList());
    }

    private static List<byte[]> bytes(Collection<ByteBuffer> members) {
        return CommandGroup.each(members, ByteBuffer::array);
    }

    private static Set<ByteBuffer> comparable(Collection<byte[]> members) {
        return new LinkedHashSet<>(CommandGroup.each(members, ByteBuffer::wrap));
    }
}
