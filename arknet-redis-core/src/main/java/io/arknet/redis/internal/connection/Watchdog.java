package io.arknet.redis.internal.connection;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import java.time.Duration;

/**
 * Notices a peer that has gone without closing the socket. Any byte read is a sign of life, an error reply included. A
 * connection that is owed replies must show one within {@code command_timeout}; an idle one is given something to owe.
 */
final class Watchdog {
    /** The connection that is watched. */
    interface Subject {
        boolean isIdle();

        /** Whether the server is holding a blocking command, so that silence means nothing. */
        boolean isBlocked();

        /** Whether a long write has got further since this was last asked. */
        boolean hasWrittenMore();

        void onIdleTooLong();

        /** May be called again while the silence lasts. */
        void onSilent();
    }

    private final Loop loop;
    private final Duration heartbeatInterval;
    private final Duration patience;
    private final Subject subject;
    private final Alarm alarm;
    private long quietSince;

    Watchdog(Loop loop, ClientOptions options, Subject subject) {
        this.loop = loop;
        this.heartbeatInterval = options.heartbeatInterval();
        // A call's deadline runs from just before it is written. Without this head start, a caller who timed out and
        // called again at once could land on the same dead connection, and wait all over again.
        this.patience = options.commandTimeout().minus(options.commandTimeout().dividedBy(50));
        this.subject = subject;
        this.alarm = new Alarm(loop, this::check);
    }

    /** Restarts the clock: something was read, or an idle connection is now owed a reply. */
    void restart() {
        quietSince = loop.now();
        alarm.ringBy(limit());
    }

    void stop() {
        alarm.cancel();
    }

    private long limit() {
        return Deadlines.after(quietSince, subject.isIdle() ? heartbeatInterval : patience);
    }

    private void check() {
        if (subject.isBlocked()) {
            return;
        }
        if (subject.hasWrittenMore()) {
            restart();
        } else if (loop.polledAt() < limit()) {
            alarm.ringBy(limit());
        } else {
            restart(); // First, because the subject may stop us.
            if (subject.isIdle()) {
                subject.onIdleTooLong();
            } else {
                subject.onSilent();
            }
        }
    }
}
