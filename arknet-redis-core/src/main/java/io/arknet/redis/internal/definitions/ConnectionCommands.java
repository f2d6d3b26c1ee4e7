package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.TEXT;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;

/** Commands about the connection that carries them. */
public final class ConnectionCommands<K, V> extends Definitions<K, V> {
    public ConnectionCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns {@code PONG}. */
    public Command<String> ping() {
        return write("PING").returns(TEXT);
    }

    /** Makes the lease's next transaction abort if any of the keys changes first. Only on a lease. */
    @SafeVarargs
    public final Command<Void> watch(K... keys) {
        return write("WATCH").keys(keys).returns(OK);
    }

    /** Forgets all watched keys. Only on a lease. */
    public Command<Void> unwatch() {
        return write("UNWATCH").returns(OK);
    }
}
