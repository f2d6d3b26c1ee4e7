package io.arknet.redis.data;

import io.arknet.redis.args.GeoSearch;
import io.arknet.redis.args.GeoUnit;
import io.arknet.redis.result.GeoMatch;
import io.arknet.redis.result.GeoPoint;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.data.domain.Sort;
import org.springframework.data.geo.Circle;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.GeoResult;
import org.springframework.data.geo.GeoResults;
import org.springframework.data.geo.Metric;
import org.springframework.data.geo.Metrics;
import org.springframework.data.geo.Point;
import org.springframework.data.redis.connection.RedisGeoCommands;
import org.springframework.data.redis.domain.geo.BoundingBox;
import org.springframework.data.redis.domain.geo.BoxShape;
import org.springframework.data.redis.domain.geo.GeoLocation;
import org.springframework.data.redis.domain.geo.GeoReference;
import org.springframework.data.redis.domain.geo.GeoShape;
import org.springframework.data.redis.domain.geo.RadiusShape;
import org.springframework.util.Assert;

/** Commands on places. Every search is a {@code GEOSEARCH}. */
final class GeoGroup extends CommandGroup implements RedisGeoCommands {
    GeoGroup(Session session) {
        super(session);
    }

    @Override
    public @Nullable Long geoAdd(byte[] key, Point point, byte[] member) {
        return call(() -> COMMANDS.geoadd(key, point.getX(), point.getY(), member));
    }

    @Override
    public @Nullable Long geoAdd(byte[] key, Map<byte[], Point> points) {
        Assert.notNull(points, "The points are null");
        return geoAdd(key, each(points.entrySet(), entry -> new GeoLocation<>(entry.getKey(), entry.getValue())));
    }

    @Override
    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The map is only iterated over.
    public @Nullable Long geoAdd(byte[] key, Iterable<GeoLocation<byte[]>> locations) {
        return call(() -> {
            Map<byte[], GeoPoint> positions = new LinkedHashMap<>();
            locations.forEach(at -> positions.put(at.getName(), position(at.getPoint())));
            return COMMANDS.geoadd(key, positions);
        });
    }

    @Override
    public @Nullable Distance geoDist(byte[] key, byte[] from, byte[] to) {
        return geoDist(key, from, to, DistanceUnit.METERS);
    }

    @Override
    public @Nullable Distance geoDist(byte[] key, byte[] from, byte[] to, Metric metric) {
        return call(
                () -> COMMANDS.geodist(key, from, to, unit(metric)),
                distance -> distance == null ? null : new Distance(distance, orMeters(metric)));
    }

    @Override
    public @Nullable List<@Nullable String> geoHash(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.geohash(key, members));
    }

    @Override
    public @Nullable List<@Nullable Point> geoPos(byte[] key, byte[]... members) {
        return call(() -> COMMANDS.geopos(key, members), found -> each(found, at -> at == null ? null : point(at)));
    }

    @Override
    public @Nullable GeoResults<GeoLocation<byte[]>> geoRadius(byte[] key, Circle within) {
        return call(
                () -> COMMANDS.geosearch(
                        key, position(within.getCenter()), area(GeoShape.byRadius(within.getRadius()))),
                GeoGroup::names);
    }

    @Override
    public @Nullable GeoResults<GeoLocation<byte[]>> geoRadius(
            byte[] key, Circle within, GeoRadiusCommandArgs options) {
        GeoReference<byte[]> center = GeoReference.fromCircle(within);
        return geoSearch(key, center, GeoShape.byRadius(within.getRadius()), options);
    }

    @Override
    public @Nullable GeoResults<GeoLocation<byte[]>> geoRadiusByMember(byte[] key, byte[] member, Distance radius) {
        GeoShape shape = GeoShape.byRadius(radius);
        return call(() -> COMMANDS.geosearch(key, member, area(shape)), GeoGroup::names);
    }

    @Override
    public @Nullable GeoResults<GeoLocation<byte[]>> geoRadiusByMember(
            byte[] key, byte[] member, Distance radius, GeoRadiusCommandArgs options) {
        return geoSearch(key, GeoReference.fromMember(member), GeoShape.byRadius(radius), options);
    }

    @Override
    public @Nullable Long geoRemove(byte[] key, byte[]... members) {
        return new SortedSetGroup(session).zRem(key, members);
    }

    @Override
    public @Nullable GeoResults<GeoLocation<byte[]>> geoSearch(
            byte[] key, GeoReference<byte[]> center, GeoShape shape, GeoSearchCommandArgs options) {
        return call(
                () -> center instanceof GeoReference.GeoMemberReference<byte[]> member
                        ? COMMANDS.geosearchWithDetails(key, member.getMember(), search(shape, options))
                        : COMMANDS.geosearchWithDetails(key, position(center), search(shape, options)),
                matches -> results(matches, orMeters(shape.getMetric()), options));
    }

    @Override
    public @Nullable Long geoSearchStore(
            byte[] destination,
            byte[] key,
            GeoReference<byte[]> center,
            GeoShape shape,
            GeoSearchStoreCommandArgs options) {
        return call(() -> {
            GeoSearch search = search(shape, options);
            if (center instanceof GeoReference.GeoMemberReference<byte[]> member) {
                return options.isStoreDistance()
                        ? COMMANDS.geosearchstoreDistances(destination, key, member.getMember(), search)
                        : COMMANDS.geosearchstore(destination, key, member.getMember(), search);
            }
            return options.isStoreDistance()
                    ? COMMANDS.geosearchstoreDistances(destination, key, position(center), search)
                    : COMMANDS.geosearchstore(destination, key, position(center), search);
        });
    }

    private static GeoSearch area(GeoShape shape) {
        if (shape instanceof BoxShape box) {
            BoundingBox size = box.getBoundingBox();
            return GeoSearch.box(size.getWidth().getValue(), size.getHeight().getValue(), unit(shape.getMetric()));
        }
        return GeoSearch.radius(((RadiusShape) shape).getRadius().getValue(), unit(shape.getMetric()));
    }

    private static GeoSearch search(GeoShape shape, GeoCommandArgs options) {
        GeoSearch search = area(shape);
        Sort.Direction direction = options.getSortDirection();
        if (direction != null) {
            search = direction.isAscending() ? search.nearestFirst() : search.farthestFirst();
        }
        Long limit = options.getLimit();
        if (limit == null) {
            return search;
        }
        return options.getFlags().contains(GeoRadiusCommandArgs.Flag.ANY)
                ? search.withAny(limit)
                : search.withCount(limit);
    }

    private static GeoResults<GeoLocation<byte[]>> results(
            List<GeoMatch<byte[]>> matches, Metric metric, GeoCommandArgs options) {
        boolean withPoint = options.getFlags().contains(GeoRadiusCommandArgs.Flag.WITHCOORD);
        boolean withDistance = options.getFlags().contains(GeoRadiusCommandArgs.Flag.WITHDIST);
        return new GeoResults<>(
                each(
                        matches,
                        match -> result(
                                match.member(),
                                withPoint ? point(match.position()) : null,
                                new Distance(withDistance ? match.distance() : 0, metric))),
                metric);
    }

    private static GeoResults<GeoLocation<byte[]>> names(List<byte[]> members) {
        return new GeoResults<>(each(members, member -> result(member, null, new Distance(0))));
    }

    @SuppressWarnings("NullAway") // Spring's own drivers leave out a point that was not asked for.
    private static GeoResult<GeoLocation<byte[]>> result(byte[] member, @Nullable Point point, Distance distance) {
        return new GeoResult<>(new GeoLocation<>(member, point), distance);
    }

    private static GeoPoint position(GeoReference<byte[]> reference) {
        var coordinates = (GeoReference.GeoCoordinateReference<byte[]>) reference;
        return new GeoPoint(coordinates.getLongitude(), coordinates.getLatitude());
    }

    private static GeoPoint position(Point point) {
        return new GeoPoint(point.getX(), point.getY());
    }

    private static Point point(GeoPoint position) {
        return new Point(position.longitude(), position.latitude());
    }

    private static Metric orMeters(Metric metric) {
        return metric.equals(Metrics.NEUTRAL) ? DistanceUnit.METERS : metric;
    }

    private static GeoUnit unit(Metric metric) {
        return GeoUnit.valueOf(orMeters(metric).getAbbreviation().toUpperCase(Locale.ROOT));
    }
}
