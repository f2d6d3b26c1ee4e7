package io.arknet.redis.internal.definitions;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.Codec;
import io.arknet.redis.args.Range;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.result.StreamId;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes the two ends of a range, in the notation of each kind. */
final class Ranges {
    private Ranges() {}

    static <K, V> Arguments<K, V> scores(Arguments<K, V> to, Range<? extends Number> range, boolean reverse) {
        return textEnds(to, range, reverse, "inf", score -> Arguments.format(score.doubleValue()));
    }

    static <K, V> Arguments<K, V> ids(Arguments<K, V> to, Range<StreamId> range, boolean reverse) {
        return textEnds(to, inclusive(range), reverse, "", StreamId::toString);
    }

    /** Redis 6.0 has no exclusive ends, so each becomes its neighbour. The first and last IDs have none. */
    private static Range<StreamId> inclusive(Range<StreamId> range) {
        StreamId lower = range.lower();
        StreamId upper = range.upper();
        StreamId after = lower == null || range.lowerIncluded() ? null : neighbour(lower, 1);
        StreamId before = upper == null || range.upperIncluded() ? null : neighbour(upper, -1);
        return new Range<>(
                after == null ? lower : after,
                after != null || range.lowerIncluded(),
                before == null ? upper : before,
                before != null || range.upperIncluded());
    }

    private static @Nullable StreamId neighbour(StreamId id, int step) {
        long wrapsFrom = step > 0 ? -1 : 0; // Both parts are unsigned.
        if (id.sequence() != wrapsFrom) {
            return new StreamId(id.millis(), id.sequence() + step);
        }
        return id.millis() == wrapsFrom ? null : new StreamId(id.millis() + step, id.sequence() + step);
    }

    static <K, V> Arguments<K, V> members(
            Arguments<K, V> to, Range<? extends V> range, boolean reverse, Codec<V> codec) {
        byte[] lower = member(range.lower(), range.lowerIncluded(), '-', codec);
        byte[] upper = member(range.upper(), range.upperIncluded(), '+', codec);
        return reverse ? to.bytes(upper).bytes(lower) : to.bytes(lower).bytes(upper);
    }

    private static <K, V, T> Arguments<K, V> textEnds(
            Arguments<K, V> to, Range<T> range, boolean reverse, String unbounded, Function<T, String> format) {
        T low = range.lower();
        T high = range.upper();
        String lower = low == null ? "-" + unbounded : (range.lowerIncluded() ? "" : "(") + format.apply(low);
        String upper = high == null ? "+" + unbounded : (range.upperIncluded() ? "" : "(") + format.apply(high);
        return reverse ? to.arg(upper).arg(lower) : to.arg(lower).arg(upper);
    }

    private static <V> byte[] member(@Nullable V member, boolean included, char unbounded, Codec<V> codec) {
        if (member == null) {
            return new byte[] {(byte) unbounded};
        }
        byte[] encoded = requireNonNull(codec.encode(member), "A codec returned null");
        byte[] marked = new byte[encoded.length + 1];
        marked[0] = (byte) (included ? '[' : '(');
        System.arraycopy(encoded, 0, marked, 1, encoded.length);
        return marked;
    }
}
