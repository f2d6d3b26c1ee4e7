package io.arknet.redis.internal.cluster;

import org.jspecify.annotations.Nullable;

/** The calls that have been accepted and have not ended, linked through themselves so that none can be lost to a full heap. */
final class OpenCalls {
    private @Nullable ClusterCall newest;
    /** How many do not wait for data, which may never come. */
    private int ahead;

    private volatile boolean anyAhead;

    void add(ClusterCall call) {
        if (!call.request.waitsForData() && ahead++ == 0) {
            anyAhead = true;
        }
        call.older = newest;
        if (newest != null) {
            newest.newer = call;
        }
        newest = call;
    }

    void remove(ClusterCall call) {
        boolean wasOpen = call.newer != null || newest == call;
        if (wasOpen && !call.request.waitsForData() && --ahead == 0) {
            anyAhead = false;
        }
        if (call.older != null) {
            call.older.newer = call.newer;
        }
        if (call.newer != null) {
            call.newer.older = call.older;
        } else if (newest == call) {
            newest = call.older;
        }
        call.older = call.newer = null;
    }

    /** Whether a new call might have to stay behind one of these. For any thread. */
    boolean anyHoldsLaterCalls() {
        return anyAhead;
    }

    /** Null if there is none. */
    @Nullable
    ClusterCall newest() {
        return newest;
    }

    /** Whether an earlier call of the same thread has yet to end. One that blocks may never end, and does not count. */
    static boolean hasOneAhead(ClusterCall call) {
        ClusterCall earlier = call.older;
        while (earlier != null
                && (!earlier.request.origin().equals(call.request.origin())
                        || earlier.blocks()
                        || earlier.hasFailed())) {
            earlier = earlier.older;
        }
        return earlier != null;
    }
}
