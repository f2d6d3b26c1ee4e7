package io.arknet.redis.commands;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.arknet.redis.Codec;
import io.arknet.redis.Decoded;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.VAddOptions;
import io.arknet.redis.args.VSimOptions;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.VectorMatch;
import io.arknet.redis.result.VectorSetInfo;
import java.util.List;
import org.junit.jupiter.api.Test;

class VectorSetCommandsTest extends TypedCommandTest {
    private static final VAddOptions EXACT = VAddOptions.defaults().withQuantization(VAddOptions.Quantization.NOQUANT);
    private static final VSimOptions TEN = VSimOptions.count(10);
    private static final float[] EAST = {1, 0};
    private static final String YEAR = "{\"year\":1990}";

    private void addCompass() {
        redis.vadd("v", EAST, "east", EXACT.withAttributes(YEAR));
        redis.vadd("v", new float[] {0, 1}, "north", EXACT);
        redis.vadd("v", new float[] {-1, 0}, "west", EXACT);
    }

    @Test
    void elementsAreAddedReadAndRemoved() {
        assertThat(redis.vadd("v", new float[] {0.5f, -2, 3}, NON_ASCII)).isTrue();
        assertThat(redis.vadd("v", new float[] {1.5f, -2, 3}, NON_ASCII)).isFalse();

        assertThat(redis.vemb("v", NON_ASCII)).containsExactly(new float[] {1.5f, -2, 3}, within(0.05f));
        assertThat(redis.vemb("v", "none")).isNull();
        assertThat(redis.vcard("v")).isEqualTo(1);
        assertThat(redis.vdim("v")).isEqualTo(3);
        assertThat(redis.vismember("v", NON_ASCII)).isTrue();
        assertThat(redis.vrandmember("v")).isEqualTo(NON_ASCII);
        assertThat(redis.vrandmember("v", -2)).containsExactly(NON_ASCII, NON_ASCII);

        assertThat(redis.vrem("v", NON_ASCII)).isTrue();
        assertThat(redis.vrem("v", NON_ASCII)).isFalse();
        assertThat(redis.vismember("v", NON_ASCII)).isFalse();
        assertThat(redis.vrandmember("v")).isNull();
        assertThat(redis.vinfo("v")).isNull();
    }

    @Test
    void optionsShapeTheSet() {
        VAddOptions options = VAddOptions.defaults()
                .reducedTo(2)
                .withQuantization(VAddOptions.Quantization.BIN)
                .withLinks(8)
                .withEffort(50)
                .withAttributes(YEAR);
        redis.vadd("v", new float[] {1, 2, 3, 4}, "a", options);
        redis.vadd("v", new float[] {4, 3, 2, 1}, "b", options);
        redis.vadd(
                "v",
                new float[] {1, 1, 1, 1},
                "c",
                VAddOptions.defaults()
                        .reducedTo(2)
                        .withQuantization(VAddOptions.Quantization.BIN)
                        .withLinks(8)
                        .searchingInBackground());

        VectorSetInfo info = redis.vinfo("v");
        assertThat(info).isEqualTo(new VectorSetInfo(3, "bin", 2, 8, info.maxLevel(), 2));
    }

    @Test
    void attributesAreSetAndRemoved() {
        addCompass();

        assertThat(redis.vgetattr("v", "east")).isEqualTo(YEAR);
        assertThat(redis.vsetattr("v", "east", "")).isTrue();
        assertThat(redis.vgetattr("v", "east")).isNull();
        assertThat(redis.vsetattr("v", "none", YEAR)).isFalse();
    }

    @Test
    void vsimFindsTheMostSimilarFirst() {
        addCompass();

        assertThat(redis.vsim("v", EAST, TEN)).containsExactly("east", "north", "west");
        assertThat(redis.vsim("v", "west", VSimOptions.count(2).exactly().withoutThread()))
                .containsExactly("west", "north");
        assertThat(redis.vsimWithScores("v", EAST, TEN.withEffort(100)))
                .containsExactly(
                        new ScoredValue<>("east", 1), new ScoredValue<>("north", 0.5), new ScoredValue<>("west", 0));
        assertThat(redis.vsimWithScores(
                        "v", "north", TEN.withFilter(".year > 1980").withFilterEffort(100)))
                .containsExactly(new ScoredValue<>("east", 0.5));
        assertThat(redis.vsim("v", EAST, TEN.withMaxDistance(0.1))).containsExactly("east");
        assertThat(redis.vsimWithScores("none", EAST, TEN)).isEmpty();
    }

    @Test
    void vsimGivesAttributes() {
        addCompass();

        assertThat(redis.vsimWithAttributes("v", EAST, VSimOptions.count(2)))
                .containsExactly(new VectorMatch<>("east", 1, YEAR), new VectorMatch<>("north", 0.5, null));
        assertThat(redis.vsimWithAttributes("none", "east", TEN)).isEmpty();
    }

    @Test
    void vlinksGivesTheNeighboursOfEachLevel() {
        addCompass();

        List<List<String>> levels = redis.vlinks("v", "north");
        assertThat(levels.get(levels.size() - 1)).containsExactlyInAnyOrder("east", "west");
        assertThat(redis.vlinksWithScores("v", "north").get(levels.size() - 1))
                .containsExactlyInAnyOrder(new ScoredValue<>("east", 0.5), new ScoredValue<>("west", 0.5));
        assertThat(redis.vlinks("v", "none")).isEmpty();
    }

    @Test
    void vrangeListsElementsInByteOrder() {
        addCompass();

        assertThat(redis.vrange("v", Range.all(), -1)).containsExactly("east", "north", "west");
        assertThat(redis.vrange("v", Range.greaterThan("east"), 1)).containsExactly("north");
    }

    @Test
    void anElementThatDoesNotDecodeIsSetAside() {
        var numbers = client.sync(Codec.<Integer>of(
                number -> Codec.utf8().encode(number.toString()),
                bytes -> Integer.valueOf(Codec.utf8().decode(bytes))));
        numbers.vadd("v", EAST, 7, EXACT);
        redis.vadd("v", new float[] {0, 1}, "text", EXACT);

        assertThat(Decoded.of(() -> numbers.vlinks("v", 7)).undecodable())
                .isNotEmpty()
                .allSatisfy(bad -> assertThat(bad.bytes()).asString().isEqualTo("text"));
        var found = Decoded.of(() -> numbers.vsimWithAttributes("v", EAST, TEN));
        assertThat(found.value()).containsExactly(new VectorMatch<>(7, 1, null));
        assertThat(found.undecodable()).hasSize(1);
    }
}
