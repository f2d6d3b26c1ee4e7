package io.arknet.redis.benchmarks;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A JDK on this machine, and the version that its {@code release} file gives. */
record Jdk(Path home, int feature, String version) {
    static final int VIRTUAL_THREADS = 21;
    static final String VARIABLE = "ARKNET_BENCH_JDK";
    private static final Pattern VERSION = Pattern.compile("(?m)^JAVA_VERSION=\"((\\d+)[^\"]*)\"");

    static Jdk current() {
        return new Jdk(
                Path.of(System.getProperty("java.home")),
                Runtime.version().feature(),
                System.getProperty("java.version"));
    }

    /** The one that a user named, with the option or variable that named it. */
    static Jdk named(String source, String home) {
        return at(Path.of(home.replaceFirst("^~(?=/)", Matcher.quoteReplacement(System.getProperty("user.home")))))
                .filter(Jdk::hasVirtualThreads)
                .orElseThrow(() -> new IllegalArgumentException(source + " takes the home folder of a JDK "
                        + VIRTUAL_THREADS + " or later, not '" + home + "'"));
    }

    /** This JDK if it has virtual threads, else the newest in the usual folders that does. */
    static Optional<Jdk> withVirtualThreads() {
        Path user = Path.of(System.getProperty("user.home"));
        return Optional.of(current())
                .filter(Jdk::hasVirtualThreads)
                .or(() -> newestIn(Stream.of(
                                "/usr/lib/jvm",
                                "/Library/Java/JavaVirtualMachines",
                                "Library/Java/JavaVirtualMachines",
                                ".sdkman/candidates/java",
                                ".jdks")
                        .map(user::resolve)
                        .toList()));
    }

    static Optional<Jdk> newestIn(List<Path> folders) {
        return folders.stream()
                .flatMap(
                        folder -> Stream.ofNullable(folder.toFile().listFiles()).flatMap(Stream::of))
                .flatMap(home -> at(home.toPath()).or(() -> at(home.toPath().resolve("Contents/Home"))).stream())
                .filter(Jdk::hasVirtualThreads)
                .max(Comparator.comparingInt(Jdk::feature).thenComparing(Jdk::home));
    }

    Path java() {
        return home.resolve("bin/java");
    }

    private boolean hasVirtualThreads() {
        return feature >= VIRTUAL_THREADS;
    }

    private static Optional<Jdk> at(Path home) {
        try {
            return VERSION.matcher(Files.readString(home.resolve("release")))
                    .results()
                    .findFirst()
                    .map(found -> new Jdk(home, Integer.parseInt(found.group(2)), found.group(1)))
                    .filter(jdk -> Files.isExecutable(jdk.java()));
        } catch (IOException e) {
            return Optional.empty();
        }
    }
}
