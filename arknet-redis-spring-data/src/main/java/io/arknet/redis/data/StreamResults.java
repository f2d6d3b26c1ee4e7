package io.arknet.redis.data;

import io.arknet.redis.result.PendingEntry;
import io.arknet.redis.result.PendingSummary;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import java.util.List;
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

    static List<ByteRecord> records(List<StreamEntry<byte[], byte[]>> entries) {
        return CommandGroup.each(
                entries,
                entry -> StreamRecords.newRecord()
                        .in(entry.key())
                        .withId(entry.id().toString())
                        .ofBytes(entry.fields()));
    }

    static PendingMessages pending(String group, List<PendingEntry> entries) {
        return new PendingMessages(
                group,
                CommandGroup.each(
                        entries,
                        entry -> new PendingMessage(
                                RecordId.of(entry.id().toString()),
                                Consumer.from(group, entry.consumer()),
                                entry.idle(),
                                entry.deliveryCount())));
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
