package io.arknet.redis.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import javax.management.JMException;
import javax.management.ObjectName;

/** Running totals for this whole JVM at one moment. They include threads that have ended. */
record Counters(long nanos, long operations, long cpuNanos, long allocatedBytes, long compileMillis) {

    static Counters read(long operations) {
        // The clock comes first, to match the operations that the caller has just counted.
        return new Counters(
                System.nanoTime(),
                operations,
                ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getProcessCpuTime(),
                totalAllocatedBytes(),
                ManagementFactory.getCompilationMXBean().getTotalCompilationTime());
    }

    /** Another JVM's counters, beside the operations that this one has counted. */
    static Counters decode(String line, long operations) {
        long[] totals =
                Arrays.stream(line.split(" ")).mapToLong(Long::parseLong).toArray();
        return new Counters(totals[0], operations, totals[1], totals[2], totals[3]);
    }

    String encode() {
        return nanos + " " + cpuNanos + " " + allocatedBytes + " " + compileMillis;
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
