package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How {@code SORT} orders elements and what it returns for them.
 *
 * <p>A pattern names another key, with the element in place of its first {@code *}: {@code weight:*} is a string and
 * {@code user:*->age} a hash field. Patterns are sent as UTF-8, not through the key codec.
 *
 * @param count the most elements to return, or negative for all
 */
public record SortOptions(
        boolean isDescending,
        boolean isAlpha,
        @Nullable String byPattern,
        List<String> getPatterns,
        long offset,
        long count) {

    public SortOptions {
        getPatterns = List.copyOf(getPatterns);
        if (offset < 0) {
            throw new IllegalArgumentException("The offset must not be negative, but is " + offset);
        }
    }

    /** All elements, as numbers, smallest first. */
    public static SortOptions ascending() {
        return new SortOptions(false, false, null, List.of(), 0, -1);
    }

    /** All elements, as numbers, largest first. */
    public static SortOptions descending() {
        return new SortOptions(true, false, null, List.of(), 0, -1);
    }

    /** Compares as text instead of as numbers. */
    public SortOptions alpha() {
        return new SortOptions(isDescending, true, byPattern, getPatterns, offset, count);
    }

    /** Compares what the pattern names instead of the elements. One without a {@code *} turns sorting off. */
    public SortOptions by(String pattern) {
        return new SortOptions(
                isDescending, isAlpha, requireNonNull(pattern, "The pattern is null"), getPatterns, offset, count);
    }

    /** Returns, for each element, what these patterns name, after those given earlier. {@code #} is the element. */
    public SortOptions get(String... patterns) {
        List<String> all =
                Stream.concat(getPatterns.stream(), Stream.of(patterns)).toList();
        return new SortOptions(isDescending, isAlpha, byPattern, all, offset, count);
    }

    /** Skips {@code offset} sorted elements and takes at most {@code count}, or all the rest if that is negative. */
    public SortOptions limit(long offset, long count) {
        return new SortOptions(isDescending, isAlpha, byPattern, getPatterns, offset, count);
    }
}
