package io.arknet.redis.benchmarks;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** What the command line asks for. */
record Options(
        List<Workload> workloads,
        List<Contender> contenders,
        int rounds,
        Warmup warmup,
        Duration window,
        List<String> jvmFlags) {

    /** In a JVM flag, stands for the name of the measurement. */
    static final String NAME_PLACEHOLDER = "{name}";

    /** A fixed heap, touched in advance, keeps its growth out of the window. G1 is what most services run on. */
    private static final List<String> BASE_FLAGS = List.of(
            "-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC", "--enable-native-access=ALL-UNNAMED");

    static String usage() {
        Options defaults = parse();
        return """
                Usage: ./dev bench [options]
                  --workloads A,B  of %s (default: all)
                  --clients A,B    of %s (default: all)
                  --rounds N       measurements of each client on each workload (default: %d)
                  --warmup S       seconds of load before each measurement (default: %s)
                  --seconds S      seconds that each measurement lasts (default: %s)
                  --jvm-flag FLAG  one more flag for the measured JVMs; can be repeated. %s in it becomes
                                   the workload, client and round, as in
                                   --jvm-flag '-XX:StartFlightRecording=filename=benchmarks/target/{name}.jfr'
                """.formatted(
                        namesOf(Workload.values()),
                        namesOf(Contender.values()),
                        defaults.rounds(),
                        defaults.warmup().describe(),
                        inSeconds(defaults.window()),
                        NAME_PLACEHOLDER);
    }

    /** Reads {@code --option value} and {@code --option=value}, and refuses what it cannot use. */
    static Options parse(String... args) {
        List<Workload> workloads = List.of(Workload.values());
        List<Contender> contenders = List.of(Contender.values());
        int rounds = 5;
        Warmup warmup = new Warmup(Duration.ofSeconds(2), Duration.ofSeconds(8));
        Duration window = Duration.ofMillis(1500);
        List<String> jvmFlags = new ArrayList<>(BASE_FLAGS);
        for (int i = 0; i < args.length; i++) {
            String[] parts = args[i].split("=", 2);
            String option = parts[0];
            String value = parts.length == 2 ? parts[1] : ++i < args.length ? args[i] : "";
            switch (option) {
                case "--workloads" -> workloads = choose(option, value, Workload.values());
                case "--clients" -> contenders = choose(option, value, Contender.values());
                case "--rounds" ->
                    rounds = Integer.parseInt(require(option, value, "[1-9]\\d{0,3}", "a number from 1 to 9999"));
                case "--warmup" -> warmup = new Warmup(seconds(option, value), seconds(option, value));
                case "--seconds" -> window = seconds(option, value);
                case "--jvm-flag" -> jvmFlags.add(require(option, value, "-.+", "a flag such as -Xlog:gc"));
                default -> throw new IllegalArgumentException("Unknown option " + option);
            }
        }
        if (window.isZero()) {
            throw new IllegalArgumentException("--seconds must be more than 0");
        }
        Options options = new Options(workloads, contenders, rounds, warmup, window, List.copyOf(jvmFlags));
        if (Trial.schedule(options).isEmpty()) {
            throw new IllegalArgumentException("None of these --clients takes part in these --workloads");
        }
        return options;
    }

    /** How a workload or client is spelled on the command line. */
    static String nameOf(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static String inSeconds(Duration time) {
        return BigDecimal.valueOf(time.toMillis(), 3).stripTrailingZeros().toPlainString();
    }

    private static String namesOf(Enum<?>[] constants) {
        return Arrays.stream(constants).map(Options::nameOf).collect(joining(", "));
    }

    private static <E extends Enum<E>> List<E> choose(String option, String names, E[] known) {
        return Arrays.stream(names.split(",", -1))
                .map(name -> Arrays.stream(known)
                        .filter(constant -> nameOf(constant).equalsIgnoreCase(name.strip()))
                        .findFirst()
                        .orElseThrow(() -> refusal(option, name, "some of " + namesOf(known))))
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
