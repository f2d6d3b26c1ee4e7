package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Publishing, and questions about subscriptions. Subscribing is not a request with a reply, and lives elsewhere. */
public final class PubSubCommands<K, V> extends Definitions<K, V> {
    public PubSubCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Publishes a message and returns how many of this server's subscriptions got it. */
    public Command<Long> publish(K channel, V message) {
        return write("PUBLISH").field(channel).value(message).returns(LONG);
    }

    /** Publishes to a shard channel and returns how many subscribers got it. */
    public Command<Long> spublish(K channel, V message) {
        return write("SPUBLISH").field(channel).value(message).returns(LONG);
    }

    /** Returns the channels that have a subscriber and match a glob pattern. */
    public Command<List<K>> pubsubChannels(String pattern) {
        return write("PUBSUB", "CHANNELS").arg(pattern).returns(list(key()));
    }

    /** Returns the shard channels that have a subscriber and match a glob pattern. */
    public Command<List<K>> pubsubShardchannels(String pattern) {
        return write("PUBSUB", "SHARDCHANNELS").arg(pattern).returns(list(key()));
    }

    /** Returns how many connections subscribe to each channel, not counting patterns. */
    @SafeVarargs
    public final Command<Map<K, Long>> pubsubNumsub(K... channels) {
        return pubsubNumsub(Arrays.asList(channels));
    }

    /** Returns how many connections subscribe to each channel, not counting patterns. */
    public Command<Map<K, Long>> pubsubNumsub(Collection<? extends K> channels) {
        return write("PUBSUB", "NUMSUB")
                .fields(channels)
                .returns(channels.isEmpty() ? unsent(LinkedHashMap::new) : map(key(), LONG));
    }

    /** Returns how many connections subscribe to each shard channel. */
    @SafeVarargs
    public final Command<Map<K, Long>> pubsubShardnumsub(K... channels) {
        return pubsubShardnumsub(Arrays.asList(channels));
    }

    /** Returns how many connections subscribe to each shard channel. */
    public Command<Map<K, Long>> pubsubShardnumsub(Collection<? extends K> channels) {
        return write("PUBSUB", "SHARDNUMSUB")
                .fields(channels)
                .returns(channels.isEmpty() ? unsent(LinkedHashMap::new) : map(key(), LONG));
    }

    /** Returns how many distinct patterns have a subscriber. */
    public Command<Long> pubsubNumpat() {
        return write("PUBSUB", "NUMPAT").returns(LONG);
    }
}
