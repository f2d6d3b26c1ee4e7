package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.management.OperatingSystemMXBean;
import io.arknet.redis.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What a reader needs to know to judge a run or repeat it. */
final class Facts {
    private static final Pattern LIBRARIES = Pattern.compile(
            "(arknet-redis-core|lettuce-core|jedis|vertx-redis-client|spring-data-redis|netty-all)-.*\\.jar");

    private Facts() {}

    static List<String> of(Options options, RedisServer server) {
        Jdk virtual = options.virtualJdk();
        boolean usedVirtual = options.workloads().stream()
                .anyMatch(workload -> workload.traffic().style() == Style.VIRTUAL);
        return List.of(
                ("Method: %d interleaved round(s) of %s s. Each client has one JVM per workload, idle during the others'"
                                + " turns, and a warm-up of %s. The time to the first reply takes a new JVM each round.")
                        .formatted(
                                options.rounds(),
                                Options.inSeconds(options.window()),
                                options.warmup().describe()),
                "Machine: " + machine(),
                "JVM: %s %s%s, `%s`"
                        .formatted(
                                System.getProperty("java.vm.name"),
                                Runtime.version(),
                                usedVirtual && virtual != null
                                        ? " (" + virtual.version() + " for virtual threads)"
                                        : "",
                                String.join(" ", options.jvmFlags())),
                "Server: " + version(server) + " on the same machine, over loopback",
                "Libraries: " + libraries(),
                "Set-up: default options, except that Lettuce pipelines with auto-flush off, Vert.x holds one"
                        + " connection on one event loop, and Jedis uses a pool only where the row says so. On Linux,"
                        + " Lettuce and Vert.x use a native transport. The peers' pools do not reset a connection.",
                "Spring: the same Boot application runs on each driver, as auto-configuration sets it up."
                        + " `@Cacheable` uses Java serialization, Boot's default, and an op is one call. In its own row our"
                        + " hits come from the local cache, which is off by default; Lettuce's come from the server.",
                ("Boot over HTTP: Tomcat, Spring Session and `@Cacheable`, with our local cache off. Each user has one"
                                + " connection and one session. Each request reads and saves the session and has one cache hit. The"
                                + " warm-up is %d times as long. The load comes from another JVM on the same machine; CPU and heap"
                                + " are the application's alone.")
                        .formatted(Warmup.TIMES_LONGER_FOR_WEB),
                "Taking turns: a thread that has made a call passes its turn to the one that has waited longest. That"
                        + " hand-over counts towards every client's time and CPU, and not towards its latency.",
                "Reference: redis-benchmark repeats one command on one connection, in pipelines as deep as the"
                        + " workload. It waits for each whole pipeline, so a client that overlaps them can pass it.");
    }

    private static String machine() {
        OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);

        return String.format(
                Locale.ROOT,
                "%s (%s), %d cores, %.0f GiB, %s %s",
                cpuModel().orElse("unnamed CPU"),
                system.getArch(),
                system.getAvailableProcessors(),
                system.getTotalMemorySize() / (double) (1 << 30),
                system.getName(),
                system.getVersion());
    }

    /** Empty where there is no lscpu. Unlike /proc/cpuinfo, it names Arm processors too. */
    private static Optional<String> cpuModel() {
        ProcessBuilder lscpu = new ProcessBuilder("lscpu");
        lscpu.environment().put("LC_ALL", "C");
        try (InputStream output = lscpu.start().getInputStream()) {
            return field(new String(output.readAllBytes(), UTF_8), "Model name");
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    /** Valkey also reports the Redis version that it imitates, so its own comes first. */
    private static String version(RedisServer server) {
        String info = String.valueOf(server.command("INFO", "server"));
        return field(info, "valkey_version")
                .map(version -> "Valkey " + version)
                .orElseGet(() -> "Redis " + field(info, "redis_version").orElseThrow());
    }

    private static String libraries() {
        return ClassPath.entries(true).stream()
                .map(entry -> new File(entry).getName())
                .filter(LIBRARIES.asMatchPredicate())
                .map(jar -> jar.replace(".jar", ""))
                .sorted()
                .collect(Collectors.joining(", "));
    }

    static Optional<String> field(String text, String name) {
        return text.lines()
                .filter(line -> line.startsWith(name))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst();
    }
}
