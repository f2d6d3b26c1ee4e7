package io.arknet.redis.internal.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.arknet.redis.CacheOptions;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A cache's entries by key, within its bounds. Caffeine chooses what to evict, but only the IO thread calls it: a caller
 * who ran out of stack in there would keep its lock for good. Callers leave word of what they use and remove.
 */
final class Nodes {
    private static final int OVERHEAD_PER_KEY = 400;

    /** All that is cached of one key. */
    static final class Node {
        final ByteBuffer key;
        final Map<List<ByteBuffer>, Entry> entries = new ConcurrentHashMap<>(2);
        final AtomicLong bytes = new AtomicLong();
        private volatile boolean weighed;
        private volatile boolean reported;

        private Node(ByteBuffer key) {
            this.key = key;
        }

        private int weight() {
            return (int) Math.min(Integer.MAX_VALUE, OVERHEAD_PER_KEY + key.capacity() + bytes.get());
        }
    }

    private final CacheOptions options;
    private final Map<ByteBuffer, Node> byKey = new ConcurrentHashMap<>();
    private final Queue<Node> usedOrRemoved = new ConcurrentLinkedQueue<>();
    private Cache<ByteBuffer, Node> policy;

    Nodes(CacheOptions options) {
        this.options = options;
        this.policy = newPolicy(options, byKey);
    }

    private static Cache<ByteBuffer, Node> newPolicy(CacheOptions options, Map<ByteBuffer, Node> byKey) {
        return Caffeine.newBuilder()
                .executor(Runnable::run) // No thread but the client's own.
                .expireAfterWrite(options.maxAge())
                .maximumWeight(options.maxBytes())
                .weigher((ByteBuffer key, Node node) -> node.weight())
                .evictionListener(
                        (@Nullable ByteBuffer key, @Nullable Node node, RemovalCause cause) -> byKey.remove(key, node))
                .build();
    }

    @Nullable
    Node find(ByteBuffer key) {
        return byKey.get(key);
    }

    Node findOrAdd(ByteBuffer key) {
        Node fresh = new Node(key);
        Node present = byKey.putIfAbsent(key, fresh);
        return present == null ? fresh : present;
    }

    void noteHit(Node node) {
        report(node);
    }

    boolean remove(ByteBuffer key) {
        Node node = byKey.remove(key);
        if (node != null) {
            reportRemoval(node);
        }
        return node != null;
    }

    void removeIfEmpty(Node node) {
        if (node.entries.isEmpty() && byKey.remove(node.key, node)) {
            reportRemoval(node);
        }
    }

    void clear() {
        byKey.keySet().forEach(this::remove);
    }

    long bytes() {
        return byKey.values().stream().mapToLong(Node::weight).sum();
    }

    /** Only those that the policy holds, so that the queue is bounded however long the IO thread takes. */
    private void reportRemoval(Node node) {
        if (node.weighed) {
            report(node);
        }
    }

    private void report(Node node) {
        if (!node.reported) {
            node.reported = true;
            usedOrRemoved.add(node);
        }
    }

    /** A node has grown, so others may have to go. For the IO thread. */
    void weigh(Node node) {
        catchUp();
        node.weighed = true;
        if (byKey.get(node.key) == node) {
            policy.put(node.key, node);
        }
    }

    /** Tells the policy what callers have done. For the IO thread. */
    void catchUp() {
        // Counted first, because busy callers could keep the queue from ever being empty.
        for (int left = usedOrRemoved.size(); left > 0; left--) {
            Node node = usedOrRemoved.remove();
            node.reported = false;
            if (byKey.get(node.key) == node) {
                var unused = policy.getIfPresent(node.key);
            } else {
                policy.asMap().remove(node.key, node);
            }
        }
    }

    /** Starts afresh, after an error that may have left the policy inconsistent. For the IO thread. */
    void reset() {
        byKey.clear();
        usedOrRemoved.clear();
        policy = newPolicy(options, byKey);
    }
}
