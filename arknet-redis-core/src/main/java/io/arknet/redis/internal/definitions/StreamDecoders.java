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
import io.arknet.redis.result.DeliveredEntry;
import io.arknet.redis.result.EntryDeletion;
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
import java.util.function.BiFunction;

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

    static final Decoder<EntryDeletion> DELETION = in -> {
        long code = in.integer();
        return switch (Math.toIntExact(code)) {
            case -1 -> EntryDeletion.MISSING;
            case 1 -> EntryDeletion.DELETED;
            case 2 -> EntryDeletion.STILL_REFERENCED;
            default -> throw new IllegalStateException("expected the outcome for an entry but found " + code);
        };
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

    static <K, V> Decoder<List<StreamEntry<K, V>>> entriesOfStreams(
            Codecs<K, V> codecs, XReadOptions options, Collection<?> offsets) {
        Decoder<Map<K, V>> fields = map(codecs.key(), codecs.value());
        return ofStreams(codecs.key(), options, offsets, (key, in) -> entry(key, fields, in));
    }

    static <K, V> Decoder<List<DeliveredEntry<K, V>>> deliveriesOfStreams(
            Codecs<K, V> codecs, XReadOptions options, Collection<?> offsets) {
        Decoder<Map<K, V>> fields = map(codecs.key(), codecs.value());
        return ofStreams(codecs.key(), options, offsets, (key, in) -> {
            expect(4, in);
            StreamEntry<K, V> entry = new StreamEntry<>(key, next(ID, in), next(fields, in));
            return new DeliveredEntry<>(entry, Duration.ofMillis(in.integer()), in.integer());
        });
    }

    /** Streams and their entries, as a map or an array of pairs, or null for none. */
    private static <K, T> Decoder<List<T>> ofStreams(
            Decoder<K> stream, XReadOptions options, Collection<?> offsets, BiFunction<K, ReplyReader, T> entry) {
        Decoder<List<T>> all = in -> {
            boolean isMap = in.isMap();
            List<T> entries = new ArrayList<>();
            for (int streams = in.count() / (isMap ? 2 : 1); streams > 0; streams--) {
                if (!isMap) {
                    expect(2, in);
                }
                K key = next(stream, in);
                for (int left = in.count(); left > 0; left--) {
                    entries.add(entry.apply(key, in));
                }
            }
            return entries;
        };
        // A blocking read of no streams is left to fail: returning at once would make its caller's loop spin.
        return options.block() == null ? listFor(offsets, all) : all;
    }

    /** Claimed entries. Before Redis 7, a null stands for each that has left the stream. */
    static <T> Decoder<List<T>> existing(Decoder<T> claimed) {
        return in -> {
            List<T> entries = new ArrayList<>();
            for (int left = in.count(); left > 0; left--) {
                if (!in.skipNull()) {
                    entries.add(next(claimed, in));
                }
            }
            return entries;
        };
    }

    static <T> Decoder<AutoClaimed<T>> autoClaimed(Decoder<T> claimed) {
        return in -> {
            boolean listsDeleted = in.count() > 2; // From Redis 7.
            return new AutoClaimed<>(
                    next(ID, in), next(existing(claimed), in), listsDeleted ? next(list(ID), in) : new ArrayList<>());
        };
    }
}
