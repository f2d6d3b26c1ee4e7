package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.countFor;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import java.util.Arrays;
import java.util.Collection;

/** Estimates of how many different elements there are, in at most 12 KiB a key. */
public final class HyperLogLogCommands<K, V> extends Definitions<K, V> {
    public HyperLogLogCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Counts elements in a HyperLogLog. Returns whether that created or changed it, which a new element may not. */
    @SafeVarargs
    public final Command<Boolean> pfadd(K key, V... elements) {
        return pfadd(key, Arrays.asList(elements));
    }

    /** Counts elements in a HyperLogLog. Returns whether that created or changed it, which a new element may not. */
    public Command<Boolean> pfadd(K key, Collection<? extends V> elements) {
        return write("PFADD").key(key).values(elements).returns(BOOLEAN);
    }

    /** Estimates how many different elements the keys have counted together, typically within 1 %. Missing keys add none. */
    @SafeVarargs
    public final Command<Long> pfcount(K... keys) {
        return pfcount(Arrays.asList(keys));
    }

    /** Estimates how many different elements one or more keys have counted together. Missing keys add none. */
    public Command<Long> pfcount(Collection<? extends K> keys) {
        return read("PFCOUNT").keys(keys).returns(countFor(keys));
    }

    /** Adds what the sources have counted to the destination, which is created if need be. */
    @SafeVarargs
    public final Command<Void> pfmerge(K destination, K... sources) {
        return pfmerge(destination, Arrays.asList(sources));
    }

    /** Adds what the sources have counted to the destination, which is created if need be. */
    public Command<Void> pfmerge(K destination, Collection<? extends K> sources) {
        return write("PFMERGE").key(destination).keys(sources).returns(OK);
    }
}
