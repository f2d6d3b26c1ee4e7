package io.arknet.redis;

import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.Collections;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checks that option builders share.  */
final class OptionChecks {
    /** Deadlines are sums of nanoseconds in a long, which holds 292 years. */
    private static final Duration LONGEST_TIMEOUT = Duration.ofDays(36_500);

    private static final Pattern NAME_OR_IPV4 = Pattern.compile("\\w[\\w.-]{0,253}");
    private static final Pattern IPV6_AND_ZONE = Pattern.compile("([\\p{XDigit}:.]+)(%[\\w.-]+)?");
    private static final Pattern HOST_AND_PORT = Pattern.compile("([\\w.-]+|\\[.*]):\\d+");

    private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");

    private OptionChecks() {}

    static InvalidOptionException refusal(String option, String reason) {
        return new InvalidOptionException(option, reason, null);
    }

    static <T> T required(String option, @Nullable T value) {
        if (value == null) {
            throw refusal(option, "must not be null");
        }
        return value;
    }

    static long positive(String option, long value, long most) {
        if (value <= 0) {
            throw refusal(option, "must be positive, but is " + value);
        }
        if (value > most) {
            throw refusal(option, "must be at most " + most + ", but is " + value);
        }
        return value;
    }

    static int positiveInt(String option, long value, int most) {
        return (int) positive(option, value, most);
    }

    static Duration timeout(String option, Duration value) {
        if (required(option, value).isNegative() || value.isZero()) {
            throw refusal(option, "must be positive, but is " + value);
        }
        if (value.compareTo(LONGEST_TIMEOUT) > 0) {
            throw refusal(option, "must be at most 100 years, but is " + value);
        }
        return value;
    }

    /** An unset placeholder such as {@code ${NAME:}} arrives as an empty string. */
    static @Nullable String emptyToNull(@Nullable String value) {
        return value == null || value.isEmpty() ? null : value;
    }

    static @Nullable TlsFile file(String option, @Nullable TlsFile file) {
        // Messages show a file's name, which here could be a private key.
        if (file != null && file.name().contains("-----BEGIN")) {
            throw refusal(option, "must name a file, but holds PEM text");
        }
        return file;
    }

    /** A name or address without its brackets. A refusal never quotes the value, which may hold a password. */
    static String host(String option, String value) {
        String host = required(option, value).strip();
        boolean bracketed = host.startsWith("[") && host.endsWith("]");
        String bare = bracketed ? host.substring(1, host.length() - 1) : host;
        if (isIpv6(bare) || NAME_OR_IPV4.matcher(host).matches()) {
            return bare;
        }
        String rule = "must be a name or an IP address, but ";
        if (host.isEmpty()) {
            throw refusal(option, rule + "is blank");
        }
        if (host.contains("://")) {
            throw refusal(option, rule + "is a URL; a URL belongs in url, or ConnectOptions.fromUrl");
        }
        if (HOST_AND_PORT.matcher(host).matches()) {
            throw refusal(option, rule + "includes a port; the number belongs in port");
        }
        throw refusal(option, rule + "is neither; a name has only ASCII letters, digits, '.', '-' and '_'");
    }

    /** One entry of a list of servers: {@code host} or {@code host:port}. */
    static ConnectOptions node(String option, String address, int defaultPort) {
        Matcher parts = WITH_PORT.matcher(address.strip());
        ConnectOptions.Builder node = parts.matches()
                ? ConnectOptions.builder().host(parts.group(1)).port(Integer.parseInt(parts.group(2)))
                : ConnectOptions.builder().host(address.strip()).port(defaultPort);
        try {
            return node.build();
        } catch (InvalidOptionException e) {
            throw refusal(option, "has an entry that is not host or host:port: " + e.getMessage());
        }
    }

    /** With each side as {@code host} or {@code host:port} in lower case, and an IPv6 address in brackets. */
    static Map<String, String> addressMap(String option, Map<String, String> given) {
        Map<String, String> map = new TreeMap<>();
        given.forEach((announced, reachable) -> {
            if (map.put(hostAndAnyPort(option, announced), hostAndAnyPort(option, reachable)) != null) {
                throw refusal(option, "has two entries for one announced address");
            }
        });
        return Collections.unmodifiableMap(map);
    }

    private static String hostAndAnyPort(String option, String address) {
        String endpoint =
                node(option, address, ConnectOptions.DEFAULT_PORT).endpoint().toLowerCase(Locale.ROOT);
        return WITH_PORT.matcher(address.strip()).matches()
                ? endpoint
                : endpoint.substring(0, endpoint.lastIndexOf(':'));
    }

    static <T> T within(String group, Supplier<T> build) {
        try {
            return build.get();
        } catch (InvalidOptionException e) {
            throw e.within(group);
        }
    }

    private static boolean isIpv6(String text) {
        Matcher address = IPV6_AND_ZONE.matcher(text);
        try {
            // Unlike InetAddress, URI checks a literal without ever asking DNS.
            return address.matches() && new URI("//[" + address.group(1) + "]").getHost() != null;
        } catch (URISyntaxException notALiteral) {
            return false;
        }
    }
}
