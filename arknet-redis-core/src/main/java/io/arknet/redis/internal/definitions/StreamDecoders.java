package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.next;
import static io.arknet.redis.internal.command.Decoders.nullable;

import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.AutoClaimed;
import io.arknet.redis.result.PendingEntry;
import io.arknet.redis.result.PendingSummary;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Reads stream entries, and the replies about pending ones. */
final class StreamDecoders {
    static final Decoder<StreamId> ID = in -> StreamId.parse(in.text());

    static final Decoder<PendingEntry> PENDING_ENTRY = in -> {
        expect(4, in);
        return new PendingEntry(next(ID, in), in.text(), Duration.ofMillis(in.integer()), in.integer());
    };

    static final Decoder<PendingSummary> PENDING_SUMMARY = in -> {
        expect(4, in);
        long count = in.integer();
        StreamId lowest = nullable(ID).decode(in);
        StreamId highest = nullable(ID).decode(in);
        Map<String, Long> consumers = new LinkedHashMap<>();
        for (int left = in.count(); left > 0; left--) {
            expect(2, in);
            consumers.put(in.text(), in.integer());
        }
        return new PendingSummary(count, lowest, highest, consumers);
    };

    private StreamDecoders() {}

    /** The fields of a deleted pending entry are null, which reads as an empty map. */
    static <K, V> Decoder<StreamEntry<K, V>> entry(K key, Codecs<K, V> codecs) {
        Decoder<K> stream = codecs.given(key);
        Decoder<Map<K, V>> fields = map(codecs.key(), codecs.value());
        return in -> entry(next(stream, in), fields, in);
    }

    private static <K, V> StreamEntry<K, V> entry(K key, Decoder<Map<K, V>> fields, ReplyReader in) {
        expect(2, in);
        return new StreamEntry<>(key, next(ID, in), next(fields, in));
    }

    /** A blocking read of no streams is left to fail: returning at once would make its caller's loop spin. */
    static <K, V> Decoder<List<StreamEntry<K, V>>> entriesOfStreams(
            Codecs<K, V> codecs, XReadOptions options, Collection<?> offsets) {
        return options.block() == null ? listFor(offsets, entriesOfStreams(codecs)) : entriesOfStreams(codecs);
    }

    /** Streams and their entries, as a map or an array of pairs, or null for none. */
    private static <K, V> Decoder<List<StreamEntry<K, V>>> entriesOfStreams(Codecs<K, V> codecs) {
        Decoder<Map<K, V>> fields = map(codecs.key(), codecs.value());
        return in -> {
            boolean isMap = in.isMap();
            List<StreamEntry<K, V>> entries = new ArrayList<>();
            for (int streams = in.count() / (isMap ? 2 : 1); streams > 0; streams--) {
                if (!isMap) {
                    expect(2, in);
                }
                K key = next(codecs.key(), in);
                for (int left = in.count(); left > 0; left--) {
                    entries.add(entry(key, fields, in));
                }
            }
            return entries;
        };
    }

    static <T> Decoder<AutoClaimed<T>> autoClaimed(Decoder<T> claimed) {
        return in -> {
            expect(3, in);
            return new AutoClaimed<>(next(ID, in), next(list(claimed), in), next(list(ID), in));
        };
    }
}
