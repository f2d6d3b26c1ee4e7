package io.arknet.redis.data.cache;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.args.ScanOptions;
import java.util.Objects;

/** Keeps a cache's name and prefix from acting as wildcards. */
final class Globs {
    private Globs() {}

    static String literal(String text) {
        String withStar = Objects.requireNonNull(ScanOptions.startingWith(text).match());
        return withStar.substring(0, withStar.length() - 1);
    }

    static byte[] literalButForFinalStar(byte[] pattern) {
        // This charset maps bytes to characters one to one, whatever they encode.
        String text = new String(pattern, ISO_8859_1);
        String glob = text.endsWith("*") ? literal(text.substring(0, text.length() - 1)) + "*" : literal(text);
        return glob.getBytes(ISO_8859_1);
    }
}
