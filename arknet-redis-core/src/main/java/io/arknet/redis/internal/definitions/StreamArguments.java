package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Times.millis;

import io.arknet.redis.Command;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.StreamTrim;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Writes what several stream commands take. */
final class StreamArguments {
    static final String END_OF_STREAM = "$";
    static final String UNDELIVERED = ">";

    private StreamArguments() {}

    static <K, V> Arguments<K, V> ids(Arguments<K, V> to, Collection<StreamId> ids) {
        ids.forEach(id -> to.arg(id.toString()));
        return to;
    }

    static Command<List<EntryDeletion>> deleting(Arguments<?, ?> to, DeletionPolicy policy, Collection<StreamId> ids) {
        return ids(to.arg(policy).option("IDS", ids.size()), ids).returns(listFor(ids, list(StreamDecoders.DELETION)));
    }

    static <K, V> Arguments<K, V> idOption(Arguments<K, V> to, String keyword, @Nullable StreamId id) {
        return id == null ? to : to.arg(keyword).arg(id.toString());
    }

    static String position(StreamOffset<?> offset, String newEntries) {
        StreamId id = offset.id();
        return id != null ? id.toString() : offset.isLastEntry() ? "+" : newEntries;
    }

    static <K, V> Arguments<K, V> streams(
            Arguments<K, V> to, XReadOptions options, Collection<StreamOffset<K>> offsets, String newEntries) {
        Duration block = options.block();
        to.option("COUNT", options.count())
                .option("BLOCK", block == null ? null : millis(block))
                .flag("NOACK", options.noAck())
                .arg("STREAMS");
        offsets.forEach(offset -> to.key(offset.key()));
        offsets.forEach(offset -> to.arg(position(offset, newEntries)));
        return to;
    }

    static <K, V> Arguments<K, V> trim(Arguments<K, V> to, @Nullable StreamTrim trim) {
        if (trim == null) {
            return to;
        }
        StreamId minId = trim.minId();
        to.arg(minId == null ? "MAXLEN" : "MINID")
                .flag("~", trim.approximate())
                .arg(String.valueOf(minId == null ? trim.maxLength() : minId))
                .option("LIMIT", trim.limit());
        DeletionPolicy policy = trim.policy();
        return policy == null ? to : to.arg(policy);
    }
}
