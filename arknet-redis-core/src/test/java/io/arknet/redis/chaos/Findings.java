package io.arknet.redis.chaos;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;

/** What all the threads of a run have counted, and the first few violations that they have seen. */
final class Findings {
    private static final int MOST_KEPT = 10;

    final LongAdder succeeded = new LongAdder();
    final LongAdder notRun = new LongAdder();
    final LongAdder unsure = new LongAdder();

    /** How often a connection was given up as silent, which is when one caller's commands may change places. */
    final AtomicLong silences = new AtomicLong();

    private final List<String> violations = new CopyOnWriteArrayList<>();

    void violation(String what) {
        if (violations.size() < MOST_KEPT) {
            violations.add(what);
        }
    }

    List<String> violations() {
        return violations;
    }

    /** A callback runs on the library's thread, or on that of its own caller, who may have completed the call. */
    void checkCallbackThread(Thread caller) {
        Thread thread = Thread.currentThread();
        if (!thread.equals(caller) && !thread.getName().startsWith("arknet-redis-")) {
            violation("a callback of " + caller.getName() + " ran on " + thread.getName());
        }
    }
}
