package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.definitions.StreamArguments.END_OF_STREAM;
import static io.arknet.redis.internal.definitions.StreamDecoders.ID;
import static io.arknet.redis.internal.definitions.StreamDecoders.entriesOfStreams;
import static io.arknet.redis.internal.definitions.StreamDecoders.entry;

import io.arknet.redis.Command;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.StreamTrim;
import io.arknet.redis.args.XAddOptions;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.StreamDetails;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.result.StreamInfo;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Streams, apart from their consumer groups. */
public final class StreamCommands<K, V> extends Definitions<K, V> {
    public StreamCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Appends an entry with one field to a stream, and returns its ID. */
    public Command<StreamId> xadd(K key, K field, V value) {
        return add(key, XAddOptions.generatedId()).field(field).value(value).returns(ID);
    }

    /** Appends an entry with one or more fields to a stream, and returns its ID. */
    public Command<StreamId> xadd(K key, Map<? extends K, ? extends V> fields) {
        return add(key, XAddOptions.generatedId(), fields).returns(ID);
    }

    /** Appends an entry and returns its ID, or null if the stream is missing and the options forbid creating it. */
    public Command<@Nullable StreamId> xadd(K key, XAddOptions options, Map<? extends K, ? extends V> fields) {
        return add(key, options, fields).returns(nullable(ID));
    }

    /**
     * Appends an entry whose values are not all of the view's value type, and returns its ID. A number is sent as
     * digits, a {@code String} as UTF-8 and a {@code byte[]} as it is. Only the others go through the view's codec. Read
     * such an entry through a view of text or bytes.
     */
    public Command<StreamId> xaddMixed(K key, Map<? extends K, ?> fields) {
        return addMixed(key, XAddOptions.generatedId(), fields).returns(ID);
    }

    /**
     * Appends an entry whose values are not all of the view's value type, as {@link #xaddMixed(Object, Map)} does. Returns
     * its ID, or null if the stream is missing and the options forbid creating it.
     */
    public Command<@Nullable StreamId> xaddMixed(K key, XAddOptions options, Map<? extends K, ?> fields) {
        return addMixed(key, options, fields).returns(nullable(ID));
    }

    /** Returns how many entries a stream has, or 0 for a missing key. */
    public Command<Long> xlen(K key) {
        return read("XLEN").key(key).returns(LONG);
    }

    /** Deletes entries and returns how many existed. Pending ones stay pending, and an emptied stream remains. */
    public Command<Long> xdel(K key, StreamId... ids) {
        return xdel(key, Arrays.asList(ids));
    }

    /** Deletes one or more entries and returns how many existed. */
    public Command<Long> xdel(K key, Collection<StreamId> ids) {
        return StreamArguments.ids(write("XDEL").key(key), ids).returns(countFor(ids));
    }

    /** Deletes entries as the policy allows, and returns what became of each. Needs Redis 8.2. */
    public Command<List<EntryDeletion>> xdelex(K key, DeletionPolicy policy, StreamId... ids) {
        return xdelex(key, policy, Arrays.asList(ids));
    }

    /** Deletes entries as the policy allows, and returns what became of each. Needs Redis 8.2. */
    public Command<List<EntryDeletion>> xdelex(K key, DeletionPolicy policy, Collection<StreamId> ids) {
        return StreamArguments.deleting(write("XDELEX").key(key), policy, ids);
    }

    /**
     * Sets how long a stream remembers an {@linkplain XAddOptions#idempotent idempotent} entry, and how many it remembers
     * for each producer. A null leaves one as it is. A change makes it forget them all. Needs Redis 8.6.
     */
    public Command<Void> xcfgset(K key, @Nullable Long seconds, @Nullable Long entriesPerProducer) {
        return write("XCFGSET")
                .key(key)
                .option("IDMP-DURATION", seconds)
                .option("IDMP-MAXSIZE", entriesPerProducer)
                .returns(OK);
    }

    /** Removes a stream's oldest entries, whether or not its groups have read them, and returns how many. */
    public Command<Long> xtrim(K key, StreamTrim trim) {
        return StreamArguments.trim(write("XTRIM").key(key), trim).returns(LONG);
    }

    /** Returns the entries in a range of IDs, oldest first. A missing key gives none. */
    public Command<List<StreamEntry<K, V>>> xrange(K key, Range<StreamId> range) {
        return oldestFirst(key, range).returns(list(entry(key, codecs)));
    }

    /** Returns the oldest {@code count} entries in a range. The next page is {@code Range.greaterThan} the last ID. */
    public Command<List<StreamEntry<K, V>>> xrange(K key, Range<StreamId> range, long count) {
        return oldestFirst(key, range).option("COUNT", count).returns(list(entry(key, codecs)));
    }

    /** Returns the entries in a range of IDs, newest first. The range still runs from low to high. */
    public Command<List<StreamEntry<K, V>>> xrevrange(K key, Range<StreamId> range) {
        return newestFirst(key, range).returns(list(entry(key, codecs)));
    }

    /** Returns the newest {@code count} entries in a range of IDs, newest first. */
    public Command<List<StreamEntry<K, V>>> xrevrange(K key, Range<StreamId> range, long count) {
        return newestFirst(key, range).option("COUNT", count).returns(list(entry(key, codecs)));
    }

    /** Returns all entries after the offsets, stream by stream, without waiting. A missing key gives none. */
    @SafeVarargs
    public final Command<List<StreamEntry<K, V>>> xread(StreamOffset<K>... offsets) {
        return xread(XReadOptions.all(), offsets);
    }

    /** Returns entries after the offsets, stream by stream, or none once the options' block time has passed. */
    @SafeVarargs
    public final Command<List<StreamEntry<K, V>>> xread(XReadOptions options, StreamOffset<K>... offsets) {
        return xread(options, Arrays.asList(offsets));
    }

    /** Returns entries after one or more offsets, stream by stream, or none once the block time has passed. */
    public Command<List<StreamEntry<K, V>>> xread(XReadOptions options, Collection<StreamOffset<K>> offsets) {
        if (options.noAck()) {
            throw new IllegalArgumentException("XREAD has no acknowledgements; withNoAck is for xreadgroup");
        }
        return StreamArguments.streams(read("XREAD"), options, offsets, END_OF_STREAM)
                .returns(entriesOfStreams(codecs, options, offsets));
    }

    /** Sets the ID that a stream's next entry must exceed. Fails for a missing key, or an ID below the last entry's. */
    public Command<Void> xsetid(K key, StreamId lastId) {
        return xsetid(key, lastId, null, null);
    }

    /** Like {@code xsetid}, and sets the counters from which groups' lag is computed. A null leaves one as it is. */
    public Command<Void> xsetid(K key, StreamId lastId, @Nullable Long entriesAdded, @Nullable StreamId maxDeletedId) {
        Arguments<K, V> arguments =
                write("XSETID").key(key).arg(lastId.toString()).option("ENTRIESADDED", entriesAdded);
        return StreamArguments.idOption(arguments, "MAXDELETEDID", maxDeletedId).returns(OK);
    }

    /** Returns a stream's counters and its first and last entries. Fails for a missing key. */
    public Command<StreamInfo<K, V>> xinfoStream(K key) {
        return read("XINFO", "STREAM").key(key).returns(StreamInfoDecoders.stream(entry(key, codecs)));
    }

    /**
     * Returns a stream's groups and consumers, with the oldest {@code count} of its entries and of each list of pending
     * ones. A count of 0 gives all. Fails for a missing key.
     */
    public Command<StreamDetails<K, V>> xinfoStreamFull(K key, long count) {
        return read("XINFO", "STREAM")
                .key(key)
                .arg("FULL")
                .option("COUNT", count)
                .returns(StreamInfoDecoders.details(entry(key, codecs)));
    }

    private Arguments<K, V> add(K key, XAddOptions options, Map<? extends K, ? extends V> fields) {
        Arguments<K, V> arguments = add(key, options);
        fields.forEach((field, value) -> arguments.field(field).value(value));
        return arguments;
    }

    private Arguments<K, V> addMixed(K key, XAddOptions options, Map<? extends K, ?> fields) {
        Arguments<K, V> arguments = add(key, options);
        fields.forEach((field, value) -> arguments.field(field).mixed(value));
        return arguments;
    }

    private Arguments<K, V> add(K key, XAddOptions options) {
        Arguments<K, V> start = write("XADD").key(key).flag("NOMKSTREAM", !options.createStream());
        String producer = options.producer();
        String messageId = options.messageId();
        if (producer != null && messageId != null) {
            start.args("IDMP", producer, messageId);
        } else {
            start.option("IDMPAUTO", producer);
        }
        String id = options.millis() == null ? "*" : idPart(options.millis()) + "-" + idPart(options.sequence());
        return StreamArguments.trim(start, options.trim()).arg(id);
    }

    private static String idPart(@Nullable Long part) {
        return part == null ? "*" : Long.toUnsignedString(part);
    }

    private Arguments<K, V> oldestFirst(K key, Range<StreamId> range) {
        return Ranges.ids(read("XRANGE").key(key), range, false);
    }

    private Arguments<K, V> newestFirst(K key, Range<StreamId> range) {
        return Ranges.ids(read("XREVRANGE").key(key), range, true);
    }
}
