package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.KeySlot;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What a cluster refuses for keys in several slots, but Spring's repositories and sessions depend on. Each takes several
 * commands, so none is atomic. Renaming is {@link CrossSlotRename}.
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

    /** Reads the sets, and applies the operation to the first with each of the others. */
    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type.
    static Set<byte[]> combine(
            RedisClient client, byte[][] keys, BiConsumer<Set<ByteBuffer>, Set<ByteBuffer>> operation) {
        RedisBatch<?, ?> batch = client.pipeline();
        List<Queued<Set<byte[]>>> sets = Arrays.stream(keys)
                .map(key -> batch.call(COMMANDS.smembers(key)))
                .toList();
        batch.execute();
        Set<ByteBuffer> result = comparable(sets.get(0).get());
        sets.stream().skip(1).forEach(next -> operation.accept(result, comparable(next.get())));
        return new LinkedHashSet<>(CommandGroup.each(result, ByteBuffer::array));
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
            LOG.debug("A key that a RENAME across slots made is left to expire", e);
        }
    }

    private static Set<ByteBuffer> comparable(Collection<byte[]> members) {
        return new LinkedHashSet<>(CommandGroup.each(members, ByteBuffer::wrap));
    }
}
