package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Codec;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.MessageListener;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.status.DefaultGap;
import java.util.LinkedList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The bounded buffer between the IO thread and one listener. It borrows a thread while it has something to deliver,
 * so an idle listener costs none.
 */
@SuppressWarnings("JdkObsolete") // An ArrayDeque loses its contents if the heap is too full for it to grow.
public final class Mailbox<K, V> {
    private static final int OVERHEAD_PER_MESSAGE = 100;

    private final MessageListener<K, V> listener;
    private final Codecs<K, V> codecs;
    private final long capacity;
    private final Listeners listeners;
    private final Executor executor;
    private final Consumer<Object> delivery = this::deliver;

    private final HeapSafeLock lock = new HeapSafeLock();

    /** Messages, still as bytes; gaps; and the futures of {@link #delivered}. */
    private final LinkedList<Object> items = new LinkedList<>();

    private final CompletableFuture<Void> closing = new CompletableFuture<>();
    private long used;
    private long demand;
    private boolean ended;
    private volatile boolean delivering;
    private volatile boolean closed;

    /** The demand is how many messages the listener takes before it must {@link #request} more. */
    public Mailbox(
            MessageListener<K, V> listener,
            Codecs<K, V> codecs,
            long capacity,
            long demand,
            Listeners listeners,
            Executor executor) {
        this.listener = listener;
        this.codecs = codecs;
        this.capacity = capacity;
        this.demand = demand;
        this.listeners = listeners;
        this.executor = executor;
    }

    /** A message larger than the whole buffer is still taken when the buffer is empty. */
    void offer(Message<byte[], byte[]> message) {
        lock.lock();
        try {
            if (used > 0 && used + sizeOf(message) > capacity) {
                add(new DefaultGap(Gap.Reason.OVERFLOW, 1, null));
            } else if (!closed && !ended) {
                items.add(message);
                used += sizeOf(message);
            }
        } finally {
            lock.unlock();
        }
        startDelivery();
    }

    void offer(Gap gap) {
        lock.lock();
        try {
            add(gap);
        } finally {
            lock.unlock();
        }
        startDelivery();
    }

    /** Gaps of one kind in a row merge, so that they too are bounded. */
    private void add(Gap gap) {
        if (closed || ended) {
            return;
        }
        if (items.peekLast() instanceof Gap last && last.reason() == gap.reason()) {
            items.set(items.size() - 1, new DefaultGap(gap.reason(), gap.dropped() + last.dropped(), gap.cause()));
        } else {
            items.add(gap);
        }
        ended = gap.reason() == Gap.Reason.ENDED;
    }

    /** Completes when the listener has had all that is here now, or that has been dropped. For the IO thread. */
    CompletableFuture<Void> delivered() {
        CompletableFuture<Void> marker = new CompletableFuture<>();
        lock.lock();
        try {
            if (closed || (!delivering && items.isEmpty())) {
                return CompletableFuture.completedFuture(null);
            }
            items.add(marker);
        } finally {
            lock.unlock();
        }
        startDelivery();
        return marker;
    }

    /** Lets the listener have this many more messages. {@link Long#MAX_VALUE} in all lifts the limit. For any thread. */
    public void request(long messages) {
        boolean paused;
        lock.lock();
        try {
            demand = demand + messages < 0 ? Long.MAX_VALUE : demand + messages;
            paused = !delivering && canDeliver();
        } finally {
            lock.unlock();
        }
        if (paused) {
            listeners.wake(this);
        }
    }

    /** For the IO thread, outside the lock, because a direct executor runs the listener here. */
    void startDelivery() {
        if (!closed && !delivering && canDeliver()) {
            listeners.start(this);
        }
    }

    private boolean canDeliver() {
        lock.lock();
        try {
            return !items.isEmpty() && (demand > 0 || !(items.peek() instanceof Message));
        } finally {
            lock.unlock();
        }
    }

    /** Drops what is buffered, and all that comes later. For any thread. */
    void close() {
        closed = true;
        List<Object> markers;
        lock.lock();
        try {
            items.removeIf(item -> !(item instanceof CompletableFuture));
            markers = List.copyOf(items);
            items.clear();
        } finally {
            lock.unlock();
        }
        closing.complete(null);
        markers.forEach(this::deliver);
    }

    /** Completes when it is closed. */
    public CompletionStage<Void> closed() {
        return closing;
    }

    boolean isClosed() {
        return closed;
    }

    Executor executor() {
        return executor;
    }

    void beginDelivery() {
        delivering = true;
    }

    boolean endDeliveryIfIdle() {
        lock.lock();
        try {
            delivering = canDeliver();
            return !delivering;
        } finally {
            lock.unlock();
        }
    }

    /** Returns whether more were waiting behind it. */
    boolean deliverNext() {
        Object item;
        boolean more;
        lock.lock();
        try {
            item = canDeliver() ? items.poll() : null;
            if (item instanceof Message<?, ?> message) {
                used -= sizeOf(asBytes(message));
                demand -= demand == Long.MAX_VALUE ? 0 : 1;
            }
            more = canDeliver();
        } finally {
            lock.unlock();
        }
        if (item != null) {
            Callbacks.deliver(delivery, item);
            Thread.interrupted(); // One message's interrupt must not cancel the next one's calls.
        }
        return more;
    }

    private void deliver(Object item) {
        if (item instanceof CompletableFuture<?> marker) {
            marker.complete(null);
            return;
        }
        if (item instanceof Gap gap) {
            listener.onGap(gap);
            return;
        }
        Message<byte[], byte[]> raw = asBytes((Message<?, ?>) item);
        Message<K, V> message;
        try {
            K pattern = raw.pattern() == null ? null : decode(codecs.keys(), raw.pattern());
            message = new Message<>(
                    decode(codecs.keys(), raw.channel()), decode(codecs.values(), raw.payload()), pattern);
        } catch (Throwable thrown) {
            request(1); // The listener gets no message for its demand.
            listener.onGap(new DefaultGap(Gap.Reason.UNDECODABLE, 1, thrown));
            return;
        }
        listener.onMessage(message);
    }

    /** Through the form that does not keep the array, which other listeners share. */
    private static <T> T decode(Codec<T> codec, byte[] shared) {
        return codec.decode(shared, 0, shared.length);
    }

    @SuppressWarnings("unchecked") // Only offer() adds messages.
    private static Message<byte[], byte[]> asBytes(Message<?, ?> message) {
        return (Message<byte[], byte[]>) message;
    }

    private static long sizeOf(Message<byte[], byte[]> message) {
        long pattern = message.pattern() == null ? 0 : message.pattern().length;
        return OVERHEAD_PER_MESSAGE + pattern + message.channel().length + message.payload().length;
    }
}
