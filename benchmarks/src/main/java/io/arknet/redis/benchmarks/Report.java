package io.arknet.redis.benchmarks;

import static java.util.stream.Collectors.joining;

import io.arknet.redis.benchmarks.Results.Comparison;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;

/** Lays out a run as Markdown. It is ASCII, so any terminal shows it. */
record Report(Results results) {
    private static final String NOTES = """
            Figures are medians over the rounds, with the slowest and fastest round in brackets. Differences under 10% are noise.
            An op is one command, or one HTTP request. Values are strings of 32 bytes unless stated, and every Java client's replies were checked.
            A ratio is our speed divided by the other's: below 1, we lose. The best peer is the fastest of those listed for the workload.
            Latency is that of a whole call or pipeline, sampled, in a closed loop at the client's own top speed.
            CPU and heap cover the client's whole JVM, with the harness's small share, and not the server.
            JIT is the time spent compiling as a share of the window: where it is high, set a longer `--warmup`.
            """;

    String markdown(List<String> facts) {
        return table(
                        "Against the best peer",
                        "Workload | arknet-redis | Best peer | Its speed | Ratio | redis-benchmark",
                        "---|--:|---|--:|--:|--:",
                        results.comparisons().stream().map(this::summaryRow))
                + table(
                        "Targets",
                        "Workload | Target | Reached | Verdict",
                        "---|---|--:|---",
                        results.workloads().stream()
                                .flatMap(workload ->
                                        workload.targets().stream().map(target -> targetRow(workload, target))))
                + table(
                        "Our cost per unit of work at ten times the size",
                        "From | To | Unit | Time | CPU | Heap",
                        "---|---|---|--:|--:|--:",
                        results.workloads().stream().flatMap(workload -> growthRow(workload).stream()))
                + table(
                        "Every client",
                        "Workload | Client | Speed | Our ratio | p50 (us) | p99 (us) | CPU (us/op) | Heap (B/op) | JIT (%)",
                        "---|---|--:|--:|--:|--:|--:|--:|--:",
                        results.workloads().stream()
                                .flatMap(Workload::withTenth)
                                .flatMap(this::detailRows))
                + NOTES + "\n"
                + Stream.concat(results.notRun().stream().map(Report::whyNotRun).distinct(), facts.stream())
                        .map(fact -> "- " + fact + "\n")
                        .collect(joining());
    }

    static String speed(Workload workload, double opsPerSecond) {
        return amount(workload, opsPerSecond) + (isTime(workload) ? " ms" : " ops/s");
    }

    static String times(double ratio) {
        return number("%.2fx", ratio);
    }

    private String summaryRow(Comparison comparison) {
        Workload workload = comparison.trial().workload();
        DoubleSummaryStatistics ratios = comparison.ours().roundRatiosTo(comparison.theirs());
        return row(
                comparison.title(),
                spread(workload, comparison.ours()),
                comparison.peer().title(),
                spread(workload, comparison.theirs()),
                times(comparison.ratio()) + number(" (%.2f", ratios.getMin()) + number("-%.2f)", ratios.getMax()),
                results.of(workload, Contender.REDIS_BENCHMARK)
                        .map(rounds -> speed(workload, rounds.median(Measurement::opsPerSecond)))
                        .orElse(""));
    }

    private String targetRow(Workload workload, Target target) {
        Optional<Double> reached = results.reached(workload, target);
        return row(
                new Trial(workload, target.ours()).title(),
                target.describe(),
                reached.map(Report::times).orElse(""),
                reached.map(target::verdict).orElse("not run"));
    }

    private Optional<String> growthRow(Workload large) {
        Workload small = large.tenth();
        if (small == null || results.ours(large).isEmpty()) {
            return Optional.empty();
        }
        double work = (double) large.traffic().valueBytes() / small.traffic().valueBytes();
        Function<ToDoubleFunction<Measurement>, String> change =
                cost -> times(results.ours(large).orElseThrow().median(cost)
                        / results.ours(small).orElseThrow().median(cost)
                        / work);
        return Optional.of(row(
                small.title(),
                large.title(),
                work == 1 ? "command" : "byte",
                change.apply(Target.Figure.TIME::of),
                change.apply(Measurement::cpuMicrosPerOp),
                change.apply(Measurement::bytesPerOp)));
    }

    private Stream<String> detailRows(Workload workload) {
        return workload.contenders().stream()
                .flatMap(contender -> results.of(workload, contender).stream()
                        .map(rounds -> row(
                                workload.title(),
                                contender.title(),
                                spread(workload, rounds),
                                results.ours(workload)
                                        .filter(ours -> contender.role() != Contender.Role.OURS)
                                        .map(ours -> times(ours.ratioTo(rounds)))
                                        .orElse(""),
                                number("%,.1f", rounds.median(Measurement::p50Micros)),
                                number("%,.1f", rounds.median(Measurement::p99Micros)),
                                number("%,.2f", rounds.median(Measurement::cpuMicrosPerOp)),
                                number("%,.0f", rounds.median(Measurement::bytesPerOp)),
                                number("%.0f", rounds.median(Measurement::compilingShare) * 100))));
    }

    private static String whyNotRun(Trial trial) {
        return trial.contender() == Contender.REDIS_BENCHMARK
                ? "Not run: redis-benchmark, which is neither beside the server nor on the PATH"
                : "Not run: %s, for want of a JDK %d or later. Name one with `--jdk` or `%s`"
                        .formatted(trial.workload().title(), Jdk.VIRTUAL_THREADS, Jdk.VARIABLE);
    }

    private static String spread(Workload workload, Rounds rounds) {
        return "%s (%s-%s)"
                .formatted(
                        speed(workload, rounds.median(Measurement::opsPerSecond)),
                        amount(workload, rounds.throughputs().getMin()),
                        amount(workload, rounds.throughputs().getMax()));
    }

    private static String amount(Workload workload, double opsPerSecond) {
        if (isTime(workload)) {
            return number("%,.0f", 1e3 / opsPerSecond);
        }
        return number(opsPerSecond < 100_000 ? "%.1fk" : "%,.0fk", opsPerSecond / 1e3);
    }

    private static boolean isTime(Workload workload) {
        return workload.traffic().style() == Style.FIRST_REPLY;
    }

    private static String number(String format, double value) {
        return Double.isNaN(value) ? "" : String.format(Locale.ROOT, format, value);
    }

    private static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }

    private static String table(String heading, String columns, String alignment, Stream<String> rows) {
        String body = rows.collect(joining());
        return body.isEmpty() ? "" : "## " + heading + "\n\n" + row(columns) + "|" + alignment + "|\n" + body + "\n";
    }
}
