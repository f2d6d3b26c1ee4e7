package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import org.springframework.data.geo.Distance;
import org.springframework.data.geo.GeoResult;
import org.springframework.data.geo.GeoResults;
import org.springframework.data.redis.connection.ValueEncoding;
import org.springframework.data.redis.connection.stream.MapRecord;
import org.springframework.data.redis.connection.stream.PendingMessage;
import org.springframework.data.redis.connection.stream.PendingMessages;
import org.springframework.data.redis.connection.stream.PendingMessagesSummary;
import org.springframework.data.redis.connection.stream.StreamInfo;
import org.springframework.data.redis.connection.zset.Tuple;
import org.springframework.data.redis.core.Cursor;
import org.springframework.data.redis.domain.geo.GeoLocation;
import org.springframework.data.redis.util.ByteUtils;

/** Any argument or result as text that shows its type and contents, since most of Spring's hold arrays. */
final class Shown {
    private Shown() {}

    static String of(Object value) {
        if (value instanceof byte[] bytes) {
            return "'" + new String(bytes, ISO_8859_1) + "'";
        } else if (value instanceof ByteBuffer buffer) {
            return "buffer" + of(ByteUtils.getBytes(buffer));
        } else if (value instanceof String text) {
            return '"' + text + '"';
        } else if (value instanceof Object[] array) {
            return of(Arrays.asList(array));
        } else if (value instanceof List<?> list) {
            return list.stream().map(Shown::of).toList().toString();
        } else if (value instanceof Set<?> set) {
            return "set" + of(new ArrayList<>(set));
        } else if (value instanceof Properties properties) {
            return "properties" + new TreeMap<>(properties);
        } else if (value instanceof Map<?, ?> map) {
            return "map" + of(new ArrayList<>(map.entrySet()));
        } else if (value instanceof Map.Entry<?, ?> entry) {
            return of(entry.getKey()) + "=" + of(entry.getValue());
        } else if (value instanceof Cursor<?> cursor) {
            return "cursor" + cursor.stream().map(Shown::of).sorted().toList();
        } else if (value instanceof Throwable thrown) {
            return thrown.getClass().getSimpleName();
        }
        return ofSpringType(value);
    }

    private static String ofSpringType(Object value) {
        if (value instanceof Tuple tuple) {
            return of(tuple.getValue()) + "@" + tuple.getScore();
        } else if (value instanceof GeoResults<?> results) {
            return "places" + parts(results.getContent(), results.getAverageDistance());
        } else if (value instanceof GeoResult<?> result) {
            return parts(result.getContent(), result.getDistance());
        } else if (value instanceof GeoLocation<?> location) {
            return parts(location.getName(), location.getPoint());
        } else if (value instanceof Distance distance) {
            return distance.getValue() + " " + distance.getMetric();
        } else if (value instanceof MapRecord<?, ?, ?> entry) {
            return "record" + parts(entry.getStream(), entry.getId(), entry.getValue());
        } else if (value instanceof PendingMessages pending) {
            return parts(pending.getGroupName(), pending.getRange(), pending.toList());
        } else if (value instanceof PendingMessage pending) {
            long hours = pending.getElapsedTimeSinceLastDelivery().toHours();
            return parts(pending.getId(), pending.getConsumer(), hours, pending.getTotalDeliveryCount());
        } else if (value instanceof PendingMessagesSummary summary) {
            return parts(
                    summary.getGroupName(),
                    summary.getTotalPendingMessages(),
                    summary.getIdRange(),
                    new TreeMap<>(summary.getPendingMessagesPerConsumer()));
        } else if (value instanceof StreamInfo.XInfoObject info) {
            // Spring names an entry's fields by their arrays' addresses.
            return of(info.getRaw())
                    .replaceAll("(\"(idle|inactive)\"=|\\[B@)-?\\w+", "$1#")
                    .replaceAll("\\[B@#|java.nio.\\w+\\[.*?]", "name");
        } else if (value instanceof ValueEncoding encoding) {
            return encoding instanceof Enum<?> ? encoding.toString() : encoding.raw();
        } else if (value instanceof Iterable<?> elements) {
            List<Object> list = new ArrayList<>();
            elements.forEach(list::add);
            return value.getClass().getSimpleName() + of(list);
        }
        return String.valueOf(value);
    }

    private static String parts(Object... parts) {
        return of(parts);
    }
}
