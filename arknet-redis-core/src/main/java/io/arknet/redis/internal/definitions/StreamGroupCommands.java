package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.countFor;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Times.millis;
import static io.arknet.redis.internal.definitions.StreamArguments.END_OF_STREAM;
import static io.arknet.redis.internal.definitions.StreamArguments.UNDELIVERED;
import static io.arknet.redis.internal.definitions.StreamDecoders.ID;
import static io.arknet.redis.internal.definitions.StreamDecoders.PENDING_ENTRY;
import static io.arknet.redis.internal.definitions.StreamDecoders.PENDING_SUMMARY;
import static io.arknet.redis.internal.definitions.StreamDecoders.autoClaimed;
import static io.arknet.redis.internal.definitions.StreamDecoders.entriesOfStreams;
import static io.arknet.redis.internal.definitions.StreamDecoders.entry;

import io.arknet.redis.Command;
import io.arknet.redis.args.DeletionPolicy;
import io.arknet.redis.args.Range;
import io.arknet.redis.args.StreamOffset;
import io.arknet.redis.args.XClaimOptions;
import io.arknet.redis.args.XReadOptions;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.result.AutoClaimed;
import io.arknet.redis.result.DeliveredEntry;
import io.arknet.redis.result.EntryDeletion;
import io.arknet.redis.result.PendingEntry;
import io.arknet.redis.result.PendingSummary;
import io.arknet.redis.result.StreamConsumerInfo;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamGroupInfo;
import io.arknet.redis.result.StreamId;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;

/** The consumer groups of streams. */
public final class StreamGroupCommands<K, V> extends Definitions<K, V> {
    public StreamGroupCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * Creates a group that delivers the entries after an offset. Fails if the stream is missing, and with {@code
     * BUSYGROUP} if the group exists.
     */
    public Command<Void> xgroupCreate(StreamOffset<K> offset, String group) {
        return xgroupCreate(offset, group, false);
    }

    /** Creates a group and, if asked, its missing stream. Fails with {@code BUSYGROUP} if the group exists. */
    public Command<Void> xgroupCreate(StreamOffset<K> offset, String group, boolean createStream) {
        return create(offset, group, createStream).returns(OK);
    }

    /** Creates a group, and says how many entries the stream has had up to the offset, so that its lag is known. */
    public Command<Void> xgroupCreate(StreamOffset<K> offset, String group, boolean createStream, long entriesRead) {
        return create(offset, group, createStream)
                .option("ENTRIESREAD", entriesRead)
                .returns(OK);
    }

    /** Makes a group deliver the entries after an offset next, even those that it has delivered before. */
    public Command<Void> xgroupSetid(StreamOffset<K> offset, String group) {
        return place(write("XGROUP", "SETID"), offset, group).returns(OK);
    }

    /** Moves a group, and says how many entries the stream has had up to the offset, so that its lag is known. */
    public Command<Void> xgroupSetid(StreamOffset<K> offset, String group, long entriesRead) {
        return place(write("XGROUP", "SETID"), offset, group)
                .option("ENTRIESREAD", entriesRead)
                .returns(OK);
    }

    /** Deletes a group, forgetting what is pending in it, and tells whether it existed. Fails for a missing key. */
    public Command<Boolean> xgroupDestroy(K key, String group) {
        return write("XGROUP", "DESTROY").key(key).arg(group).returns(BOOLEAN);
    }

    /** Adds a consumer to a group, and tells whether it is new. Reading as a consumer adds it too. */
    public Command<Boolean> xgroupCreateconsumer(K key, String group, String consumer) {
        return write("XGROUP", "CREATECONSUMER")
                .key(key)
                .arg(group)
                .arg(consumer)
                .returns(BOOLEAN);
    }

    /** Removes a consumer and returns how many pending entries it held. Nobody can claim those afterwards. */
    public Command<Long> xgroupDelconsumer(K key, String group, String consumer) {
        return write("XGROUP", "DELCONSUMER").key(key).arg(group).arg(consumer).returns(LONG);
    }

    /**
     * Reads as a consumer of a group, without waiting. {@code StreamOffset.newEntries} takes undelivered entries, which
     * are then pending until {@code xack}. Any other offset rereads the consumer's own pending entries, some of which
     * may have been {@linkplain StreamEntry#isDeleted deleted}. Fails with {@code NOGROUP} for a missing key or group.
     */
    @SafeVarargs
    public final Command<List<StreamEntry<K, V>>> xreadgroup(
            String group, String consumer, StreamOffset<K>... offsets) {
        return xreadgroup(group, consumer, XReadOptions.all(), offsets);
    }

    /** Reads as a consumer of a group. Only a read of new entries waits, and gives none after the block time. */
    @SafeVarargs
    public final Command<List<StreamEntry<K, V>>> xreadgroup(
            String group, String consumer, XReadOptions options, StreamOffset<K>... offsets) {
        return xreadgroup(group, consumer, options, Arrays.asList(offsets));
    }

    /** Reads from one or more streams as a consumer of a group, which each of them must have. */
    public Command<List<StreamEntry<K, V>>> xreadgroup(
            String group, String consumer, XReadOptions options, Collection<StreamOffset<K>> offsets) {
        return StreamArguments.streams(
                        write("XREADGROUP").args("GROUP", group, consumer), options, offsets, UNDELIVERED)
                .returns(entriesOfStreams(codecs, options, offsets));
    }

    /**
     * Reads as a consumer of a group: first the pending entries that were last delivered at least {@code minIdle} ago,
     * which become this consumer's, and then undelivered ones. Needs Redis 8.4.
     */
    public Command<List<DeliveredEntry<K, V>>> xreadgroupClaim(
            String group, String consumer, Duration minIdle, XReadOptions options, Collection<? extends K> keys) {
        List<StreamOffset<K>> offsets =
                keys.stream().map(StreamOffset::<K>newEntries).toList();
        Arguments<K, V> start =
                write("XREADGROUP").args("GROUP", group, consumer).option("CLAIM", millis(minIdle));
        return StreamArguments.streams(start, options, offsets, UNDELIVERED)
                .returns(StreamDecoders.deliveriesOfStreams(codecs, options, offsets));
    }

    /** Acknowledges entries and deletes them as the policy allows. Returns what became of each. Needs Redis 8.2. */
    public Command<List<EntryDeletion>> xackdel(K key, String group, DeletionPolicy policy, StreamId... ids) {
        return xackdel(key, group, policy, Arrays.asList(ids));
    }

    /** Acknowledges entries and deletes them as the policy allows. Returns what became of each. Needs Redis 8.2. */
    public Command<List<EntryDeletion>> xackdel(K key, String group, DeletionPolicy policy, Collection<StreamId> ids) {
        return StreamArguments.deleting(write("XACKDEL").key(key).arg(group), policy, ids);
    }

    /** Marks entries as processed by a group, and returns how many were pending. They stay in the stream. */
    public Command<Long> xack(K key, String group, StreamId... ids) {
        return xack(key, group, Arrays.asList(ids));
    }

    /** Marks one or more entries as processed by a group, and returns how many were pending. */
    public Command<Long> xack(K key, String group, Collection<StreamId> ids) {
        return StreamArguments.ids(write("XACK").key(key).arg(group), ids).returns(countFor(ids));
    }

    /** Sums up a group's pending entries. Fails with {@code NOGROUP} for a missing key or group. */
    public Command<PendingSummary> xpending(K key, String group) {
        return read("XPENDING").key(key).arg(group).returns(PENDING_SUMMARY);
    }

    /** Returns up to {@code count} of a group's pending entries in a range of IDs, lowest first. */
    public Command<List<PendingEntry>> xpending(K key, String group, Range<StreamId> range, long count) {
        return xpending(key, group, Duration.ZERO, range, count);
    }

    /** Returns up to {@code count} pending entries in a range that were last delivered at least {@code minIdle} ago. */
    public Command<List<PendingEntry>> xpending(
            K key, String group, Duration minIdle, Range<StreamId> range, long count) {
        return pending(key, group, minIdle, range, count).returns(list(PENDING_ENTRY));
    }

    /** Returns up to {@code count} of one consumer's pending entries in a range of IDs, lowest first. */
    public Command<List<PendingEntry>> xpending(
            K key, String group, String consumer, Range<StreamId> range, long count) {
        return xpending(key, group, consumer, Duration.ZERO, range, count);
    }

    /** Returns up to {@code count} of one consumer's pending entries that have been idle for {@code minIdle}. */
    public Command<List<PendingEntry>> xpending(
            K key, String group, String consumer, Duration minIdle, Range<StreamId> range, long count) {
        return pending(key, group, minIdle, range, count).arg(consumer).returns(list(PENDING_ENTRY));
    }

    /**
     * Hands a consumer those of the pending entries that were last delivered at least {@code minIdle} ago, and returns
     * them. Entries that have left the stream are not returned and, from Redis 7, stop being pending.
     */
    public Command<List<StreamEntry<K, V>>> xclaim(
            K key, String group, String consumer, Duration minIdle, StreamId... ids) {
        return xclaim(key, group, consumer, minIdle, Arrays.asList(ids));
    }

    /**
     * Hands a consumer those of the pending entries that were last delivered at least {@code minIdle} ago, and returns
     * them. Entries that have left the stream are not returned and, from Redis 7, stop being pending.
     */
    public Command<List<StreamEntry<K, V>>> xclaim(
            K key, String group, String consumer, Duration minIdle, Collection<StreamId> ids) {
        return xclaim(key, group, consumer, minIdle, XClaimOptions.defaults(), ids);
    }

    /** Claims idle pending entries for a consumer, records what the options say, and returns the entries. */
    public Command<List<StreamEntry<K, V>>> xclaim(
            K key, String group, String consumer, Duration minIdle, XClaimOptions options, Collection<StreamId> ids) {
        return claim(key, group, consumer, minIdle, options, ids)
                .returns(claimed(options, ids, StreamDecoders.existing(entry(key, codecs))));
    }

    /** Like {@code xclaim}, but returns only the IDs and does not count as a delivery. */
    public Command<List<StreamId>> xclaimJustId(
            K key, String group, String consumer, Duration minIdle, StreamId... ids) {
        return xclaimJustId(key, group, consumer, minIdle, Arrays.asList(ids));
    }

    /** Like {@code xclaim}, but returns only the IDs and does not count as a delivery. */
    public Command<List<StreamId>> xclaimJustId(
            K key, String group, String consumer, Duration minIdle, Collection<StreamId> ids) {
        return xclaimJustId(key, group, consumer, minIdle, XClaimOptions.defaults(), ids);
    }

    /** Like {@code xclaim} with options, but returns only the IDs and does not count as a delivery. */
    public Command<List<StreamId>> xclaimJustId(
            K key, String group, String consumer, Duration minIdle, XClaimOptions options, Collection<StreamId> ids) {
        return claim(key, group, consumer, minIdle, options, ids)
                .arg("JUSTID")
                .returns(claimed(options, ids, list(ID)));
    }

    /**
     * Finds up to {@code count} pending entries that were last delivered at least {@code minIdle} ago, and hands them
     * to a consumer. Start at {@link StreamId#ZERO}, and go on from each result's {@code next()} until it {@code
     * isLast()}.
     */
    public Command<AutoClaimed<StreamEntry<K, V>>> xautoclaim(
            K key, String group, String consumer, Duration minIdle, StreamId start, long count) {
        return autoClaim(key, group, consumer, minIdle, start, count).returns(autoClaimed(entry(key, codecs)));
    }

    /** Like {@code xautoclaim}, but returns only the IDs and does not count as a delivery. */
    public Command<AutoClaimed<StreamId>> xautoclaimJustId(
            K key, String group, String consumer, Duration minIdle, StreamId start, long count) {
        return autoClaim(key, group, consumer, minIdle, start, count)
                .arg("JUSTID")
                .returns(autoClaimed(ID));
    }

    /** Returns a stream's groups. Fails for a missing key. */
    public Command<List<StreamGroupInfo>> xinfoGroups(K key) {
        return read("XINFO", "GROUPS").key(key).returns(list(StreamInfoDecoders.GROUP));
    }

    /** Returns a group's consumers. Fails for a missing key or group. */
    public Command<List<StreamConsumerInfo>> xinfoConsumers(K key, String group) {
        return read("XINFO", "CONSUMERS").key(key).arg(group).returns(list(StreamInfoDecoders.CONSUMER));
    }

    private Arguments<K, V> create(StreamOffset<K> offset, String group, boolean createStream) {
        return place(write("XGROUP", "CREATE"), offset, group).flag("MKSTREAM", createStream);
    }

    private Arguments<K, V> place(Arguments<K, V> start, StreamOffset<K> offset, String group) {
        return start.key(offset.key()).arg(group).arg(StreamArguments.position(offset, END_OF_STREAM));
    }

    private Arguments<K, V> pending(K key, String group, Duration minIdle, Range<StreamId> range, long count) {
        Long idle = minIdle.isZero() ? null : millis(minIdle); // Redis 6.0 has no IDLE.
        return Ranges.ids(read("XPENDING").key(key).arg(group).option("IDLE", idle), range, false)
                .arg(count);
    }

    private Arguments<K, V> claim(
            K key, String group, String consumer, Duration minIdle, XClaimOptions options, Collection<StreamId> ids) {
        Duration idle = options.idle();
        Instant deliveredAt = options.deliveredAt();
        Arguments<K, V> arguments =
                write("XCLAIM").key(key).args(group, consumer).arg(millis(minIdle));
        StreamArguments.ids(arguments, ids)
                .option("IDLE", idle == null ? null : millis(idle))
                .option("TIME", deliveredAt == null ? null : deliveredAt.toEpochMilli())
                .option("RETRYCOUNT", options.deliveryCount())
                .flag("FORCE", options.force());
        return StreamArguments.idOption(arguments, "LASTID", options.lastDeliveredId());
    }

    private Arguments<K, V> autoClaim(
            K key, String group, String consumer, Duration minIdle, StreamId start, long count) {
        return write("XAUTOCLAIM")
                .key(key)
                .args(group, consumer)
                .arg(millis(minIdle))
                .arg(start.toString())
                .option("COUNT", count);
    }

    /** Even with no IDs, {@code LASTID} moves the group on. */
    private static <T> Decoder<List<T>> claimed(
            XClaimOptions options, Collection<StreamId> ids, Decoder<List<T>> list) {
        return options.lastDeliveredId() == null ? listFor(ids, list) : list;
    }
}
