package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.pair;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Times;
import io.arknet.redis.result.Fsynced;
import java.time.Duration;

/** Waiting for replicas and disks. */
public final class ReplicationCommands<K, V> extends Definitions<K, V> {
    public ReplicationCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * {@code WAIT}: blocks until this many replicas have the writes that were answered before the call or precede it in
     * its pipeline, or until the timeout (zero is for ever). Returns how many have them, which may be fewer. On a
     * lease, only that lease's writes count.
     */
    public Command<Long> waitForReplicas(int replicas, Duration timeout) {
        return write("WAIT").arg(replicas).arg(Times.millis(timeout)).returns(LONG);
    }

    /**
     * Like {@code waitForReplicas}, but waits until the writes are on disk: on this many replicas and, if {@code local},
     * on the server itself, which must then have {@code appendonly} on. Returns who has them. Needs Redis 7.2.
     */
    public Command<Fsynced> waitaof(boolean local, int replicas, Duration timeout) {
        return write("WAITAOF")
                .arg(local ? 1 : 0)
                .arg(replicas)
                .arg(Times.millis(timeout))
                .returns(pair(BOOLEAN, LONG, Fsynced::new));
    }
}
