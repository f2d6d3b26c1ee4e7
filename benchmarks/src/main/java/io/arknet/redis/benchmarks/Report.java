package io.arknet.redis.benchmarks;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Collects measurements and lays out their medians as Markdown. It is ASCII, so any terminal shows it. */
final class Report {
    private static final String HEADER = """
            | Workload | Client | ops/s | Slowest to fastest round | Our ratio | p50 (us) | p99 (us) | CPU (us/op) | Heap (B/op) | JIT |
            |---|---|--:|--:|--:|--:|--:|--:|--:|--:|
            """;

    private static final String NOTES = """
            Figures are medians over the rounds. An op is one command, and every reply was checked.
            Our ratio is arknet-redis's ops/s divided by that row's: below 1, we lose.
            Latency is that of a whole call or pipeline, sampled, in a closed loop at the client's own top speed.
            CPU and heap cover the client's whole JVM, with the harness's small share, and not the server.
            JIT is the time spent compiling as a share of the window: where it is high, set a longer `--warmup`.
            """;

    private final Map<Workload, Map<Contender, List<Measurement>>> results = new EnumMap<>(Workload.class);

    void add(Trial trial, Measurement measurement) {
        results.computeIfAbsent(trial.workload(), workload -> new EnumMap<>(Contender.class))
                .computeIfAbsent(trial.contender(), contender -> new ArrayList<>())
                .add(measurement);
    }

    String markdown(List<String> facts) {
        StringBuilder text = new StringBuilder(HEADER);
        results.forEach((workload, contenders) -> contenders.forEach((contender, measurements) -> {
            Rounds rounds = new Rounds(measurements);
            List<Measurement> ours = contenders.get(Contender.ARKNET);
            String ratio = ours == null || contender == Contender.ARKNET
                    ? ""
                    : String.format(Locale.ROOT, "%.2fx", new Rounds(ours).ratioTo(rounds));
            text.append(row(workload, contender, rounds, ratio));
        }));
        text.append('\n').append(NOTES).append('\n');
        facts.forEach(fact -> text.append("- ").append(fact).append('\n'));
        return text.toString();
    }

    private static String row(Workload workload, Contender contender, Rounds rounds, String ratio) {
        return String.format(
                Locale.ROOT,
                "| %s | %s | %,.0f | %,.0f to %,.0f | %s | %,.1f | %,.1f | %,.2f | %,.0f | %.0f%% |\n",
                workload.title(),
                contender.title(),
                rounds.median(Measurement::opsPerSecond),
                rounds.throughputs().getMin(),
                rounds.throughputs().getMax(),
                ratio,
                rounds.median(Measurement::p50Micros),
                rounds.median(Measurement::p99Micros),
                rounds.median(Measurement::cpuMicrosPerOp),
                rounds.median(Measurement::bytesPerOp),
                rounds.median(Measurement::compilingShare) * 100);
    }
}
