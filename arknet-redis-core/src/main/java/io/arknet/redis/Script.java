package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A Lua script and how to read its result. Make it once, as a constant, and run it with any view's {@code eval}. Pass
 * data as keys and arguments, never in the source.
 *
 * <p>A blocking call goes by {@code EVALSHA}, and loads the script where needed: the source is sent the first time on
 * each connection, and again if the server answers {@code NOSCRIPT}. A batch and an async call always carry the source,
 * so that they keep their order. So does a script whose source mentions {@code NOSCRIPT}.
 */
public final class Script<T extends @Nullable Object> {
    private final String source;
    private final String sha1;
    private final Function<Reply, T> decoder;
    private final boolean readOnly;

    private Script(String source, Function<Reply, T> decoder, boolean readOnly) {
        this.source = source;
        this.sha1 = sha1Of(source);
        this.decoder = decoder;
        this.readOnly = readOnly;
    }

    /** A script whose result is the reply as sent. An error is thrown, unless it is inside an array. */
    public static Script<Reply> of(String source) {
        return of(source, Function.identity());
    }

    /** A script with a decoder such as {@code Reply::asLong}, which runs where a {@link Codec}'s does. */
    public static <T extends @Nullable Object> Script<T> of(String source, Function<Reply, T> decoder) {
        return new Script<>(source, decoder, false);
    }

    /** The same script, which the server will stop from writing ({@code EVAL_RO}). */
    public Script<T> readOnly() {
        return new Script<>(source, decoder, true);
    }

    /** Whether it came from {@link #readOnly()}. */
    public boolean isReadOnly() {
        return readOnly;
    }

    /** The Lua text. */
    public String source() {
        return source;
    }

    /** The name by which the server knows it. */
    public String sha1() {
        return sha1;
    }

    /** The script's result for a reply. */
    public T decode(Reply reply) {
        return decoder.apply(reply);
    }

    private static String sha1Of(String source) {
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-1").digest(source.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-1", e);
        }
    }
}
