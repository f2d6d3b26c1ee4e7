package io.arknet.redis.benchmarks;

import io.arknet.redis.testkit.RedisServer;
import java.io.File;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The server's own load generator, on one connection with a pipeline as deep as the workload. */
final class RedisBenchmark implements Runner {
    private static final String PROGRAM = "redis-benchmark";
    private static final double SHORTEST_TIMED_SECONDS = 0.05;

    private final Traffic traffic;
    private final Path program;
    private final List<String> connection;
    private final Duration window;
    private double opsPerSecond;

    /** It runs for half the window, since it has no collector or compiler to average out. */
    RedisBenchmark(Traffic traffic, Path program, List<String> connection, Duration window) {
        this.traffic = traffic;
        this.program = program;
        this.connection = connection;
        this.window = window.dividedBy(2);
    }

    /** Looks beside the server's program, then on the PATH. */
    static Optional<Path> find(RedisServer server) {
        Optional<Path> beside = Facts.field(String.valueOf(server.command("INFO", "server")), "executable")
                .map(executable -> Path.of(executable).resolveSibling(PROGRAM));
        Stream<Path> onPath = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator))
                .filter(folder -> !folder.isEmpty())
                .map(folder -> Path.of(folder, PROGRAM));
        return Stream.concat(beside.stream(), onPath)
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** It takes a count and not a time, so this finds its speed. */
    @Override
    public void warmUp() throws IOException, InterruptedException {
        for (long pipelines = 16; ; pipelines *= 4) {
            opsPerSecond = run(pipelines);
            if (pipelines * traffic.depth() / opsPerSecond >= SHORTEST_TIMED_SECONDS) {
                return;
            }
        }
    }

    @Override
    public Measurement measure() throws IOException, InterruptedException {
        double seconds = Math.max(window.toMillis() / 1e3, SHORTEST_TIMED_SECONDS);
        opsPerSecond = run((long) Math.ceil(opsPerSecond * seconds / traffic.depth()));
        return Measurement.ofSpeed(opsPerSecond);
    }

    private double run(long pipelines) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(program.toString(), "--csv", "-c", "1"));
        command.addAll(
                List.of("-P", Integer.toString(traffic.depth()), "-n", Long.toString(pipelines * traffic.depth())));
        command.addAll(connection);
        List<String> sample = traffic.sampleCommand();
        command.addAll(sample);
        ProcessBuilder builder = new ProcessBuilder(command);
        addUnpackedLibraries(builder.environment());
        try (Child child = new Child(PROGRAM, builder)) {
            child.await("\"test\",\"rps\"", window);
            String rate = child.await("\"" + String.join(" ", sample) + "\",\"", window)
                    .split("\"", 2)[0];
            // Its clock counts milliseconds.
            return rate.equals("inf") ? Double.POSITIVE_INFINITY : Double.parseDouble(rate);
        }
    }

    /** A Debian package that was unpacked and not installed has its libraries where the loader does not look. */
    private void addUnpackedLibraries(Map<String, String> environment) throws IOException {
        Path lib = program.resolveSibling("../lib");
        if (Files.isDirectory(lib)) {
            try (DirectoryStream<Path> folders = Files.newDirectoryStream(lib, "*-linux-*")) {
                folders.forEach(folder ->
                        environment.merge("LD_LIBRARY_PATH", folder.toString(), (old, added) -> added + ":" + old));
            }
        }
    }
}
