package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;
import java.util.concurrent.TimeUnit;

/**
 * Notices a peer that has gone without closing the socket. Any byte read is a sign of life, an error reply included. A
 * connection that is owed replies must show one within {@code command_timeout}; an idle one is sent a {@code PING}.
 *
 * <p>A cluster can replace a frozen primary well within {@code command_timeout}. So a connection to one of its nodes is
 * watched closely: it is sent a {@code PING} sooner, and its owner hears as soon as a reply is late.
 */
final class Watchdog {
    private static final long CLOSE_HEARTBEAT = TimeUnit.SECONDS.toNanos(1);
    private static final long MOST_BACKDATED = TimeUnit.MILLISECONDS.toNanos(250);
    private static final long LATE_AFTER = TimeUnit.MILLISECONDS.toNanos(500);

    private final Loop loop;
    private final Duration heartbeatInterval;
    private final Duration patience;
    private final SocketConnection connection;
    private final ReplyQueue replies;
    private final Alarm alarm;
    private long quietSince;
    private boolean watchedClosely;
    private boolean late;

    Watchdog(Loop loop, ClientOptions options, SocketConnection connection, ReplyQueue replies) {
        this.loop = loop;
        this.heartbeatInterval = options.heartbeatInterval();
        // A call's deadline runs from just before it is written. Without this head start, a caller who timed out and
        // called again at once could land on the same dead connection, and wait all over again.
        this.patience = options.commandTimeout().minus(options.commandTimeout().dividedBy(50));
        this.connection = connection;
        this.replies = replies;
        this.alarm = new Alarm(loop, this::check);
    }

    void watchClosely() {
        watchedClosely = true;
        restart();
    }

    /** Something was read. */
    void onHeard() {
        if (late) {
            late = false;
            connection.listener().onLate(false);
        }
        restart();
    }

    /** Restarts the clock, as when an idle connection is now owed a reply. */
    void restart() {
        quietSince = loop.now();
        alarm.ringBy(limit());
    }

    /** The peer has been quiet on another socket since then. Only a little counts, since the JVM may have been paused. */
    void backdate(long since) {
        long most = Math.min(MOST_BACKDATED, patience.toNanos() / 2);
        quietSince = Math.min(quietSince, Math.max(since, loop.now() - most));
        alarm.ringBy(limit());
    }

    void stop() {
        alarm.cancel();
    }

    private long limit() {
        boolean idle = connection.isIdle();
        long usual = Deadlines.after(quietSince, idle ? heartbeatInterval : patience);
        return watchedClosely && !late ? Math.min(usual, quietSince + (idle ? CLOSE_HEARTBEAT : LATE_AFTER)) : usual;
    }

    private void check() {
        if (replies.isBlocked()) {
            return; // The server is holding the command, so silence means nothing.
        }
        if (connection.hasWrittenMore()) {
            restart();
        } else if (loop.polledAt() < limit()) {
            alarm.ringBy(limit());
        } else if (watchedClosely && !late && !connection.isIdle()) {
            late = true;
            alarm.ringBy(limit());
            connection.listener().onLate(true);
        } else {
            restart(); // First, because the connection may stop us.
            if (connection.isIdle()) {
                connection.sendHeartbeat();
            } else {
                connection.listener().onSilent();
            }
        }
    }
}
