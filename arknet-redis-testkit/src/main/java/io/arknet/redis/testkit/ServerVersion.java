package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/**
 * The release of a server program, so that a test can skip what it lacks.
 *
 * <pre>{@code
 * redis.version().assume("Redis 8.0 or Valkey 9.0", "HGETEX");
 * }</pre>
 */
public record ServerVersion(Flavor flavor, int major, int minor) {
    private static final Pattern BANNER = Pattern.compile("(Redis server|Valkey server|Server) v=(\\d+)\\.(\\d+)");
    private static final Pattern RELEASE = Pattern.compile("(Redis|Valkey) (\\d+)\\.(\\d+)");
    private static final ServerVersion VALKEY_FORKED_FROM = new ServerVersion(Flavor.REDIS, 7, 2);
    private static final Map<Path, ServerVersion> BY_PROGRAM = new ConcurrentHashMap<>();

    /** The release that the testkit starts when no flavor is chosen. */
    public static ServerVersion ofDefault() {
        return ServerFinder.onThisMachine().version(List.of(Flavor.values()));
    }

    /** The release that the testkit starts for a flavor. */
    public static ServerVersion of(Flavor flavor) {
        return ServerFinder.onThisMachine().version(List.of(flavor));
    }

    static ServerVersion ofProgram(Path program) {
        return BY_PROGRAM.computeIfAbsent(program, ServerVersion::ask);
    }

    private static ServerVersion ask(Path program) {
        ProcessBuilder question = new ProcessBuilder(program.toString(), "--version").redirectErrorStream(true);
        question.environment().put("LC_ALL", "C");
        try (InputStream output = question.start().getInputStream()) {
            String banner = new String(output.readAllBytes(), UTF_8);
            Matcher found = BANNER.matcher(banner);
            if (!found.find()) {
                throw new IllegalStateException(program + " is not Redis or Valkey. Its --version says: " + banner);
            }
            return parsed(found.group(1).startsWith("Redis") ? Flavor.REDIS : Flavor.VALKEY, found);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not run " + program, e);
        }
    }

    private static ServerVersion parsed(Flavor flavor, Matcher found) {
        return new ServerVersion(flavor, Integer.parseInt(found.group(2)), Integer.parseInt(found.group(3)));
    }

    /**
     * Whether it is one of these releases or a later one. Every Valkey counts as Redis 7.2 too.
     *
     * @param releases such as {@code Redis 7.0} or {@code Redis 8.4 or Valkey 9.1}
     */
    public boolean isAtLeast(String releases) {
        boolean met = false;
        for (String release : releases.split(" or ", -1)) {
            Matcher found = RELEASE.matcher(release);
            if (!found.matches()) {
                throw new IllegalArgumentException("Write releases as in 'Redis 8.4 or Valkey 9.1', not: " + releases);
            }
            ServerVersion wanted = parsed(Flavor.valueOf(found.group(1).toUpperCase(Locale.ROOT)), found);
            met |= follows(wanted) || (flavor == Flavor.VALKEY && VALKEY_FORKED_FROM.follows(wanted));
        }
        return met;
    }

    private boolean follows(ServerVersion other) {
        return flavor == other.flavor && (major > other.major || (major == other.major && minor >= other.minor));
    }

    /** Skips the running JUnit test, naming the feature, unless this {@linkplain #isAtLeast is at least} one of the releases. */
    public void assume(String releases, String feature) {
        Assumptions.assumeTrue(isAtLeast(releases), () -> feature + " needs " + releases + ", and this is " + this);
    }

    /** Such as {@code Redis 7.0}. */
    @Override
    public String toString() {
        return (flavor == Flavor.REDIS ? "Redis " : "Valkey ") + major + "." + minor;
    }
}
