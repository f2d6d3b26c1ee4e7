package io.arknet.redis.benchmarks;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** What the command line asks for. */
record Options(
        List<Workload> workloads,
        List<Contender> contenders,
        int rounds,
        Warmup warmup,
        Duration window,
        @Nullable Jdk virtualJdk,
        List<String> jvmFlags) {

    /** In a JVM flag, stands for the name of the measurement. */
    static final String NAME_PLACEHOLDER = "{name}";

    /** A fixed heap, touched in advance, keeps its growth out of the window. G1 is what most services run on. */
    private static final List<String> BASE_FLAGS = List.of(
            "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC", "--enable-native-access=ALL-UNNAMED");

    static String usage() {
        return """
                Usage: ./dev bench [options]
                  --group NAME     targets (the default): 3 rounds of 1.5 s; or others: 3 rounds of 1 s
                  --workloads A,B  in place of the group's
                                   targets: %s
                                   others: %s
                  --clients A,B    of %s (default: all)
                  --rounds N       measurements of each client on each workload
                  --seconds S      seconds that each measurement lasts
                  --warmup S       seconds of load before a client's first round (default: until the JIT is quiet,
                                   from 2 to 7 s for targets and from 2 to 4 s for others); %d times as long for Boot over HTTP
                  --jdk HOME       a JDK %d or later, for virtual threads (default: $%s, else
                                   this JDK, else the newest in the usual folders)
                  --jvm-flag FLAG  one more flag for the measured JVMs; can be repeated. %s in it becomes
                                   the workload and client, as in
                                   --jvm-flag '-XX:StartFlightRecording=filename=benchmarks/target/{name}.jfr'

                For tuning: ./dev bench --workloads async-get --clients arknet --rounds 3
                """.formatted(
                        namesOf(Workloads.TARGETS, Workload::name),
                        namesOf(Workloads.OTHERS, Workload::name),
                        namesOf(List.of(Contender.values()), Contender::option),
                        Warmup.TIMES_LONGER_FOR_WEB,
                        Jdk.VIRTUAL_THREADS,
                        Jdk.VARIABLE,
                        NAME_PLACEHOLDER);
    }

    /** Reads {@code --option value} and {@code --option=value}, and refuses what it cannot use. */
    static Options parse(String... args) {
        boolean targets = true;
        List<Workload> workloads = null;
        List<Contender> contenders = List.of(Contender.values());
        int rounds = 3;
        Warmup warmup = null;
        Duration window = null;
        Jdk jdk = null;
        List<String> jvmFlags = new ArrayList<>(BASE_FLAGS);
        for (int i = 0; i < args.length; i++) {
            String[] parts = args[i].split("=", 2);
            String option = parts[0];
            String value = parts.length == 2 ? parts[1] : ++i < args.length ? args[i] : "";
            switch (option) {
                case "--group" ->
                    targets = require(option, value, "(?i)targets|others", "targets or others")
                            .equalsIgnoreCase("targets");
                case "--workloads" -> workloads = choose(option, value, Workloads.all(), Workload::name);
                case "--clients" -> contenders = choose(option, value, List.of(Contender.values()), Contender::option);
                case "--rounds" ->
                    rounds = Integer.parseInt(require(option, value, "[1-9]\\d{0,3}", "a number from 1 to 9999"));
                case "--warmup" -> warmup = new Warmup(seconds(option, value), seconds(option, value));
                case "--seconds" -> window = seconds(option, value);
                case "--jdk" -> jdk = Jdk.named(option, value);
                case "--jvm-flag" -> jvmFlags.add(require(option, value, "-.+", "a flag such as -Xlog:gc"));
                default -> throw new IllegalArgumentException("Unknown option " + option);
            }
        }
        if (Duration.ZERO.equals(window)) {
            throw new IllegalArgumentException("--seconds must be more than 0");
        }
        Options options = new Options(
                requireNonNullElse(workloads, targets ? Workloads.TARGETS : Workloads.OTHERS),
                contenders,
                rounds,
                requireNonNullElse(warmup, new Warmup(Duration.ofSeconds(2), Duration.ofSeconds(targets ? 7 : 4))),
                requireNonNullElse(window, Duration.ofMillis(targets ? 1500 : 1000)),
                jdk != null ? jdk : defaultVirtualJdk(),
                List.copyOf(jvmFlags));
        if (options.trials().isEmpty()) {
            throw new IllegalArgumentException("None of these --clients takes part in these --workloads");
        }
        return options;
    }

    List<Trial> trials() {
        return workloads.stream()
                .flatMap(workload -> Trial.of(workload, contenders).stream())
                .toList();
    }

    /** A partial run has its own files, so that tuning does not overwrite the results of a whole group. */
    String outputName() {
        if (contenders.size() < Contender.values().length) {
            return "partial";
        }
        return workloads.equals(Workloads.TARGETS)
                ? "targets"
                : workloads.equals(Workloads.OTHERS) ? "others" : "partial";
    }

    static String inSeconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString();
    }

    private static @Nullable Jdk defaultVirtualJdk() {
        String home = System.getenv().getOrDefault(Jdk.VARIABLE, "").strip();
        return home.isEmpty() ? Jdk.withVirtualThreads().orElse(null) : Jdk.named(Jdk.VARIABLE, home);
    }

    private static <T> String namesOf(List<T> choices, Function<T, String> nameOf) {
        return choices.stream().map(nameOf).collect(joining(", "));
    }

    private static <T> List<T> choose(String option, String names, List<T> known, Function<T, String> nameOf) {
        return Arrays.stream(names.split(",", -1))
                .map(name -> known.stream()
                        .filter(choice -> nameOf.apply(choice).equalsIgnoreCase(name.strip()))
                        .findFirst()
                        .orElseThrow(() -> refusal(option, name, "some of " + namesOf(known, nameOf))))
                .distinct()
                .toList();
    }

    private static Duration seconds(String option, String value) {
        require(option, value, "\\d{1,5}(\\.\\d{1,3})?", "a number of seconds such as 2 or 0.5");
        return Duration.parse("PT" + value + "S");
    }

    private static String require(String option, String value, String pattern, String wanted) {
        if (!value.matches(pattern)) {
            throw refusal(option, value, wanted);
        }
        return value;
    }

    private static IllegalArgumentException refusal(String option, String value, String wanted) {
        return new IllegalArgumentException(option + " takes " + wanted + ", not '" + value + "'");
    }
}
