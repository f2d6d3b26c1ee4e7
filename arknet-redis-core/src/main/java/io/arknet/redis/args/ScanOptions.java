package io.arknet.redis.args;

import org.jspecify.annotations.Nullable;

/**
 * What a scan looks for.
 *
 * @param match a glob pattern for keys, fields or members, or null for all; sent as UTF-8, not through the codec
 * @param count about how many entries the server examines for each page
 * @param type the type of keys to find, such as {@code hash}; only for a scan of keys
 */
public record ScanOptions(
        @Nullable String match, int count, @Nullable String type) {
    /** The server's default of 10 spends most of a scan on round trips. */
    private static final int DEFAULT_COUNT = 250;

    public ScanOptions {
        if (count <= 0) {
            throw new IllegalArgumentException("count must be positive, but is " + count);
        }
    }

    /** Everything. */
    public static ScanOptions all() {
        return new ScanOptions(null, DEFAULT_COUNT, null);
    }

    /** What matches a glob pattern. For text that you did not write yourself, use {@link #startingWith}. */
    public static ScanOptions matching(String pattern) {
        return new ScanOptions(pattern, DEFAULT_COUNT, null);
    }

    /** What begins with this text, taken literally. */
    public static ScanOptions startingWith(String prefix) {
        return matching(prefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*");
    }

    /** The same with another page size than 250. */
    public ScanOptions withCount(int entriesPerPage) {
        return new ScanOptions(match, entriesPerPage, type);
    }

    /** The same for keys of one type only, named as {@code TYPE} names it. */
    public ScanOptions withType(String keyType) {
        return new ScanOptions(match, count, keyType);
    }
}
