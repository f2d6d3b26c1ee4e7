package io.arknet.redis.support;

import java.lang.management.ManagementFactory;

/** Measures what the JVM holds. */
public final class Heap {
    public static final long MIB = 1 << 20;

    private Heap() {}

    public static long afterGc() {
        var memory = ManagementFactory.getMemoryMXBean();
        memory.gc();
        return memory.getHeapMemoryUsage().getUsed();
    }
}
