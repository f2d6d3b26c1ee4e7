package io.arknet.redis.args;

import static java.nio.charset.StandardCharsets.UTF_8;

import org.jspecify.annotations.Nullable;

/** What a scan looks for. */
public final class ScanOptions extends ValueObject {
    /** The server's default of 10 spends most of a scan on round trips. */
    private static final int DEFAULT_COUNT = 250;

    private final byte @Nullable [] pattern;
    private final int count;
    private final @Nullable String type;

    private ScanOptions(byte @Nullable [] pattern, int count, @Nullable String type) {
        if (count <= 0) {
            throw new IllegalArgumentException("count must be positive, but is " + count);
        }
        this.pattern = pattern;
        this.count = count;
        this.type = type;
    }

    /** Everything. */
    public static ScanOptions all() {
        return new ScanOptions(null, DEFAULT_COUNT, null);
    }

    /** What matches a glob pattern, which is sent as UTF-8 and not through the codec. For text that you did not write yourself, use {@link #startingWith}. */
    public static ScanOptions matching(String pattern) {
        return matching(pattern.getBytes(UTF_8));
    }

    /** What matches a glob pattern that is not text. */
    public static ScanOptions matching(byte[] pattern) {
        return new ScanOptions(pattern.clone(), DEFAULT_COUNT, null);
    }

    /** What begins with this text, taken literally. */
    public static ScanOptions startingWith(String prefix) {
        return matching(prefix.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*");
    }

    /** The same with another page size than 250. */
    public ScanOptions withCount(int entriesPerPage) {
        return new ScanOptions(pattern, entriesPerPage, type);
    }

    /** The same for keys of one type only, named as {@code TYPE} names it. */
    public ScanOptions withType(String keyType) {
        return new ScanOptions(pattern, count, keyType);
    }

    /** The pattern as text, or null for all. */
    public @Nullable String match() {
        return pattern == null ? null : new String(pattern, UTF_8);
    }

    /** A copy of the glob pattern for keys, fields or members as it is sent, or null for all. */
    public byte @Nullable [] pattern() {
        return pattern == null ? null : pattern.clone();
    }

    /** About how many entries the server examines for each page. */
    public int count() {
        return count;
    }

    /** The type of keys to find, such as {@code hash}; only for a scan of keys. */
    public @Nullable String type() {
        return type;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {pattern, count, type};
    }
}
