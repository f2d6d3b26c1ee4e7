package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.regex.Pattern.CASE_INSENSITIVE;

import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * A URL as people paste it, for code that merges one with other settings. Otherwise {@link ConnectOptions#fromUrl} is
 * enough.
 *
 * <p>{@link java.net.URI} will not do: it loses hosts with underscores, splits passwords at their special characters
 * and quotes its input in exceptions. In a malformed URL any part may belong to the password, so no refusal quotes it.
 */
public final class RedisUrl {
    private static final Pattern CLI_COMMAND = Pattern.compile(
            "(?:\\$\\s+)?(?:redis|valkey)-cli(?<before>\\s+--tls)?\\s+-u\\s+(?<url>.+?)(?<after>\\s+--tls)?");
    private static final Pattern CLI_FLAG = Pattern.compile("\\s--?\\p{Alpha}|^(\\$\\s+)?(redis|valkey)-cli\\b");
    private static final Pattern QUOTED = Pattern.compile("(['\"`])(.*)\\1");
    private static final Pattern SCHEME = Pattern.compile(
            "(?:(?:redis|valkey)(?<tls>s)?|(?<unix>unix|(?:redis|valkey)(?:\\+unix|-socket)))://", CASE_INSENSITIVE);
    private static final Pattern ADDRESS =
            Pattern.compile("(?<host>\\[[^]]*]|[^:/?]*)(?::(?<port>[^/?]*))?(?:/(?<db>[^?]*?)/?)?(?:\\?(?<query>.*))?");

    /** The start of a query with a parameter that takes text, and so may hold an '@' of its own. */
    private static final Pattern QUERY_WITH_TEXT =
            Pattern.compile("\\?([^?@]*&)?(password|user(name)?|client[_-]?name)=", CASE_INSENSITIVE);

    /** Credentials that read just as well as an address and the start of its query. */
    private static final Pattern ADDRESS_AND_QUERY =
            Pattern.compile("(^|@)([\\w.-]+|\\[[^]]*])(:\\d+)?(/\\d*/?)?\\?[\\w-]+=");

    /** Web consoles and editors add no-break spaces, zero-width spaces and byte order marks. */
    private static final Pattern PADDING = Pattern.compile("^[\\s\\p{Z}\\p{Cf}]+|[\\s\\p{Z}\\p{Cf}]+$");

    private static final Pattern ESCAPE = Pattern.compile("%\\p{XDigit}{2}");
    private static final Pattern STRAY_PERCENT = Pattern.compile("%(?!\\p{XDigit}{2})");
    private static final Pattern SIGN_OF_TLS = Pattern.compile("(?i)(redis|valkey)s:|\\s--tls\\b|[?&]tls=true");
    private static final Pattern PASSWORD_AS_TYPED = Pattern.compile("^[^/]*//(?:[^:]*:)?(.+)@");
    private static final int MAX_LENGTH = 8192;

    private final ConnectOptions.Builder options = ConnectOptions.builder();
    private final Map<String, Object> given = new HashMap<>();

    private RedisUrl() {}

    /**
     * Reads what {@link ConnectOptions#fromUrl} does.
     *
     * @throws InvalidOptionException if the URL cannot be read
     */
    public static RedisUrl parse(String pasted) {
        if (OptionChecks.required("url", pasted).length() > MAX_LENGTH) {
            throw refusal("it is longer than " + MAX_LENGTH + " characters");
        }
        RedisUrl parser = new RedisUrl();
        parser.readUrl(parser.withoutCliCommand(unquote(pasted)));
        try {
            parser.options();
            return parser;
        } catch (IllegalArgumentException e) {
            // Numbers were checked here, and the builder quotes no text.
            throw refusal("its " + e.getMessage());
        }
    }

    /** Whether the URL asks for TLS. Of one that cannot be read, any sign of that counts. */
    public static boolean asksForTls(String pasted) {
        try {
            return parse(pasted).options().tls();
        } catch (InvalidOptionException unreadable) {
            return SIGN_OF_TLS.matcher(pasted).find();
        }
    }

    /** The text to mask: the password as typed and as decoded, and all of a URL that cannot be read. */
    public static List<String> secretsIn(String pasted) {
        Stream<String> typed = PASSWORD_AS_TYPED.matcher(pasted).results().map(found -> found.group(1));
        try {
            return Stream.concat(Stream.ofNullable(parse(pasted).options().password()), typed)
                    .toList();
        } catch (InvalidOptionException unreadable) {
            return Stream.concat(Stream.of(pasted), typed).toList();
        }
    }

    /** The options that the URL gives, with the defaults for the rest. */
    public ConnectOptions options() {
        return options.build();
    }

    /** Whether the URL spells out an option such as {@code database} or {@code client_name}, even with its default. */
    public boolean gives(String option) {
        return given.containsKey(option);
    }

    private String withoutCliCommand(String text) {
        Matcher command = CLI_COMMAND.matcher(text);
        String url = text;
        if (command.matches()) {
            url = unquote(command.group("url"));
            if (command.group("before") != null || command.group("after") != null) {
                options.tls(once("tls", true));
            }
        }
        if (CLI_FLAG.matcher(url).find()) {
            throw refusal("of a command line, only 'redis-cli [--tls] -u URL' is understood;"
                    + " give the URL alone (rediss:// for --tls) and set the rest as options");
        }
        return url;
    }

    private void readUrl(String url) {
        Matcher scheme = SCHEME.matcher(url);
        if (!scheme.lookingAt()) {
            throw refusal(
                    url.isEmpty()
                            ? "it is blank"
                            : "it must start with redis:// or, for TLS, rediss://; or with unix:// for a socket");
        }
        if (scheme.group("tls") != null) {
            options.tls(once("tls", true));
        }
        boolean unix = scheme.group("unix") != null;
        String rest = url.substring(scheme.end());
        if (scheme.find()) {
            throw refusal("it holds more than one URL");
        }
        if (rest.chars().anyMatch(Character::isISOControl)) {
            throw refusal("it has a line break or another control character inside");
        }
        Matcher query = QUERY_WITH_TEXT.matcher(rest);
        int at = rest.lastIndexOf('@', query.find() ? query.start() : rest.length());
        if (unix && at >= 0 && rest.startsWith("/")) {
            throw refusal(
                    "its '@' may end a password or belong to the path; write '@' in a path as %40, and ':' before a password");
        }
        if (at >= 0) {
            readCredentials(rest.substring(0, at));
        }
        if (unix) {
            readSocket(rest.substring(at + 1));
        } else {
            readAddress(rest.substring(at + 1));
        }
    }

    private void readSocket(String text) {
        String[] pathAndQuery = text.split("\\?", 2);
        if (!pathAndQuery[0].matches("/.+")) {
            throw refusal("it must have an absolute path, as in unix:///run/redis.sock");
        }
        try {
            options.socket(once("socket", Path.of(unescape(pathAndQuery[0]))));
        } catch (InvalidPathException quotesIt) {
            throw refusal("its path has a character that no file's name can have");
        }
        if (pathAndQuery.length > 1) {
            readQuery(pathAndQuery[1]);
        }
    }

    private void readCredentials(String credentials) {
        if (ADDRESS_AND_QUERY.matcher(credentials).find()) {
            throw refusal("its last '@' may end the password or belong to the query;"
                    + " write '?' in a password as %3F, and '@' in a query as %40");
        }
        int colon = credentials.indexOf(':');
        if (colon > 0) {
            set("username", credentials.substring(0, colon));
        }
        if (colon + 1 < credentials.length()) {
            set("password", credentials.substring(colon + 1));
        }
    }

    private void readAddress(String text) {
        Matcher address = ADDRESS.matcher(text);
        if (text.contains(" ") || !address.matches()) {
            throw refusal("it has a space after the host; give the URL alone");
        }
        String port = address.group("port");
        if (port != null && (port.contains(":") || port.contains(","))) {
            throw refusal("it must have one host and port, an IPv6 address in brackets, and '@' after a password");
        }
        if (address.group("host").isEmpty()) {
            throw refusal("it has no host");
        }
        options.host(once("host", address.group("host").replace("%25", "%")));
        if (port != null) {
            options.port(once("port", number("port", port, 1, ConnectOptions.MAX_PORT)));
        }
        if (address.group("db") != null && !address.group("db").isEmpty()) {
            set("database", address.group("db"));
        }
        if (address.group("query") != null) {
            readQuery(address.group("query"));
        }
    }

    private void readQuery(String query) {
        Arrays.stream(query.split("&")).forEach(this::readParameter);
    }

    private void readParameter(String parameter) {
        int equals = parameter.indexOf('=');
        if (equals >= 0) {
            set(parameter.substring(0, equals), parameter.substring(equals + 1));
        } else if (!parameter.isEmpty()) {
            throw refusal("its query has a parameter without '='; write '&' in a value as %26");
        }
    }

    private void set(String name, String escaped) {
        String value = unescape(escaped);
        switch (name.toLowerCase(Locale.ROOT).replaceAll("[_-]", "")) {
            case "username", "user" -> options.username(once("username", value));
            case "password" -> options.password(once("password", value));
            case "clientname" -> options.clientName(once("client_name", value));
            case "database", "db" ->
                options.database(once("database", number("database", value, 0, Integer.MAX_VALUE)));
            case "protocol" -> options.protocol(once("protocol", protocol(value)));
            case "tls", "ssl" -> options.tls(once("tls", tls(value)));
            default ->
                throw refusal("its query has an unknown parameter; a URL takes database, protocol, client_name,"
                        + " username, password and tls, while timeouts and TLS files belong in client_options");
        }
    }

    private <T> T once(String option, T value) {
        Object earlier = given.put(option, value);
        if (earlier != null && !earlier.equals(value)) {
            throw refusal("it gives " + option + " two different values");
        }
        return value;
    }

    private static int number(String option, String digits, int least, int most) {
        long value = digits.matches("\\d{1,10}") ? Long.parseLong(digits) : -1;
        if (value < least || value > most) {
            throw refusal("its " + option + " must be a number from " + least + " to " + most);
        }
        return (int) value;
    }

    private static Protocol protocol(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "2", "resp2" -> Protocol.RESP2;
            case "3", "resp3" -> Protocol.RESP3;
            default -> throw refusal("its protocol must be resp2 or resp3");
        };
    }

    private static boolean tls(String value) {
        return switch (value.toLowerCase(Locale.ROOT)) {
            case "true" -> true;
            case "false" -> false;
            default -> throw refusal("its tls must be true or false");
        };
    }

    private static String unescape(String text) {
        if (!ESCAPE.matcher(text).find()) {
            return text;
        }
        if (!STRAY_PERCENT.matcher(text).find()) {
            String decoded = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
            if (decoded.indexOf('\uFFFD') < 0) {
                return decoded;
            }
        }
        throw refusal("it has a '%' that does not start an escape of UTF-8 text; write '%' itself as %25");
    }

    private static String unquote(String text) {
        String stripped = PADDING.matcher(text).replaceAll("");
        Matcher quoted = QUOTED.matcher(stripped);
        return quoted.matches() ? quoted.group(2).strip() : stripped;
    }

    private static IllegalArgumentException refusal(String cause) {
        return OptionChecks.refusal("url", "cannot be read: " + cause);
    }
}
