package io.arknet.redis.data;

import java.nio.ByteBuffer;
import org.springframework.data.redis.stream.StreamReceiver;
import org.springframework.util.ConcurrentLruCache;

/**
 * The consumer groups that a factory's {@link StreamReceiver}s have polled lately. An entry is acknowledged on any thread,
 * so only its group tells a receiver's {@code XACK} from another. Thread-safe.
 */
final class PolledGroups {
    private static final int CAPACITY = 4096;

    private record Group(ByteBuffer stream, String name) {
        static Group of(ByteBuffer stream, String name) {
            return new Group(ByteBuffer.wrap(Buffers.bytes(stream).clone()), name);
        }
    }

    private final ConcurrentLruCache<Group, Group> groups = new ConcurrentLruCache<>(CAPACITY, group -> group);

    void add(ByteBuffer stream, String name) {
        groups.get(Group.of(stream, name));
    }

    boolean contains(ByteBuffer stream, String name) {
        return groups.contains(Group.of(stream, name));
    }
}
