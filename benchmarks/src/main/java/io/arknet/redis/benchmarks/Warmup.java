package io.arknet.redis.benchmarks;

import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * Runs the load until the JIT has finished with it. A client with more code needs longer, above all when many threads
 * crowd out the compiler, so one short time for all would favour the small ones.
 */
record Warmup(Duration least, Duration most) {
    private static final Duration STEP = Duration.ofSeconds(1);
    private static final Duration LONGEST_BACKLOG = Duration.ofSeconds(5);
    private static final long QUIET_MILLIS_PER_STEP = 30;

    /** A web application has far more code to compile than a client, and makes fewer calls a second. */
    static final int TIMES_LONGER_FOR_WEB = 5;

    interface Step {
        void runFor(Duration time) throws InterruptedException;
    }

    Warmup of(Style style) {
        int times = style == Style.WEB ? TIMES_LONGER_FOR_WEB : 1;
        return new Warmup(least.multipliedBy(times), most.multipliedBy(times));
    }

    /** Each step starts and stops a load, as a round does, so that doing so later throws away no compiled code. */
    void run(Supplier<Load> loads) throws InterruptedException {
        run(
                time -> {
                    Load load = loads.get();
                    load.runFor(time);
                    load.stop();
                    awaitIdleCompiler();
                },
                new JitWatch());
    }

    /** Lets a crowded-out compiler catch up, so that it does not take a core during another client's turn. */
    static void awaitIdleCompiler() throws InterruptedException {
        long deadline = System.nanoTime() + LONGEST_BACKLOG.toNanos();
        while (JitWatch.queue().contains("::") && deadline - System.nanoTime() > 0) {
            Thread.sleep(20);
        }
    }

    void run(Step load, BooleanSupplier quietSinceLastAsked) throws InterruptedException {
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

    /** Whether this JVM's compiler has been quiet since it was last asked. */
    static final class JitWatch implements BooleanSupplier {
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
