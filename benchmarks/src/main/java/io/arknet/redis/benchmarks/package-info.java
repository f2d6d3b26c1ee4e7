/**
 * Measures the client beside its peers. {@link io.arknet.redis.benchmarks.Main} starts a server for each workload
 * and a JVM for each client on it. To measure something else, add a row to {@code Workloads}; to measure someone else,
 * add a constant to {@code Contender} and list it in the rows that it takes part in.
 */
@NullMarked
package io.arknet.redis.benchmarks;

import org.jspecify.annotations.NullMarked;
