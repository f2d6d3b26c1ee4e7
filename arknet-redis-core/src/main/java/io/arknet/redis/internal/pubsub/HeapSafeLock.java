package io.arknet.redis.internal.pubsub;

import java.util.concurrent.locks.ReentrantLock;

/** A lock for short sections that can be taken while the heap is full, when Java 17's cannot queue its waiter. */
final class HeapSafeLock extends ReentrantLock {
    private static final long serialVersionUID = 1;

    @Override
    @SuppressWarnings("ThreadPriorityCheck") // Without a place in the queue, nothing would wake a parked thread.
    public void lock() {
        try {
            super.lock();
        } catch (OutOfMemoryError noRoom) {
            while (!tryLock()) {
                Thread.yield();
            }
        }
    }
}
