package io.arknet.redis.chaos;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.LongAdder;

/** What all the threads of a run have counted, and the first few violations that they have seen. */
final class Findings {
    private static final int MOST_KEPT = 10;

    final LongAdder succeeded = new LongAdder();
    final LongAdder notRun = new LongAdder();
    final LongAdder unsure = new LongAdder();

    /** Acknowledged writes that were lost with a primary, by the fault that excuses them. */
    final Map<String, Long> lost = new ConcurrentSkipListMap<>();

    /** The kinds of call that have succeeded, so that none fails every time unnoticed. */
    final Set<String> kinds = ConcurrentHashMap.newKeySet();

    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final List<String> violations = new CopyOnWriteArrayList<>();

    void violation(String what) {
        if (violations.size() < MOST_KEPT) {
            violations.add(what + "; the latest faults: " + faults);
        }
    }

    void noteFault(String name) {
        faults.add(name);
        if (faults.size() > 3) {
            faults.remove(0);
        }
    }

    void noteSuccess(String kind) {
        succeeded.increment();
        kinds.add(kind);
    }

    void noteFailure(RedisException failure) {
        if (failure.code() == ErrorCode.UNSUPPORTED_COMMAND || failure.code() == ErrorCode.QUEUE_FULL) {
            violation("a sound call was refused: " + failure.getMessage());
        }
        (failure.mayHaveRun() ? unsure : notRun).increment();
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
