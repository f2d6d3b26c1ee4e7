package io.arknet.redis.benchmarks;

import org.jspecify.annotations.Nullable;

/**
 * A request and its one right reply, both built before the load starts.
 *
 * @param operations how many commands the request counts as
 */
record Call<Q>(Q request, Object expected, int operations) {

    void check(@Nullable Object reply) {
        if (!expected.equals(reply)) {
            throw new IllegalStateException(
                    "Wrong reply to " + request + ": expected " + expected + " but got " + reply);
        }
    }
}
