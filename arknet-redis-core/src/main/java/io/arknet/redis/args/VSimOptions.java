package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** How many elements {@code vsim} returns, which ones, and how hard it looks. */
public final class VSimOptions extends ValueObject {
    private final int count;
    private final @Nullable Double maxDistance;
    private final @Nullable Integer effort;
    private final @Nullable String filter;
    private final @Nullable Integer filterEffort;
    private final boolean exact;
    private final boolean onMainThread;

    private VSimOptions(
            int count,
            @Nullable Double maxDistance,
            @Nullable Integer effort,
            @Nullable String filter,
            @Nullable Integer filterEffort,
            boolean exact,
            boolean onMainThread) {
        this.count = count;
        this.maxDistance = maxDistance;
        this.effort = effort;
        this.filter = filter;
        this.filterEffort = filterEffort;
        this.exact = exact;
        this.onMainThread = onMainThread;
    }

    /** Returns up to this many of the most similar elements. */
    public static VSimOptions count(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("The count must be positive, but is " + count);
        }
        return new VSimOptions(count, null, null, null, null, false, false);
    }

    /** Leaves out elements whose score is further than this below 1 ({@code EPSILON}). */
    public VSimOptions withMaxDistance(double maxDistance) {
        return new VSimOptions(count, maxDistance, effort, filter, filterEffort, exact, onMainThread);
    }

    /** Examines this many candidates ({@code EF}). */
    public VSimOptions withEffort(int effort) {
        return new VSimOptions(count, maxDistance, effort, filter, filterEffort, exact, onMainThread);
    }

    /** Keeps the elements whose attributes satisfy an expression, such as {@code .year > 1990}. The server parses it, so
     * do not build it from text that you did not write. */
    public VSimOptions withFilter(String expression) {
        return new VSimOptions(
                count,
                maxDistance,
                effort,
                requireNonNull(expression, "The filter is null"),
                filterEffort,
                exact,
                onMainThread);
    }

    /** Tests at most this many candidates against the filter ({@code FILTER-EF}). */
    public VSimOptions withFilterEffort(int filterEffort) {
        return new VSimOptions(count, maxDistance, effort, filter, filterEffort, exact, onMainThread);
    }

    /** Compares every element, which is slow and misses none ({@code TRUTH}). */
    public VSimOptions exactly() {
        return new VSimOptions(count, maxDistance, effort, filter, filterEffort, true, onMainThread);
    }

    /** Searches on the server's main thread ({@code NOTHREAD}). */
    public VSimOptions withoutThread() {
        return new VSimOptions(count, maxDistance, effort, filter, filterEffort, exact, true);
    }

    /** How many elements to return at most. */
    public int count() {
        return count;
    }

    /** How far below 1 a score may be, or null for any. */
    public @Nullable Double maxDistance() {
        return maxDistance;
    }

    /** How many candidates are examined, or null for the server's default. */
    public @Nullable Integer effort() {
        return effort;
    }

    /** The expression that attributes must satisfy, or null for none. */
    public @Nullable String filter() {
        return filter;
    }

    /** How many candidates are tested against the filter, or null for the server's default. */
    public @Nullable Integer filterEffort() {
        return filterEffort;
    }

    /** Whether every element is compared. */
    public boolean exact() {
        return exact;
    }

    /** Whether the search runs on the server's main thread. */
    public boolean onMainThread() {
        return onMainThread;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {count, maxDistance, effort, filter, filterEffort, exact, onMainThread};
    }
}
