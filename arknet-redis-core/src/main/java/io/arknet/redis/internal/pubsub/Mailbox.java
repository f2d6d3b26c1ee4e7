package io.arknet.redis.internal.pubsub;

import io.arknet.redis.Codec;
import io.arknet.redis.Gap;
import io.arknet.redis.Message;
import io.arknet.redis.MessageListener;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.status.DefaultGap;
import java.util.LinkedList;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * The bounded buffer between the IO thread and one listener. It borrows a thread while it has something to deliver,
 * so an idle listener costs none.
 */
@SuppressWarnings("JdkObsolete") // An ArrayDeque loses its contents if the heap is too full for it to grow.
public final class Mailbox<K, V> implements Recipient {
    private static final int OVERHEAD_PER_MESSAGE = 100;

    private final MessageListener<K, V> listener;
    private final Codecs<K, V> codecs;
    private final long capacity;
    private final Listeners listeners;
    private final Executor executor;
    private final Consumer<Object> delivery = this::deliver;

    private final HeapSafeLock lock = new HeapSafeLock();

    /** Messages, still as bytes, and gaps. */
    private final LinkedList<Object> items = new LinkedList<>();

    private long used;
    private volatile boolean delivering;
    private volatile boolean closed;

    public Mailbox(
            MessageListener<K, V> listener,
            Codecs<K, V> codecs,
            long capacity,
            Listeners listeners,
            Executor executor) {
        this.listener = listener;
        this.codecs = codecs;
        this.capacity = capacity;
        this.listeners = listeners;
        this.executor = executor;
    }

    /** A message larger than the whole buffer is still taken when the buffer is empty. */
    @Override
    public void offer(Message<byte[], byte[]> message) {
        lock.lock();
        try {
            if (used > 0 && used + sizeOf(message) > capacity) {
                add(new DefaultGap(Gap.Reason.OVERFLOW, 1, null));
            } else if (!closed) {
                items.add(message);
                used += sizeOf(message);
            }
        } finally {
            lock.unlock();
        }
        startDelivery();
    }

    @Override
    public void offer(Gap gap) {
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
        if (items.peekLast() instanceof Gap last && last.reason() == gap.reason()) {
            items.set(items.size() - 1, new DefaultGap(gap.reason(), gap.dropped() + last.dropped(), gap.cause()));
        } else if (!closed) {
            items.add(gap);
        }
    }

    /** Outside the lock, because a direct executor runs the listener here. */
    private void startDelivery() {
        if (!closed && !delivering) {
            listeners.start(this);
        }
    }

    /** Drops what is buffered, and all that comes later. */
    @Override
    public void close() {
        closed = true;
        lock.lock();
        try {
            items.clear();
        } finally {
            lock.unlock();
        }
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

    boolean endDeliveryIfEmpty() {
        lock.lock();
        try {
            boolean empty = items.isEmpty();
            delivering = !empty;
            return empty;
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
            item = items.poll();
            more = !items.isEmpty();
            if (item instanceof Message<?, ?> message) {
                used -= sizeOf(asBytes(message));
            }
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
