package io.arknet.redis.benchmarks;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Runs the load until the JIT has finished with it. A client with more code needs longer, above all when many threads
 * crowd out the compiler, so one short time for all would favour the small ones.
 */
record Warmup(Duration least, Duration most) {
    private static final Duration STEP = Duration.ofSeconds(1);
    private static final long QUIET_MILLIS_PER_STEP = 30;

    interface Runner {
        void runFor(Duration time) throws InterruptedException;
    }

    void run(Load load) throws InterruptedException {
        run(load::runFor, new JitWatch());
    }

    void run(Runner load, BooleanSupplier quietSinceLastAsked) throws InterruptedException {
        Duration elapsed = Duration.ZERO;
        while (elapsed.compareTo(most) < 0) {
            Duration left = most.minus(elapsed);
            load.runFor(left.compareTo(STEP) < 0 ? left : STEP);
            elapsed = elapsed.plus(STEP);
            if (quietSinceLastAsked.getAsBoolean() && elapsed.compareTo(least) >= 0) {
                return;
            }
        }
    }

    String describe() {
        return least.equals(most)
                ? Options.inSeconds(least) + " s"
                : Options.inSeconds(least) + " to " + Options.inSeconds(most) + " s, until the JIT is quiet";
    }

    private static final class JitWatch implements BooleanSupplier {
        private long compileMillis;

        @Override
        public boolean getAsBoolean() {
            long before = compileMillis;
            compileMillis = ManagementFactory.getCompilationMXBean().getTotalCompilationTime();
            // Time is counted only when a compilation ends, so a starved compiler would look quiet without the queue.
            return !queue().contains("::") && compileMillis - before < QUIET_MILLIS_PER_STEP;
        }

        /** Lists each method that is being compiled or waiting to be, as {@code Class::method}. */
        private static String queue() {
            try {
                ObjectName commands = new ObjectName("com.sun.management:type=DiagnosticCommand");
                return (String)
                        ManagementFactory.getPlatformMBeanServer().invoke(commands, "compilerQueue", null, null);
            } catch (JMException e) {
                throw new IllegalStateException("This JVM does not show its compiler queue; use a HotSpot JVM", e);
            }
        }
    }
}
