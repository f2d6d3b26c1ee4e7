package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Reply;
import io.arknet.redis.result.StreamId;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.Limit;

/** Spring's ranges and limits as the client's. */
final class Bounds {
    /** Sequence numbers are unsigned. */
    private static final long LAST_SEQUENCE = -1;

    private Bounds() {}

    static io.arknet.redis.args.Range<Number> scores(Range<? extends Number> range) {
        return convert(range, score -> (Number) score);
    }

    /** Spring's older range type puts text, too, into a range that is declared to hold bytes. */
    static io.arknet.redis.args.Range<byte[]> members(Range<?> range) {
        return convert(
                range,
                member -> member instanceof byte[] bytes
                        ? bytes
                        : member.toString().getBytes(UTF_8));
    }

    /** Bounds as the server writes them, such as {@code (1.5} and {@code +inf}. */
    static io.arknet.redis.args.Range<Number> scores(String min, String max) {
        return new io.arknet.redis.args.Range<>(score(min), !min.startsWith("("), score(max), !max.startsWith("("));
    }

    /** As on the server, an ID without a sequence number covers its whole millisecond, and "(" leaves an end out. */
    static io.arknet.redis.args.Range<StreamId> ids(Range<?> range) {
        String first = id(range.getLowerBound(), "-");
        String last = id(range.getUpperBound(), "+");
        return new io.arknet.redis.args.Range<>(
                first.equals("-") ? null : streamId(first, 0), !first.startsWith("("),
                last.equals("+") ? null : streamId(last, LAST_SEQUENCE), !last.startsWith("("));
    }

    /** For pending entries. A summary's range is open, yet callers pass it on to get the entries at its ends too. */
    static Range<String> closedIds(Range<?> range) {
        return Range.closed(
                value(range.getLowerBound()).map(Object::toString).orElse("-"),
                value(range.getUpperBound()).map(Object::toString).orElse("+"));
    }

    static io.arknet.redis.args.Limit limit(Limit limit) {
        return limit.isUnlimited()
                ? io.arknet.redis.args.Limit.of(0, -1)
                : io.arknet.redis.args.Limit.of(limit.getOffset(), limit.getCount());
    }

    private static <T> io.arknet.redis.args.Range<T> convert(Range<?> range, Function<Object, T> end) {
        Range.Bound<?> lower = range.getLowerBound();
        Range.Bound<?> upper = range.getUpperBound();
        return new io.arknet.redis.args.Range<>(
                value(lower).map(end).orElse(null),
                lower.isInclusive(),
                value(upper).map(end).orElse(null),
                upper.isInclusive());
    }

    private static String id(Range.Bound<?> bound, String unbounded) {
        return value(bound).map(id -> (bound.isInclusive() ? "" : "(") + id).orElse(unbounded);
    }

    /** As text, "-", "+" and nothing stand for no bound. */
    private static Optional<Object> value(Range.Bound<?> bound) {
        return bound.getValue()
                .map(Object.class::cast)
                .filter(value ->
                        !(value instanceof String text && (text.isBlank() || text.equals("-") || text.equals("+"))));
    }

    private static StreamId streamId(String bound, long missingSequence) {
        StreamId id = StreamId.parse(withoutParenthesis(bound));
        return bound.contains("-") ? id : new StreamId(id.millis(), missingSequence);
    }

    private static double score(String bound) {
        return Reply.Real.parse(
                withoutParenthesis(bound).toLowerCase(Locale.ROOT).replace("infinity", "inf"));
    }

    private static String withoutParenthesis(String bound) {
        return bound.startsWith("(") ? bound.substring(1) : bound;
    }
}
