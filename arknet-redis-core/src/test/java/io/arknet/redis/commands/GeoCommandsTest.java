package io.arknet.redis.commands;

import static io.arknet.redis.args.GeoSearch.box;
import static io.arknet.redis.args.GeoSearch.radius;
import static io.arknet.redis.args.GeoUnit.FT;
import static io.arknet.redis.args.GeoUnit.KM;
import static io.arknet.redis.args.GeoUnit.M;
import static io.arknet.redis.args.GeoUnit.MI;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.arknet.redis.ServerException;
import io.arknet.redis.args.GeoSearch;
import io.arknet.redis.args.ZAddOptions;
import io.arknet.redis.result.GeoMatch;
import io.arknet.redis.result.GeoPoint;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GeoCommandsTest extends TypedCommandTest {
    /** One degree along a meridian or the equator. */
    private static final double DEGREE_KM = 111.226;

    private static final GeoPoint HOME = new GeoPoint(10, 0);
    private static final GeoSearch NEARBY = radius(150, KM).nearestFirst();

    @BeforeEach
    void fill() {
        assertThat(redis.geoadd("g", 10, 0, "home")).isEqualTo(1);
        assertThat(redis.geoadd("g", Map.of("north", new GeoPoint(10, 1), "east", new GeoPoint(12, 0))))
                .isEqualTo(2);
    }

    @Test
    void positionsComeBackInTheOrderAsked() {
        List<GeoPoint> positions = redis.geopos("g", "missing", "north");

        assertThat(positions).hasSize(2).first().isNull();
        assertThat(positions.get(1).longitude()).isCloseTo(10, within(1e-5));
        assertThat(positions.get(1).latitude()).isCloseTo(1, within(1e-5));
        assertThat(redis.geopos("g", List.of("north"))).containsExactly(positions.get(1));
        assertThat(redis.geopos("g", List.of())).isEmpty();
    }

    @Test
    void geohashesAreTheStandardOnes() {
        redis.geoadd("g", 10.40744, 57.64911, "jutland");

        assertThat(redis.geohash("g", "jutland").get(0)).startsWith("u4pruydqq");
        assertThat(redis.geohash("g", "missing")).singleElement().isNull();
    }

    @Test
    void distancesAreInTheUnitAsked() {
        Map.of(M, 1000.0, KM, 1.0, FT, 3280.84, MI, 0.621371)
                .forEach((unit, perKm) -> assertThat(redis.geodist("g", "home", "north", unit))
                        .isCloseTo(DEGREE_KM * perKm, withinPercentage(0.01)));
    }

    @Test
    void optionsDecideWhatIsWritten() {
        Map<String, GeoPoint> atHome = Map.of("north", HOME, "new", HOME);

        assertThat(redis.geoadd("g", ZAddOptions.ifPresent().withUpdatesCounted(), atHome))
                .isEqualTo(1);
        assertThat(redis.geosearch("g", HOME, radius(1, KM))).containsOnly("home", "north");
        assertThat(redis.geoadd("g", ZAddOptions.ifAbsent(), Map.of("east", HOME, "new", HOME)))
                .isEqualTo(1);
        assertThat(redis.geosearch("g", HOME, radius(1, KM))).containsOnly("home", "north", "new");
    }

    @Test
    void impossibleInputIsRefused() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> redis.geoadd("g", ZAddOptions.ifGreater(), Map.of("a", HOME)));
        assertThatIllegalArgumentException().isThrownBy(() -> NEARBY.withCount(0));
        assertThatThrownBy(() -> redis.geoadd("g", 0, 90, "pole")).hasMessageContaining("invalid longitude,latitude");
        assertThatThrownBy(() -> redis.geosearch("g", "missing", NEARBY)).isInstanceOf(ServerException.class);
    }

    @Test
    void searchesCoverTheirArea() {
        assertThat(redis.geosearch("g", HOME, NEARBY)).containsExactly("home", "north");
        assertThat(redis.geosearch("g", "north", NEARBY)).containsExactly("north", "home");
        assertThat(redis.geosearch("g", HOME, box(500, 10, KM))).containsOnly("home", "east");
        assertThat(redis.geosearch("g", HOME, box(10, 500, KM))).containsOnly("home", "north");
    }

    @Test
    void searchesAreSortedAndCut() {
        GeoSearch all = radius(5000, KM);

        assertThat(redis.geosearch("g", HOME, all.farthestFirst())).containsExactly("east", "north", "home");
        assertThat(redis.geosearch("g", "east", all.withCount(1))).containsExactly("east");
        // The scan meets the lowest geohash first, wherever the centre is.
        assertThat(redis.geosearch("g", "east", all.withAny(1))).containsExactly("home");
    }

    @Test
    void detailsGiveDistanceHashAndPosition() {
        List<GeoMatch<String>> matches = redis.geosearchWithDetails("g", HOME, NEARBY);

        assertThat(matches).extracting(GeoMatch::member).containsExactly("home", "north");
        assertThat(matches.get(1).distance()).isCloseTo(DEGREE_KM, within(0.01));
        assertThat(matches.get(1).hash()).isEqualTo(redis.zscore("g", "north").longValue());
        assertThat(matches.get(1).position())
                .isEqualTo(redis.geopos("g", "north").get(0));
        assertThat(redis.geosearchWithDetails("g", "east", NEARBY))
                .extracting(GeoMatch::member, GeoMatch::distance)
                .containsExactly(tuple("east", 0.0));
    }

    @Test
    void searchesAreStoredAsPositionsOrDistances() {
        assertThat(redis.geosearchstore("{g}out", "g", "east", NEARBY)).isEqualTo(1);
        assertThat(redis.geosearchstore("{g}out", "g", HOME, NEARBY)).isEqualTo(2);
        assertThat(redis.geopos("{g}out", "north")).isEqualTo(redis.geopos("g", "north"));
        assertThat(redis.geosearchstoreDistances("{g}out", "g", HOME, NEARBY)).isEqualTo(2);
        assertThat(redis.zscore("{g}out", "north")).isCloseTo(DEGREE_KM, within(0.01));
        assertThat(redis.geosearchstoreDistances("{g}out", "g", "north", NEARBY))
                .isEqualTo(2);
        assertThat(redis.zscore("{g}out", "north")).isCloseTo(0, within(1e-6));
    }

    @Test
    void missingKeyIsAnEmptyIndex() {
        assertThat(redis.geodist("missing", "a", "b", M)).isNull();
        assertThat(redis.geopos("missing", "a")).singleElement().isNull();
        assertThat(redis.geosearch("missing", "a", NEARBY)).isEmpty();
        assertThat(redis.geosearchWithDetails("missing", HOME, NEARBY)).isEmpty();
        assertThat(redis.geosearchstore("{missing}out", "missing", HOME, NEARBY))
                .isZero();
    }

    @Test
    void anyBytesSurvive() {
        redis.geoadd(NON_ASCII, 10, 0, NON_ASCII);
        binary.geoadd(BINARY, 10, 0, BINARY);

        assertThat(redis.geosearch(NON_ASCII, NON_ASCII, NEARBY)).containsExactly(NON_ASCII);
        assertThat(binary.geosearchWithDetails(BINARY, BINARY, NEARBY).get(0).member())
                .isEqualTo(BINARY);
    }

    @Test
    void aPolygonHoldsTheMembersInsideIt() {
        redis.geoadd("{p}places", Map.of("in", new GeoPoint(2, 1.5), "out", new GeoPoint(1.1, 1.9)));
        List<GeoPoint> triangle = List.of(new GeoPoint(1, 1), new GeoPoint(2, 2), new GeoPoint(3, 1));

        assertThat(redis.geosearchPolygon("{p}places", triangle)).containsExactly("in");
        assertThat(redis.geosearchstorePolygon("{p}found", "{p}places", triangle))
                .isEqualTo(1);
        assertThat(redis.zrange("{p}found", 0, -1)).containsExactly("in");
    }
}
