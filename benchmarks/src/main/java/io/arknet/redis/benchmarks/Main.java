package io.arknet.redis.benchmarks;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.testkit.RedisServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the benchmark. The report goes to standard output and to a file; progress goes to standard error. */
public final class Main {
    private Main() {}

    /** Takes the options that {@code --help} lists. Exits with 2 if they are wrong and 1 if a measurement fails. */
    public static void main(String[] args) throws IOException, InterruptedException {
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
        List<String> facts;
        try (RedisServer server = RedisServer.builder().start()) {
            facts = Facts.of(options, server);
        }
        Results results = new Results(options.workloads());
        Progress progress = new Progress(options);
        for (Workload workload : options.workloads()) {
            try (Stage stage = new Stage(workload)) {
                measure(Trial.of(workload, options.contenders()), stage, options, results, progress);
            }
        }
        String report = new Report(results).markdown(facts);
        System.out.print("\n" + report);
        Path directory = ClassPath.buildDirectory();
        Path table = Files.writeString(directory.resolve(options.outputName() + ".md"), report);
        Path chart =
                Files.writeString(directory.resolve(options.outputName() + ".svg"), Chart.svg(results.comparisons()));
        System.err.println("\nWritten to " + table + " and " + chart);
    }

    /** Throws at the first measurement that fails: a run with a wrong reply has no figures worth reading. */
    static void measure(List<Trial> trials, Stage stage, Options options, Results results, Progress progress)
            throws IOException, InterruptedException {
        Map<Trial, Runner> runners = new LinkedHashMap<>();
        try {
            for (Trial trial : trials) {
                Runner runner = stage.runner(trial, options).orElse(null);
                if (runner == null) {
                    results.notRun(trial);
                    progress.notRun(trial);
                } else {
                    runners.put(trial, runner);
                    runner.warmUp();
                    progress.warmed(trial);
                }
            }
            for (int round = 1; round <= options.rounds(); round++) {
                for (Trial trial : Trial.inRound(round, List.copyOf(runners.keySet()))) {
                    Measurement measurement = requireNonNull(runners.get(trial)).measure();
                    results.add(trial, measurement);
                    progress.measured(trial, round, measurement);
                }
            }
        } finally {
            runners.values().forEach(Runner::close);
        }
    }
}
