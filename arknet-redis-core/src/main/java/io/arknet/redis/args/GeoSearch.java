package io.arknet.redis.args;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/** The area around a centre that {@code geosearch} covers, and which of the members there it returns. */
public final class GeoSearch extends ValueObject {
    /** A shape around the centre. */
    public sealed interface Area {}

    /** All within a distance of the centre. */
    public record Circle(double radius) implements Area {}

    /** A rectangle whose width runs from west to east. */
    public record Box(double width, double height) implements Area {}

    /** An order by distance from the centre. */
    public enum Order {
        ASC,
        DESC
    }

    private final Area area;
    private final GeoUnit unit;
    private final @Nullable Order order;
    private final @Nullable Long count;
    private final boolean any;

    private GeoSearch(Area area, GeoUnit unit, @Nullable Order order, @Nullable Long count, boolean any) {
        requireNonNull(area, "The area is null");
        requireNonNull(unit, "The unit is null");
        if (count == null ? any : count < 1) {
            throw new IllegalArgumentException("The count must be positive, but is " + count);
        }
        this.area = area;
        this.unit = unit;
        this.order = order;
        this.count = count;
        this.any = any;
    }

    /** Searches a circle. */
    public static GeoSearch radius(double radius, GeoUnit unit) {
        return new GeoSearch(new Circle(radius), unit, null, null, false);
    }

    /** Searches a rectangle, which reaches half its width and half its height from the centre. */
    public static GeoSearch box(double width, double height, GeoUnit unit) {
        return new GeoSearch(new Box(width, height), unit, null, null, false);
    }

    /** Sorts by rising distance. */
    public GeoSearch nearestFirst() {
        return new GeoSearch(area, unit, Order.ASC, count, any);
    }

    /** Sorts by falling distance. */
    public GeoSearch farthestFirst() {
        return new GeoSearch(area, unit, Order.DESC, count, any);
    }

    /** Returns only the nearest members or, with {@link #farthestFirst}, the farthest. */
    public GeoSearch withCount(long count) {
        return new GeoSearch(area, unit, order, count, false);
    }

    /** Stops at the first members found, which is quicker, though they need not be the nearest ({@code ANY}). */
    public GeoSearch withAny(long count) {
        return new GeoSearch(area, unit, order, count, true);
    }

    public Area area() {
        return area;
    }

    /** The unit of the area, and of the distances returned. */
    public GeoUnit unit() {
        return unit;
    }

    /** How to sort by distance, or null to leave that to the server. */
    public @Nullable Order order() {
        return order;
    }

    /** How many members to return at most, or null for all. */
    public @Nullable Long count() {
        return count;
    }

    /** Whether the search stops as soon as it has {@code count} members. */
    public boolean any() {
        return any;
    }

    @Override
    @Nullable
    Object[] fields() {
        return new @Nullable Object[] {area, unit, order, count, any};
    }
}
