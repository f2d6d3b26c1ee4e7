/**
 * Measures the client beside its peers. {@link io.arknet.redis.benchmarks.Main} starts a server and one JVM per
 * measurement. To measure something else, add a constant to {@code Workload}; to measure someone else, add one to
 * {@code Contender}.
 */
@NullMarked
package io.arknet.redis.benchmarks;

import org.jspecify.annotations.NullMarked;
