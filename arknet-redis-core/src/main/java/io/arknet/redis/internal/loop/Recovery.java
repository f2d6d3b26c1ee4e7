package io.arknet.redis.internal.loop;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Brings an IO thread's state machines back after an error has stopped one half way.
 *
 * <p>With a full heap, even failing a request can throw. So {@link #noteError} only marks every socket dead, which
 * allocates nothing, and {@link #run} does the rest once there is memory again.
 */
final class Recovery {
    private static final long RETRY_PAUSE = TimeUnit.MILLISECONDS.toNanos(20);
    /** Free heap that is waited for, because a class whose initializer runs out of memory is unusable for good. */
    private static final int HEADROOM = 256 * 1024;
    /** More than one stack's frames will add, so that adding does not allocate. */
    private static final int MOST_UNFINISHED = 256;

    private final List<SocketOwner> sockets = new ArrayList<>();
    private final List<Recoverable> machines = new CopyOnWriteArrayList<>();
    private final Deque<Recoverable> unfinished = new ArrayDeque<>(MOST_UNFINISHED);
    private @Nullable Throwable error;

    @SuppressWarnings("UnusedVariable") // Stored so that the compiler cannot drop the allocation.
    private byte @Nullable [] headroom;

    List<SocketOwner> sockets() {
        return sockets;
    }

    /** For any thread. */
    List<Recoverable> machines() {
        return machines;
    }

    void noteError(Throwable thrown, @Nullable Recoverable inHand) {
        error = error == null ? thrown : error;
        for (int i = 0; i < sockets.size(); i++) {
            sockets.get(i).markDead();
        }
        if (inHand != null && unfinished.peekLast() != inHand && unfinished.size() < MOST_UNFINISHED) {
            unfinished.add(inHand);
        }
    }

    /** Returns at once unless there has been an error, and otherwise when everything has recovered. */
    void run() {
        for (Throwable cause = error; cause != null; cause = error) {
            error = null;
            try {
                headroom = new byte[HEADROOM];
                headroom = null;
                recoverAll(cause);
            } catch (Throwable again) {
                noteError(cause, null);
            }
            if (error != null) {
                Thread.interrupted(); // Left set by a callback, it would make this loop spin.
                LockSupport.parkNanos(RETRY_PAUSE);
            }
        }
    }

    private void recoverAll(Throwable cause) {
        for (SocketOwner socket : List.copyOf(sockets)) {
            attempt(() -> socket.abort(cause));
        }
        while (!unfinished.isEmpty()) {
            attempt(unfinished.element()::recover);
            unfinished.remove();
        }
        List<Recoverable> oldestFirst = List.copyOf(machines);
        for (int i = oldestFirst.size() - 1; i >= 0; i--) {
            attempt(oldestFirst.get(i)::recover);
        }
        Log.error(IoThread.class.getName(), "An error on the IO thread closed its connections; it carries on", cause);
    }

    /** Only a shortage is worth repeating. Anything else would be thrown again for ever. */
    private static void attempt(Runnable step) {
        try {
            step.run();
        } catch (RuntimeException | LinkageError | AssertionError bug) {
            Log.error(IoThread.class.getName(), "Part of the client could not recover from an error", bug);
        }
    }
}
