package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes a server's configuration file. */
final class ServerConfig {
    private static final Set<String> MANAGED = Set.of("port", "tls-port", "bind", "daemonize", "logfile");
    private static final Set<String> QUIET_LOG_LEVELS = Set.of("warning", "nothing");

    private final List<String> lines;
    private final @Nullable TestCertificates certificates;
    private final String clusterState;

    ServerConfig(List<String> lines, @Nullable TestCertificates certificates, String clusterState) {
        this.lines = lines;
        this.certificates = certificates;
        this.clusterState = clusterState;
    }

    /** What the server's last run left as its {@link Launcher.Running#clusterState()}. */
    String clusterState() {
        return clusterState;
    }

    /**
     * @param network lines that say where to listen and whom to trust, which depends on where the server runs
     * @param share makes a file readable by the server and gives the path that the server knows it by
     */
    String render(int port, List<String> network, Function<Path, String> share) {
        List<String> file = new ArrayList<>(network);
        file.add(line("save", ""));
        if (certificates == null) {
            file.add(line("port", Integer.toString(port)));
        } else {
            file.add(line("port", "0"));
            file.add(line("tls-port", Integer.toString(port)));
            file.add(line("tls-ca-cert-file", share.apply(certificates.certificateAuthority())));
            file.add(line("tls-cert-file", share.apply(certificates.serverCertificate())));
            file.add(line("tls-key-file", share.apply(certificates.serverKey())));
        }
        file.addAll(lines);
        return String.join("\n", file) + "\n";
    }

    /** Only a sentinel accepts such lines, and only if it is started as one. */
    boolean isSentinel() {
        return isSentinel(lines);
    }

    static boolean isSentinel(List<String> lines) {
        return lines.stream().anyMatch(line -> line.startsWith("sentinel "));
    }

    /** A line that a test asked for, unless it would put the server out of the testkit's reach. */
    static String customLine(String name, String... values) {
        if (!name.matches("[A-Za-z][\\w.-]*")) {
            throw new IllegalArgumentException(
                    "A setting's name is one word, and its values follow it: config(\"maxmemory\", \"10mb\")");
        }
        if (MANAGED.contains(name.toLowerCase(Locale.ROOT))) {
            throw new IllegalArgumentException("The testkit sets '" + name + "' itself");
        }
        if (name.equalsIgnoreCase("loglevel")
                && Stream.of(values).anyMatch(level -> QUIET_LOG_LEVELS.contains(level.toLowerCase(Locale.ROOT)))) {
            throw new IllegalArgumentException(
                    "'loglevel' must be notice, verbose or debug: the testkit reads readiness from the log");
        }
        return line(name, values);
    }

    /** Redis 6.0 has no rules for channels, and allows them all. */
    static String[] allRights(ServerVersion version) {
        return version.isAtLeast("Redis 6.2") ? new String[] {"~*", "&*", "+@all"} : new String[] {"~*", "+@all"};
    }

    /** The password goes in as a hash, since the server logs any line that it rejects. */
    static String userLine(String name, String password, String... rules) {
        Stream<String> words = Stream.of(rules)
                .flatMap(rule -> isPasswordRule(rule) ? Stream.of(rule) : Stream.of(rule.split("\\s+")))
                .filter(word -> !word.isEmpty());
        return line(
                "user",
                Stream.concat(Stream.of(name, "on", "#" + sha256(password)), words)
                        .toArray(String[]::new));
    }

    static String line(String name, String... values) {
        return name + Stream.of(values).map(value -> " " + quote(value)).collect(joining());
    }

    private static boolean isPasswordRule(String rule) {
        return rule.startsWith(">") || rule.startsWith("<");
    }

    private static String quote(String value) {
        StringBuilder quoted = new StringBuilder("\"");
        for (byte b : value.getBytes(UTF_8)) {
            if (b >= ' ' && b <= '~' && b != '"' && b != '\\') {
                quoted.append((char) b);
            } else {
                quoted.append("\\x").append(HexFormat.of().toHexDigits(b));
            }
        }
        return quoted.append('"').toString();
    }

    private static String sha256(String text) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
