package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.KeySlot;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * {@code MSETNX} across slots, which never overwrites a key. It goes through the slots in order, so that of two rival
 * calls one succeeds. One that does not succeed deletes the keys it has set, unless another has changed them.
 */
@SuppressWarnings("ArrayAsKeyOfSetOrMap") // Spring's type.
final class CrossSlotMsetnx {
    private CrossSlotMsetnx() {}

    static boolean run(RedisClient client, RedisPool pool, Map<byte[], byte[]> entries) {
        if (client.call(COMMANDS.exists(entries.keySet()).onPrimary()) > 0) {
            return false;
        }
        Map<Integer, Map<byte[], byte[]>> slots = new TreeMap<>();
        entries.forEach((key, value) -> slots.computeIfAbsent(KeySlot.of(key), slot -> new LinkedHashMap<>())
                .put(key, value));
        List<Map.Entry<byte[], byte[]>> written = new ArrayList<>();
        try {
            for (Map<byte[], byte[]> share : slots.values()) {
                if (!client.call(COMMANDS.msetnx(share))) {
                    break;
                }
                written.addAll(share.entrySet());
            }
        } catch (RedisException failure) {
            try {
                undo(pool, written);
            } catch (RedisException undoFailure) {
                failure.addSuppressed(undoFailure);
            }
            throw failure;
        }
        if (written.size() == entries.size()) {
            return true;
        }
        undo(pool, written);
        return false;
    }

    private static void undo(RedisPool pool, List<Map.Entry<byte[], byte[]>> written) {
        for (Map.Entry<byte[], byte[]> entry : written) {
            byte[] key = entry.getKey();
            try (Lease lease = pool.acquire(key)) {
                lease.call(COMMANDS.watch(key));
                // Unlike GET, MGET does not fail if the key now has another type.
                if (Arrays.equals(lease.call(COMMANDS.mget(key)).get(0), entry.getValue())) {
                    Transaction delete = new Transaction();
                    delete.add(new Call<>(COMMANDS.del(key), null));
                    delete.run(lease);
                }
            }
        }
    }
}
