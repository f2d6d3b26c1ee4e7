package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.next;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.VAddOptions;
import io.arknet.redis.args.VSimOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.VectorMatch;
import io.arknet.redis.result.VectorSetInfo;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Vector sets, which Redis has from 8.0 and Valkey lacks. */
public final class VectorSetCommands<K, V> extends Definitions<K, V> {
    private static final Decoder<float[]> VECTOR = in -> {
        float[] vector = new float[in.count()];
        for (int i = 0; i < vector.length; i++) {
            vector[i] = (float) in.real();
        }
        return vector;
    };

    private static final Decoder<VectorSetInfo> INFO = in -> {
        Fields set = new Fields(in);
        return new VectorSetInfo(
                set.get("size", LONG),
                set.get("quant-type", TEXT),
                set.get("vector-dim", LONG),
                set.get("hnsw-m", LONG),
                set.get("max-level", LONG),
                set.get("attributes-count", LONG));
    };

    public VectorSetCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Adds an element to a vector set or replaces its vector, and tells whether it is new. Needs Redis 8. */
    public Command<Boolean> vadd(K key, float[] vector, V element) {
        return vadd(key, vector, element, VAddOptions.defaults());
    }

    /** Adds an element or replaces its vector as the options say, and tells whether it is new. Needs Redis 8. */
    public Command<Boolean> vadd(K key, float[] vector, V element, VAddOptions options) {
        Arguments<K, V> command = write("VADD")
                .key(key)
                .option("REDUCE", options.reducedDimensions())
                .option("FP32", littleEndian(vector))
                .value(element)
                .flag("CAS", options.inBackground());
        VAddOptions.Quantization quantization = options.quantization();
        return (quantization == null ? command : command.arg(quantization))
                .option("EF", options.effort())
                .option("SETATTR", options.attributes())
                .option("M", options.links())
                .returns(BOOLEAN);
    }

    /** Removes an element from a vector set, and tells whether it was there. */
    public Command<Boolean> vrem(K key, V element) {
        return write("VREM").key(key).value(element).returns(BOOLEAN);
    }

    /** Returns how many elements a vector set has, or 0 for a missing key. */
    public Command<Long> vcard(K key) {
        return read("VCARD").key(key).returns(LONG);
    }

    /** Returns how many dimensions a vector set stores. Fails for a missing key. */
    public Command<Long> vdim(K key) {
        return read("VDIM").key(key).returns(LONG);
    }

    /** Tells whether a vector set has an element. */
    public Command<Boolean> vismember(K key, V element) {
        return read("VISMEMBER").key(key).value(element).returns(BOOLEAN);
    }

    /** Returns an element's vector, as nearly as its quantization allows, or null if it is missing. */
    public Command<float @Nullable []> vemb(K key, V element) {
        return read("VEMB").key(key).value(element).returns(nullable(VECTOR));
    }

    /** Returns an element's attributes as JSON, or null if it is missing or has none. */
    public Command<@Nullable String> vgetattr(K key, V element) {
        return read("VGETATTR").key(key).value(element).returns(nullable(TEXT));
    }

    /** Replaces an element's attributes with a JSON object; empty text removes them. Returns false if it is missing. */
    public Command<Boolean> vsetattr(K key, V element, String json) {
        return write("VSETATTR").key(key).value(element).arg(json).returns(BOOLEAN);
    }

    /** Returns a vector set's size and settings, or null for a missing key. */
    public Command<@Nullable VectorSetInfo> vinfo(K key) {
        return read("VINFO").key(key).returns(nullable(INFO));
    }

    /** Returns an element's neighbours on each level of the graph, top level first. A missing element has no levels. */
    public Command<List<List<V>>> vlinks(K key, V element) {
        return read("VLINKS").key(key).value(element).returns(list(list(value())));
    }

    /** Like {@code vlinks}, and gives each neighbour's similarity. */
    public Command<List<List<ScoredValue<V>>>> vlinksWithScores(K key, V element) {
        return read("VLINKS").key(key).value(element).arg("WITHSCORES").returns(list(scored()));
    }

    /** Returns a random element of a vector set, or null for a missing key. */
    public Command<@Nullable V> vrandmember(K key) {
        return read("VRANDMEMBER").key(key).returns(nullableValue());
    }

    /** Returns up to {@code count} different random elements or, if it is negative, that many with repeats. */
    public Command<List<V>> vrandmember(K key, long count) {
        return read("VRANDMEMBER").key(key).arg(count).returns(list(value()));
    }

    /** Returns the first {@code count} elements in a range, in byte order; all if it is negative. Needs Redis 8.4. */
    public Command<List<V>> vrange(K key, Range<? extends V> range, long count) {
        return Ranges.members(read("VRANGE").key(key), range, false, codecs.values())
                .arg(count)
                .returns(list(value()));
    }

    /** Returns the elements most similar to a vector, best first. A missing key gives none. */
    public Command<List<V>> vsim(K key, float[] vector, VSimOptions options) {
        return nearVector(key, vector, options).returns(list(value()));
    }

    /** Returns the elements most similar to an element, best first. Fails if the set exists and lacks it. */
    public Command<List<V>> vsim(K key, V element, VSimOptions options) {
        return nearElement(key, element, options).returns(list(value()));
    }

    /** Like {@code vsim} for a vector, with scores from 1 for the same direction to 0 for the opposite. */
    public Command<List<ScoredValue<V>>> vsimWithScores(K key, float[] vector, VSimOptions options) {
        return nearVector(key, vector, options).arg("WITHSCORES").returns(scored());
    }

    /** Like {@code vsim} for an element, with scores from 1 for the same direction to 0 for the opposite. */
    public Command<List<ScoredValue<V>>> vsimWithScores(K key, V element, VSimOptions options) {
        return nearElement(key, element, options).arg("WITHSCORES").returns(scored());
    }

    /** Like {@code vsim} for a vector, with scores and attributes. Needs Redis 8.2. */
    public Command<List<VectorMatch<V>>> vsimWithAttributes(K key, float[] vector, VSimOptions options) {
        return nearVector(key, vector, options)
                .args("WITHSCORES", "WITHATTRIBS")
                .returns(this::matches);
    }

    /** Like {@code vsim} for an element, with scores and attributes. Needs Redis 8.2. */
    public Command<List<VectorMatch<V>>> vsimWithAttributes(K key, V element, VSimOptions options) {
        return nearElement(key, element, options)
                .args("WITHSCORES", "WITHATTRIBS")
                .returns(this::matches);
    }

    private Arguments<K, V> nearVector(K key, float[] vector, VSimOptions options) {
        return searching(read("VSIM").key(key).option("FP32", littleEndian(vector)), options);
    }

    private Arguments<K, V> nearElement(K key, V element, VSimOptions options) {
        return searching(read("VSIM").key(key).arg("ELE").value(element), options);
    }

    private Arguments<K, V> searching(Arguments<K, V> query, VSimOptions options) {
        Double maxDistance = options.maxDistance();
        return query.option("COUNT", options.count())
                .option("EPSILON", maxDistance == null ? null : Arguments.format(maxDistance))
                .option("EF", options.effort())
                .option("FILTER", options.filter())
                .option("FILTER-EF", options.filterEffort())
                .flag("TRUTH", options.exact())
                .flag("NOTHREAD", options.onMainThread());
    }

    private Decoder<List<ScoredValue<V>>> scored() {
        return Scores.scored(value());
    }

    /** A map from each element to its score and attributes, or the three in turn. */
    private List<VectorMatch<V>> matches(ReplyReader in) {
        boolean isMap = in.isMap();
        List<VectorMatch<V>> matches = new ArrayList<>();
        for (int left = in.count() / (isMap ? 2 : 3); left > 0; left--) {
            V element = next(value(), in);
            if (isMap) {
                expect(2, in);
            }
            matches.add(new VectorMatch<>(element, in.real(), in.skipNull() ? null : in.text()));
        }
        return matches;
    }

    private static byte[] littleEndian(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(requireNonNull(vector, "The vector is null").length * Float.BYTES);
        bytes.order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(vector);
        return bytes.array();
    }
}
