package io.arknet.redis.data;

import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets another thread end a connection's blocking command by closing the connection. It interrupts the caller, so the
 * client puts back an element that the command took at that moment, and the caller's thread keeps no trace of it.
 */
final class BlockedCall {
    private @Nullable Thread caller;
    private boolean interrupted;
    private boolean closed;

    <T extends @Nullable Object> T run(Supplier<T> call) {
        synchronized (this) {
            if (closed) {
                throw Failures.closedConnection();
            }
            caller = Thread.currentThread();
        }
        try {
            return call.get();
        } finally {
            leave();
        }
    }

    /** Also refuses later calls, since one may be just about to block. */
    synchronized void close() {
        closed = true;
        if (caller != null && !caller.isInterrupted()) {
            interrupted = true;
            caller.interrupt();
        }
    }

    private synchronized void leave() {
        caller = null;
        if (interrupted) {
            interrupted = false;
            Thread.interrupted();
        }
    }
}
