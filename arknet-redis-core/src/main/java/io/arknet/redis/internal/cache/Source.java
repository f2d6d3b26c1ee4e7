package io.arknet.redis.internal.cache;

import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A connection that entries came from, and how far its notices of changes are known to be complete: a reply proves
 * that every notice from before its request has been read. It is probed only while an entry of its own may be alive.
 * All but {@link #confirmedAt} belongs to the IO thread.
 */
final class Source {
    private static final long PROBE_INTERVAL = TimeUnit.MILLISECONDS.toNanos(750);
    private static final Pattern SWAPS = Pattern.compile("cmdstat_swapdb:calls=(\\d+)");

    private final Loop loop;
    private final Connection connection;
    private final Runnable onSwap;
    private final Alarm alarm;
    private volatile long confirmedAt;
    private long neededUntil;
    private boolean probing;
    private boolean countsSwaps;
    private long swaps;

    /** @param countsSwaps whether to look out for {@code SWAPDB}, which the server does not announce */
    Source(Loop loop, Connection connection, boolean countsSwaps, Runnable onSwap) {
        this.loop = loop;
        this.connection = connection;
        this.countsSwaps = countsSwaps;
        this.onSwap = onSwap;
        this.alarm = new Alarm(loop, this::probe);
    }

    long confirmedAt() {
        return confirmedAt;
    }

    /** A request that was made no sooner than this has been answered. */
    void confirm(long askedAt) {
        confirmedAt = Math.max(confirmedAt, askedAt);
    }

    void keepConfirmedUntil(long expiry) {
        neededUntil = Math.max(neededUntil, expiry);
        alarm.ringBy(loop.now() + PROBE_INTERVAL);
    }

    private void probe() {
        long now = loop.now();
        if (now >= neededUntil || !connection.isOpen()) {
            return;
        }
        alarm.ringBy(now + PROBE_INTERVAL);
        if (!probing) {
            probing = true;
            List<String> command = countsSwaps ? List.of("INFO", "commandstats") : List.of("PING");
            InternalRequest.send(connection, command, reply -> onProbeAnswered(reply, now));
        }
    }

    private void onProbeAnswered(ReplyReader reply, long askedAt) {
        probing = false;
        if (countsSwaps && reply.isError()) {
            ServerError error = ServerError.of(reply.text());
            // A user who may not run INFO would otherwise fill the server's ACL log.
            countsSwaps = error.means(ServerError.Meaning.TEMPORARY);
        } else if (countsSwaps) {
            Matcher calls = SWAPS.matcher(reply.text());
            long count = calls.find() ? Long.parseLong(calls.group(1)) : 0;
            if (count != swaps) {
                swaps = count;
                onSwap.run();
            }
        }
        confirm(askedAt);
    }
}
