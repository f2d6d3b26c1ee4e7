package io.arknet.redis.benchmarks;

import java.io.IOException;

/** Measures one trial, round after round, and is idle in between. */
interface Runner extends AutoCloseable {

    void warmUp() throws IOException, InterruptedException;

    Measurement measure() throws IOException, InterruptedException;

    @Override
    default void close() {}
}
