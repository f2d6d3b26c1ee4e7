package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.next;
import static io.arknet.redis.internal.definitions.StreamDecoders.ID;

import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.StreamConsumerInfo;
import io.arknet.redis.result.StreamDetails;
import io.arknet.redis.result.StreamDetails.Consumer;
import io.arknet.redis.result.StreamDetails.Delivery;
import io.arknet.redis.result.StreamDetails.Group;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamGroupInfo;
import io.arknet.redis.result.StreamInfo;
import io.arknet.redis.result.StreamStats;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;

/** Reads the replies of XINFO. */
final class StreamInfoDecoders {
    static final Decoder<StreamGroupInfo> GROUP = in -> {
        Fields group = new Fields(in);
        return groupInfo(group, group.get("consumers", LONG), group.get("pending", LONG));
    };

    static final Decoder<StreamConsumerInfo> CONSUMER = in -> {
        Fields consumer = new Fields(in);
        return new StreamConsumerInfo(
                consumer.get("name", TEXT),
                consumer.get("pending", LONG),
                Duration.ofMillis(consumer.get("idle", LONG)),
                consumer.find("inactive", unlessNever(Duration::ofMillis)));
    };

    private static final Decoder<Instant> INSTANT = in -> Instant.ofEpochMilli(in.integer());

    private StreamInfoDecoders() {}

    static <K, V> Decoder<StreamInfo<K, V>> stream(Decoder<StreamEntry<K, V>> entry) {
        return in -> {
            Fields stream = new Fields(in);
            return new StreamInfo<>(
                    stats(stream),
                    stream.get("groups", LONG),
                    stream.find("first-entry", entry),
                    stream.find("last-entry", entry));
        };
    }

    static <K, V> Decoder<StreamDetails<K, V>> details(Decoder<StreamEntry<K, V>> entry) {
        return in -> {
            Fields stream = new Fields(in);
            return new StreamDetails<>(
                    stats(stream),
                    stream.get("entries", list(entry)),
                    stream.get("groups", list(StreamInfoDecoders::groupDetails)));
        };
    }

    private static StreamStats stats(Fields stream) {
        return new StreamStats(
                stream.get("length", LONG),
                stream.find("entries-added", LONG),
                stream.get("last-generated-id", ID),
                stream.find("max-deleted-entry-id", ID),
                stream.find("recorded-first-entry-id", ID),
                stream.get("radix-tree-keys", LONG),
                stream.get("radix-tree-nodes", LONG));
    }

    private static StreamGroupInfo groupInfo(Fields group, long consumers, long pending) {
        return new StreamGroupInfo(
                group.get("name", TEXT),
                consumers,
                pending,
                group.get("last-delivered-id", ID),
                group.find("entries-read", LONG),
                group.find("lag", LONG));
    }

    private static Group groupDetails(ReplyReader reply) {
        Fields group = new Fields(reply);
        List<Consumer> consumers = group.get("consumers", list(StreamInfoDecoders::consumerDetails));
        List<Delivery> pending = group.get("pending", list(in -> {
            expect(4, in);
            return new Delivery(next(ID, in), in.text(), next(INSTANT, in), in.integer());
        }));
        return new Group(groupInfo(group, consumers.size(), group.get("pel-count", LONG)), pending, consumers);
    }

    private static Consumer consumerDetails(ReplyReader reply) {
        Fields consumer = new Fields(reply);
        String name = consumer.get("name", TEXT);
        List<Delivery> pending = consumer.get("pending", list(in -> {
            expect(3, in);
            return new Delivery(next(ID, in), name, next(INSTANT, in), in.integer());
        }));
        return new Consumer(
                name,
                consumer.get("seen-time", INSTANT),
                consumer.find("active-time", unlessNever(Instant::ofEpochMilli)),
                consumer.get("pel-count", LONG),
                pending);
    }

    /** Milliseconds, where -1 stands for never. */
    private static <T> Decoder<T> unlessNever(Function<Long, T> fromMillis) {
        return in -> {
            long millis = in.integer();
            return millis < 0 ? null : fromMillis.apply(millis);
        };
    }
}
