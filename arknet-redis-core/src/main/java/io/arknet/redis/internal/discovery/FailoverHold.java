package io.arknet.redis.internal.discovery;

import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * Decides when writes must wait. In a planned failover the old primary goes on acknowledging writes after its replica
 * has been promoted, and those are lost. So writes wait from the moment that a sentinel begins a failover until the
 * primary has changed, that sentinel has given up, or {@link #LONGEST} has passed.
 *
 * <p>Only the sentinel that leads a failover knows of it, so what the others say, and its own silence, end nothing.
 *
 * @param <S> a sentinel
 */
final class FailoverHold<S> {
    /** A failover needs about 1.5 s. This is below the default {@code command_timeout}, which held calls outlast. */
    static final long LONGEST = TimeUnit.SECONDS.toNanos(4);

    private final Loop loop;
    private final Alarm expiry;

    /** An entry outlives its time, so that a failover that is stuck does not hold writes again at each poll. */
    private final Map<S, Long> heldUntil = new HashMap<>();

    /** @param onExpiry must call {@link #review} */
    FailoverHold(Loop loop, Runnable onExpiry) {
        this.loop = loop;
        this.expiry = new Alarm(loop, onExpiry);
    }

    /** The sentinel has announced a new failover. */
    void onBegun(S leader) {
        heldUntil.put(leader, loop.now() + LONGEST);
    }

    /** The sentinel has answered that a failover is under way, and that no replica has been promoted yet. */
    void onInProgress(S leader) {
        heldUntil.putIfAbsent(leader, loop.now() + LONGEST);
    }

    /** The sentinel has answered that it is not about to promote a replica. */
    void onNone(S sentinel) {
        heldUntil.remove(sentinel);
    }

    /** A failover that the sentinel reports on its next connection may be a new one. */
    void onDisconnected(S sentinel) {
        heldUntil.computeIfPresent(sentinel, (same, until) -> until > loop.now() ? until : null);
    }

    /** The failovers known so far were those of the old primary. */
    void onPrimaryChanged() {
        heldUntil.replaceAll((leader, until) -> loop.now());
    }

    /** Returns whether writes must wait now, and sets the alarm for when they need not. */
    boolean review() {
        long until = heldUntil.values().stream().max(Long::compare).orElse(loop.now());
        boolean holding = until > loop.now();
        expiry.cancel();
        if (holding) {
            expiry.ringBy(until);
        }
        return holding;
    }
}
