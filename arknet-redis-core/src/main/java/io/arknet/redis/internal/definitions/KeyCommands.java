package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;

/** Commands for keys of any type. */
public final class KeyCommands<K, V> extends Definitions<K, V> {
    public KeyCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Deletes keys and returns how many existed. */
    @SafeVarargs
    public final Command<Long> del(K... keys) {
        return write("DEL").keys(keys).returns(LONG);
    }
}
