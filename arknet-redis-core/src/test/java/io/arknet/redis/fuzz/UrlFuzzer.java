package io.arknet.redis.fuzz;

import static io.arknet.redis.fuzz.Transcript.check;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.ConnectOptions;
import java.net.URLEncoder;
import java.util.regex.Pattern;

/** Jazzer's target for the URL parser. Each input is tried as a whole URL, and as the password in a good one. */
public final class UrlFuzzer {
    /** Stands for the secret in an input, so that the fuzzer need not guess it. */
    static final String SECRET_GOES_HERE = "^";

    private static final String SECRET = "qzx7vkw";
    private static final String HOST = "cache.example";
    /** What makes the rest of a password a valid query of some other URL. */
    private static final Pattern QUERY = Pattern.compile("(?i)\\?.*(user|name|password)=");

    private static final int LONGEST_PASSWORD = 800;

    private UrlFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        run(input);
    }

    /** Whether the input was accepted as a whole URL. */
    static boolean run(byte[] input) {
        String text = new String(input, UTF_8).replace(SECRET_GOES_HERE, SECRET);
        if (text.length() <= LONGEST_PASSWORD) {
            asPastedPassword(text + SECRET);
            asPastedPassword(SECRET + text);
            asEscapedPassword(text.replace("\uFFFD", "") + SECRET);
        }
        return asUrl(text);
    }

    private static boolean asUrl(String text) {
        ConnectOptions options = parse(text);
        if (options == null) {
            return false;
        }
        String named = "(?s).*(://|@)\\p{javaWhitespace}*\\[?" + Pattern.quote(options.host()) + ".*";
        check(text.replace("%25", "%").matches(named), "the host is not one that the URL names");
        if (options.password() != null) {
            String withAnother = options.toBuilder().password("another").build().toString();
            check(options.toString().equals(withAnother), "toString depends on the password");
        }
        return true;
    }

    private static void asPastedPassword(String password) {
        ConnectOptions options = parse(urlWith(password));
        if (options != null && !QUERY.matcher(password).find()) {
            check(options.host().equals(HOST), "a password changed the host");
            check(!options.toString().contains(SECRET), "part of a password became another option");
        }
    }

    private static void asEscapedPassword(String password) {
        ConnectOptions options =
                parse(urlWith(URLEncoder.encode(password, UTF_8).replace("+", "%20")));
        check(options != null, "a well-escaped password was refused");
        check(password.equals(options.password()), "a well-escaped password was changed");
    }

    private static String urlWith(String password) {
        return "redis://app:" + password + "@" + HOST + ":6380/2";
    }

    /** Null if it is refused. Any other exception is a finding. */
    private static ConnectOptions parse(String url) {
        try {
            return ConnectOptions.fromUrl(url);
        } catch (IllegalArgumentException refusal) {
            check(refusal.getMessage().startsWith("url "), "a refusal does not name the option");
            for (Throwable thrown = refusal; thrown != null; thrown = thrown.getCause()) {
                check(!thrown.toString().contains(SECRET), "a refusal quotes the URL");
            }
            return null;
        }
    }
}
