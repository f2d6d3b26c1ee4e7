package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.DOUBLE;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.next;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.pair;

import io.arknet.redis.Command;
import io.arknet.redis.args.GeoSearch;
import io.arknet.redis.args.GeoUnit;
import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.GeoMatch;
import io.arknet.redis.result.GeoPoint;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Geo indexes, which are sorted sets whose scores are positions. */
public final class GeoCommands<K, V> extends Definitions<K, V> {
    private static final Decoder<GeoPoint> POINT = pair(DOUBLE, DOUBLE, GeoPoint::new);

    public GeoCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Adds a member to a geo index or moves it. Returns 1 if it is new, otherwise 0. {@code zrem} removes it. */
    public Command<Long> geoadd(K key, double longitude, double latitude, V member) {
        return write("GEOADD")
                .key(key)
                .arg(longitude)
                .arg(latitude)
                .value(member)
                .returns(LONG);
    }

    /** Adds or moves one or more members, and returns how many were new. */
    public Command<Long> geoadd(K key, Map<? extends V, GeoPoint> positions) {
        return geoadd(key, ZAddOptions.always(), positions);
    }

    /**
     * Adds or moves the members that the options allow, and counts those added (and, on request, moved). Positions have
     * no order, so {@code ifGreater} and {@code ifLess} are refused.
     */
    public Command<Long> geoadd(K key, ZAddOptions options, Map<? extends V, GeoPoint> positions) {
        if (options.update() == ZAddOptions.Update.IF_GREATER || options.update() == ZAddOptions.Update.IF_LESS) {
            throw new IllegalArgumentException("GEOADD cannot compare positions; use always, ifAbsent or ifPresent");
        }
        Arguments<K, V> arguments = Scores.addOptions(write("GEOADD").key(key), options);
        positions.forEach(
                (member, at) -> arguments.arg(at.longitude()).arg(at.latitude()).value(member));
        return arguments.returns(countFor(positions.keySet()));
    }

    /** Returns the distance between two members, or null if either is missing. */
    public Command<@Nullable Double> geodist(K key, V from, V to, GeoUnit unit) {
        return read("GEODIST").key(key).value(from).value(to).arg(keyword(unit)).returns(nullable(DOUBLE));
    }

    /** Returns each member's position in the order given, with null for a missing one. */
    @SafeVarargs
    public final Command<List<@Nullable GeoPoint>> geopos(K key, V... members) {
        return geopos(key, Arrays.asList(members));
    }

    /** Returns each member's position in the order given, with null for a missing one. */
    public Command<List<@Nullable GeoPoint>> geopos(K key, Collection<? extends V> members) {
        return read("GEOPOS").key(key).values(members).returns(listFor(members, list(nullable(POINT))));
    }

    /** Returns each member's standard 11-character geohash in the order given, with null for a missing one. */
    @SafeVarargs
    public final Command<List<@Nullable String>> geohash(K key, V... members) {
        return geohash(key, Arrays.asList(members));
    }

    /** Returns each member's standard 11-character geohash in the order given, with null for a missing one. */
    public Command<List<@Nullable String>> geohash(K key, Collection<? extends V> members) {
        return read("GEOHASH").key(key).values(members).returns(listFor(members, list(nullable(TEXT))));
    }

    /** Returns the members in an area around a point. A missing key gives none. */
    public Command<List<V>> geosearch(K key, GeoPoint center, GeoSearch search) {
        return nearPoint(key, center, search).returns(list(value()));
    }

    /** Returns the members in an area around a member, itself included. Fails if the index exists and lacks it. */
    public Command<List<V>> geosearch(K key, V center, GeoSearch search) {
        return nearMember(key, center, search).returns(list(value()));
    }

    /** Like {@code geosearch} around a point, and gives each member's distance and position. */
    public Command<List<GeoMatch<V>>> geosearchWithDetails(K key, GeoPoint center, GeoSearch search) {
        return withDetails(nearPoint(key, center, search));
    }

    /** Like {@code geosearch} around a member, and gives each member's distance and position. */
    public Command<List<GeoMatch<V>>> geosearchWithDetails(K key, V center, GeoSearch search) {
        return withDetails(nearMember(key, center, search));
    }

    /** Replaces the destination with a geo index of the members around a point, and returns its size. */
    public Command<Long> geosearchstore(K destination, K source, GeoPoint center, GeoSearch search) {
        return aroundPoint(store(destination, source), center, search).returns(LONG);
    }

    /** Replaces the destination with a geo index of the members around a member, and returns its size. */
    public Command<Long> geosearchstore(K destination, K source, V center, GeoSearch search) {
        return aroundMember(store(destination, source), center, search).returns(LONG);
    }

    /** Like {@code geosearchstore}, but stores a plain sorted set whose scores are the distances from the point. */
    public Command<Long> geosearchstoreDistances(K destination, K source, GeoPoint center, GeoSearch search) {
        return aroundPoint(store(destination, source), center, search)
                .arg("STOREDIST")
                .returns(LONG);
    }

    /** Like {@code geosearchstore}, but stores a plain sorted set whose scores are the distances from the member. */
    public Command<Long> geosearchstoreDistances(K destination, K source, V center, GeoSearch search) {
        return aroundMember(store(destination, source), center, search)
                .arg("STOREDIST")
                .returns(LONG);
    }

    /** Returns the members inside a polygon of three or more corners. A missing key gives none. Needs Valkey 9. */
    public Command<List<V>> geosearchPolygon(K key, List<GeoPoint> corners) {
        return polygon(in(key), corners).returns(list(value()));
    }

    /** Replaces the destination with a geo index of the members inside a polygon, and returns its size. Needs Valkey 9. */
    public Command<Long> geosearchstorePolygon(K destination, K source, List<GeoPoint> corners) {
        return polygon(store(destination, source), corners).returns(LONG);
    }

    private Arguments<K, V> nearPoint(K key, GeoPoint center, GeoSearch search) {
        return suitsGeoradius(search)
                ? extent(read("GEORADIUS_RO").key(key).arg(center.longitude()).arg(center.latitude()), search)
                : aroundPoint(in(key), center, search);
    }

    private Arguments<K, V> nearMember(K key, V center, GeoSearch search) {
        return suitsGeoradius(search)
                ? extent(read("GEORADIUSBYMEMBER_RO").key(key).value(center), search)
                : aroundMember(in(key), center, search);
    }

    /** Redis 6.0 has no GEOSEARCH, but can search a circle. */
    private static boolean suitsGeoradius(GeoSearch search) {
        return search.area() instanceof GeoSearch.Circle && !search.any();
    }

    /** Before Redis 7, only lower case is accepted. */
    private static String keyword(GeoUnit unit) {
        return unit.name().toLowerCase(Locale.ROOT);
    }

    private Arguments<K, V> polygon(Arguments<K, V> source, List<GeoPoint> corners) {
        source.arg("BYPOLYGON").arg(corners.size());
        corners.forEach(corner -> source.arg(corner.longitude()).arg(corner.latitude()));
        return source;
    }

    private Arguments<K, V> in(K key) {
        return read("GEOSEARCH").key(key);
    }

    private Arguments<K, V> store(K destination, K source) {
        return write("GEOSEARCHSTORE").key(destination).key(source);
    }

    private Arguments<K, V> aroundPoint(Arguments<K, V> source, GeoPoint center, GeoSearch search) {
        return within(source.arg("FROMLONLAT").arg(center.longitude()).arg(center.latitude()), search);
    }

    private Arguments<K, V> aroundMember(Arguments<K, V> source, V center, GeoSearch search) {
        return within(source.arg("FROMMEMBER").value(center), search);
    }

    private Arguments<K, V> within(Arguments<K, V> query, GeoSearch search) {
        return extent(query.arg(search.area() instanceof GeoSearch.Box ? "BYBOX" : "BYRADIUS"), search);
    }

    private Arguments<K, V> extent(Arguments<K, V> query, GeoSearch search) {
        if (search.area() instanceof GeoSearch.Box box) {
            query.arg(box.width()).arg(box.height());
        } else if (search.area() instanceof GeoSearch.Circle circle) {
            query.arg(circle.radius());
        }
        query.arg(keyword(search.unit()));
        if (search.order() != null) {
            query.arg(search.order());
        }
        return query.option("COUNT", search.count()).flag("ANY", search.any());
    }

    private Command<List<GeoMatch<V>>> withDetails(Arguments<K, V> query) {
        return query.args("WITHDIST", "WITHHASH", "WITHCOORD").returns(list(in -> {
            expect(4, in);
            return new GeoMatch<>(next(value(), in), in.real(), in.integer(), next(POINT, in));
        }));
    }
}
