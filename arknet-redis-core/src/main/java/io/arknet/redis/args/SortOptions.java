package io.arknet.redis.args;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How {@code SORT} orders elements and what it returns for them.
 *
 * <p>A pattern names another key, with the element in place of its first {@code *}: {@code weight:*} is a string and
 * {@code user:*->age} a hash field. Patterns are sent as UTF-8, not through the key codec.
 */
public final class SortOptions extends ValueObject {
    private final boolean isDescending;
    private final boolean isAlpha;
    private final byte @Nullable [] by;
    private final byte[][] get;
    private final long offset;
    private final long count;

    private SortOptions(
            boolean isDescending, boolean isAlpha, byte @Nullable [] by, byte[][] get, long offset, long count) {
        if (offset < 0) {
            throw new IllegalArgumentException("The offset must not be negative, but is " + offset);
        }
        this.isDescending = isDescending;
        this.isAlpha = isAlpha;
        this.by = by;
        this.get = get;
        this.offset = offset;
        this.count = count;
    }

    /** All elements, as numbers, smallest first. */
    public static SortOptions ascending() {
        return new SortOptions(false, false, null, new byte[0][], 0, -1);
    }

    /** All elements, as numbers, largest first. */
    public static SortOptions descending() {
        return new SortOptions(true, false, null, new byte[0][], 0, -1);
    }

    /** Compares as text instead of as numbers. */
    public SortOptions alpha() {
        return new SortOptions(isDescending, true, by, get, offset, count);
    }

    /** Compares what the pattern names instead of the elements. One without a {@code *} turns sorting off. */
    public SortOptions by(String pattern) {
        return by(requireNonNull(pattern, "The pattern is null").getBytes(UTF_8));
    }

    /** As {@link #by(String)}, for a pattern that is not text. */
    public SortOptions by(byte[] pattern) {
        return new SortOptions(isDescending, isAlpha, pattern.clone(), get, offset, count);
    }

    /** Returns, for each element, what these patterns name, after those given earlier. {@code #} is the element. */
    public SortOptions get(String... patterns) {
        return getting(Stream.of(patterns).map(pattern -> pattern.getBytes(UTF_8)));
    }

    /** As {@link #get(String...)}, for a pattern that is not text. */
    public SortOptions get(byte[] pattern) {
        return getting(Stream.of(pattern.clone()));
    }

    /** Skips {@code offset} sorted elements and takes at most {@code count}, or all the rest if that is negative. */
    public SortOptions limit(long offset, long count) {
        return new SortOptions(isDescending, isAlpha, by, get, offset, count);
    }

    /** A copy of the pattern to sort by, as it is sent, or null. */
    public byte @Nullable [] byPattern() {
        return by == null ? null : by.clone();
    }

    /** A copy of the patterns to return, as they are sent. */
    public List<byte[]> getPatterns() {
        return Stream.of(get).map(byte[]::clone).toList();
    }

    public boolean isDescending() {
        return isDescending;
    }

    public boolean isAlpha() {
        return isAlpha;
    }

    public long offset() {
        return offset;
    }

    /** The most elements to return, or negative for all. */
    public long count() {
        return count;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {isDescending, isAlpha, by, get, offset, count};
    }

    private SortOptions getting(Stream<byte[]> patterns) {
        byte[][] all = Stream.concat(Stream.of(get), patterns).toArray(byte[][]::new);
        return new SortOptions(isDescending, isAlpha, by, all, offset, count);
    }
}
