package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Takes one measurement in a JVM of its own, so that no client inherits another's compiled code or garbage. */
final class Fork {
    private static final Duration START_AND_STOP = Duration.ofMinutes(1);

    private Fork() {}

    static Measurement run(Trial trial, URI server, Options options) throws IOException, InterruptedException {
        // The figures have a file to themselves because JVM flags can make the child print anything.
        Path result = Files.createTempFile("arknet-redis-bench", ".txt");
        Path log = Files.createTempFile("arknet-redis-bench", ".log");
        try {
            ProcessBuilder child = new ProcessBuilder(command(trial, server, options, result))
                    .redirectErrorStream(true)
                    .redirectOutput(log.toFile());
            Duration limit = START_AND_STOP.plus(options.warmup().most()).plus(options.window());
            Optional<String> fault = await(child.start(), limit);
            String output = new String(Files.readAllBytes(log), UTF_8);
            if (fault.isPresent()) {
                throw new IllegalStateException(trial.name() + " " + fault.get() + ":\n" + output);
            }
            System.err.print(output);
            return Measurement.decode(Files.readString(result));
        } finally {
            Files.delete(result);
            Files.delete(log);
        }
    }

    /** The child's entry point. Its arguments are the last seven of {@link #command}. */
    public static void main(String[] args) {
        try {
            Workload workload = Workload.valueOf(args[0]);
            try (Client client = Contender.valueOf(args[1]).connect(URI.create(args[2]), workload.style())) {
                Warmup warmup = new Warmup(Duration.parse(args[3]), Duration.parse(args[4]));
                Measurement measurement = measure(workload.start(client), warmup, Duration.parse(args[5]));
                Files.writeString(Path.of(args[6]), measurement.encode());
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        // Netty keeps a thread for a second after its last task, which a whole run would wait for many times.
        System.exit(0);
    }

    private static Measurement measure(Load load, Warmup warmup, Duration window) throws InterruptedException {
        // Reading the counters loads classes the first time, which must not happen as the window opens.
        Counters.read(load);
        warmup.run(load);
        load.takeLatencies();
        Counters start = Counters.read(load);
        load.runFor(window);
        Counters end = Counters.read(load);
        var latencies = load.takeLatencies();
        load.stop();
        return Measurement.between(start, end, latencies);
    }

    private static List<String> command(Trial trial, URI server, Options options, Path result) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        options.jvmFlags().forEach(flag -> command.add(flag.replace(Options.NAME_PLACEHOLDER, trial.name())));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Fork.class.getName()));
        command.addAll(List.of(
                trial.workload().name(),
                trial.contender().name(),
                server.toString(),
                options.warmup().least().toString(),
                options.warmup().most().toString(),
                options.window().toString(),
                result.toString()));
        return command;
    }

    /** Returns what went wrong, if anything. The child does not outlive this call. */
    private static Optional<String> await(Process child, Duration limit) throws InterruptedException {
        try {
            if (!child.waitFor(limit.toMillis(), MILLISECONDS)) {
                return Optional.of("had not ended after " + limit.toSeconds() + " s");
            }
            return child.exitValue() == 0 ? Optional.empty() : Optional.of("failed");
        } finally {
            child.destroyForcibly();
        }
    }
}
