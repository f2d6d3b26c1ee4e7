package io.arknet.redis.benchmarks;

import io.arknet.redis.testkit.RedisServer;
import java.io.IOException;
import java.net.URI;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** Runs the benchmark. The report goes to standard output and to a file; progress goes to standard error. */
public final class Main {
    private Main() {}

    /** Takes the options that {@code --help} lists. Exits with 2 if they are wrong and 1 if a measurement fails. */
    public static void main(String[] args) throws IOException, InterruptedException, URISyntaxException {
        if (List.of(args).contains("--help") || List.of(args).contains("-h")) {
            System.out.print(Options.usage());
            return;
        }
        Options options;
        try {
            options = Options.parse(args);
        } catch (IllegalArgumentException e) {
            System.err.print(e.getMessage() + "\n\n" + Options.usage());
            System.exit(2);
            return;
        }
        String report;
        try (RedisServer server = RedisServer.builder().start()) {
            options.workloads().forEach(workload -> workload.data().storeIn(server));
            report = measure(options, server);
        }
        System.out.print("\n" + report);
        // Beside the jar, which is in the build directory wherever this was started from.
        Path jar = Path.of(
                Main.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        System.err.println("\nWritten to " + Files.writeString(jar.resolveSibling("results.md"), report));
    }

    /** Throws at the first measurement that fails: a run with a wrong reply has no figures worth reading. */
    static String measure(Options options, RedisServer server) throws IOException, InterruptedException {
        List<String> facts = Facts.of(options, server);
        List<Trial> trials = Trial.schedule(options);
        Report report = new Report();
        for (int i = 0; i < trials.size(); i++) {
            Trial trial = trials.get(i);
            Measurement measurement = Fork.run(trial, URI.create(server.url()), options);
            report.add(trial, measurement);
            System.err.printf(
                    Locale.ROOT,
                    "[%d/%d] %s: %,.0f ops/s%n",
                    i + 1,
                    trials.size(),
                    trial.name(),
                    measurement.opsPerSecond());
        }
        return report.markdown(facts);
    }
}
