package io.arknet.redis.internal.call;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import org.jspecify.annotations.Nullable;

/**
 * Feeds a blocking pipeline that is larger than the budget through it, in order, under one deadline. Two parts of a
 * quarter of the budget each are in flight, which keeps the server busy and leaves room for other callers.
 */
record PipelineFeeder(Caller caller, Batch batch, long deadline) {
    static @Nullable Failure commandThatNeverFits(Batch batch, ClientOptions options) {
        long largest = 0;
        for (int i = 0; i < batch.size(); i++) {
            largest = Math.max(largest, batch.command(i).encodedSize());
        }
        return Budget.neverFits(1, largest, options);
    }

    void feed() {
        Request<?> previous = null;
        Request<?> current = null;
        try {
            for (int from = 0; from < batch.size(); from += previous.size()) {
                var part = new PipelineRequest<>(caller, batch, from, endOfPart(from), () -> true);
                if (previous != null) {
                    if (part.blocks() || previous.blocks()) {
                        previous.await(caller.loop()); // They go on different connections, which keep no order.
                    }
                    part.follow(previous);
                }
                current = part;
                caller.beginAwaited(part, deadline, null);
                if (previous != null) {
                    previous.await(caller.loop());
                }
                previous = part;
            }
            if (previous != null) {
                previous.await(caller.loop());
            }
        } catch (RedisException failure) {
            if (current != null) {
                current.abandon(Failure.CANCELLED);
            }
            throw batch.fail(failure);
        }
    }

    private int endOfPart(int from) {
        int limit = Math.min(batch.size(), from + caller.options().maxPendingCommands() / 4);
        long bytesLeft =
                caller.options().maxPendingBytes() / 4 - batch.command(from).encodedSize();
        int end = from + 1;
        while (end < limit && batch.command(end).encodedSize() <= bytesLeft) {
            bytesLeft -= batch.command(end++).encodedSize();
        }
        return end;
    }
}
