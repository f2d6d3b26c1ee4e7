package io.arknet.redis.benchmarks;

import java.util.Locale;

/** Says what has been done and estimates the rest, from the plan and from how far off the plan has been. */
final class Progress {
    private static final double JVM_START_SECONDS = 1;
    private static final double COMPILER_WAIT_SECONDS = 2;

    private final Options options;
    private final long began = System.nanoTime();
    private final double planned;
    private double done;

    Progress(Options options) {
        this.options = options;
        planned = options.trials().stream()
                .mapToDouble(trial -> warmupSeconds(trial) + options.rounds() * roundSeconds(trial))
                .sum();
        System.err.println("About " + clock(planned) + " to go. Keep the machine otherwise idle.");
    }

    void warmed(Trial trial) {
        print(warmupSeconds(trial), trial.name() + " is warm");
    }

    void measured(Trial trial, int round, Measurement measurement) {
        print(
                roundSeconds(trial),
                "%s, round %d of %d: %s"
                        .formatted(
                                trial.name(),
                                round,
                                options.rounds(),
                                Report.speed(trial.workload(), measurement.opsPerSecond())));
    }

    void notRun(Trial trial) {
        print(warmupSeconds(trial) + options.rounds() * roundSeconds(trial), trial.name() + " cannot run here");
    }

    private void print(double plannedSeconds, String event) {
        done += plannedSeconds;
        double elapsed = (System.nanoTime() - began) / 1e9;
        // The added minute keeps the first few steps from swinging the estimate.
        double pace = (elapsed + 60) / (done + 60);
        System.err.println("[" + clock(elapsed) + ", about " + clock((planned - done) * pace) + " left] " + event);
    }

    private double warmupSeconds(Trial trial) {
        if (trial.contender() == Contender.REDIS_BENCHMARK) {
            return 0.2;
        }
        Warmup warmup = options.warmup().of(trial.workload().traffic().style());
        return JVM_START_SECONDS
                + (isColdStart(trial)
                        ? 0
                        : COMPILER_WAIT_SECONDS
                                + warmup.least()
                                                .plus(warmup.most().multipliedBy(3))
                                                .toMillis()
                                        / 4e3);
    }

    private double roundSeconds(Trial trial) {
        double share = trial.contender() == Contender.REDIS_BENCHMARK ? 0.5 : 1.15;
        return isColdStart(trial) ? JVM_START_SECONDS : share * options.window().toMillis() / 1e3;
    }

    private static boolean isColdStart(Trial trial) {
        return trial.workload().traffic().style() == Style.FIRST_REPLY;
    }

    private static String clock(double seconds) {
        long whole = Math.round(seconds);
        return String.format(Locale.ROOT, "%d:%02d", whole / 60, whole % 60);
    }
}
