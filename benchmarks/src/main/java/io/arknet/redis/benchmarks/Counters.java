package io.arknet.redis.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/** Running totals for this whole JVM at one moment. They include threads that have ended. */
record Counters(long nanos, long operations, long cpuNanos, long allocatedBytes, long compileMillis) {

    static Counters read(Load load) {
        // First, because its first use is slow and the rest must be read together.
        long allocatedBytes = totalAllocatedBytes();
        return new Counters(
                System.nanoTime(),
                load.operations(),
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime(),
                allocatedBytes,
                ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    /** Read by name, because the getter came in an update and newer compilers leave it out of release 17. */
    private static long totalAllocatedBytes() {
        try {
            return (Long) ManagementFactory.getPlatformMBeanServer()
                    .getAttribute(new ObjectName(ManagementFactory.THREAD_MXBEAN_NAME), "TotalThreadAllocatedBytes");
        } catch (JMException e) {
            throw new IllegalStateException("This JVM does not count allocated bytes; use a current JDK update", e);
        }
    }
}
