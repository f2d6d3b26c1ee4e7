package io.arknet.redis.data;

import io.arknet.redis.Reply;
import io.arknet.redis.result.PendingSummary;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.stream.ByteRecord;
import org.springframework.data.redis.connection.stream.Consumer;
import org.springframework.data.redis.connection.stream.PendingMessage;
import org.springframework.data.redis.connection.stream.PendingMessages;
import org.springframework.data.redis.connection.stream.PendingMessagesSummary;
import org.springframework.data.redis.connection.stream.RecordId;
import org.springframework.data.redis.connection.stream.StreamRecords;

/** Stream entries and pending lists as Spring's types. */
final class StreamResults {
    private StreamResults() {}

    static ByteRecord record(byte[] key, String id, Map<byte[], byte[]> fields) {
        return StreamRecords.newRecord().in(key).withId(id).ofBytes(fields);
    }

    /** A pending entry that has been deleted has no fields. Before Redis 7, {@code XCLAIM} gives a null for it. */
    static List<ByteRecord> records(byte[] key, Reply entries) {
        return CommandGroup.each(
                Replies.elements(entries).stream()
                        .filter(entry -> !entry.isNull())
                        .toList(),
                entry -> record(
                        key,
                        entry.asList().get(0).asString(),
                        Replies.fields(entry.asList().get(1))));
    }

    /** RESP3 sends a map from key to entries, and RESP2 a list of pairs. */
    static List<ByteRecord> recordsOfStreams(Reply streams) {
        List<List<Reply>> pairs = streams instanceof Reply.Map
                ? Replies.pairs(streams, List::of)
                : CommandGroup.each(Replies.elements(streams), Reply::asList);
        List<ByteRecord> records = new ArrayList<>();
        pairs.forEach(pair -> records.addAll(records(pair.get(0).asBytes(), pair.get(1))));
        return records;
    }

    static PendingMessages pending(String group, Reply entries) {
        return new PendingMessages(group, CommandGroup.each(entries.asList(), entry -> {
            List<Reply> parts = entry.asList();
            return new PendingMessage(
                    RecordId.of(parts.get(0).asString()),
                    Consumer.from(group, parts.get(1).asString()),
                    Duration.ofMillis(parts.get(2).asLong()),
                    parts.get(3).asLong());
        }));
    }

    static PendingMessagesSummary summary(String group, PendingSummary summary) {
        StreamId lowest = summary.lowest();
        StreamId highest = summary.highest();
        Range<String> ids = lowest == null || highest == null
                ? Range.unbounded()
                : Range.open(lowest.toString(), highest.toString());
        return new PendingMessagesSummary(group, summary.count(), ids, summary.consumers());
    }
}
