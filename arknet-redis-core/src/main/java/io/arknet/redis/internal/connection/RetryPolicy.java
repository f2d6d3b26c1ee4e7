package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerError.Meaning;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Whether, and after what pause, a command that a server has refused without running it is sent again. */
public final class RetryPolicy {
    public static final long LONGEST_PAUSE = TimeUnit.MILLISECONDS.toNanos(50);

    /** In place of a pause: the refusal is the command's answer. */
    public static final long GIVE_UP = -1;

    private static final long FIRST_PAUSE = TimeUnit.MILLISECONDS.toNanos(2);

    /** More redirects than this mean that the nodes disagree, and need time to agree again. */
    private static final int REDIRECTS_WITHOUT_PAUSE = 3;

    private RetryPolicy() {}

    /** The nanoseconds to wait before asking a server again that is not ready. */
    public static long pauseAfter(int earlierRefusals) {
        return Math.min(LONGEST_PAUSE, FIRST_PAUSE << Math.min(earlierRefusals, 8));
    }

    /** The nanoseconds to wait before the next attempt, or {@link #GIVE_UP}. */
    public static long pauseAfter(ServerError refusal, int earlierRefusals, long timeLeft) {
        if (refusal.means(Meaning.NEEDS_SOURCE)) {
            return 0;
        }
        boolean goesElsewhere = refusal.means(Meaning.NAMES_NODE) && earlierRefusals < REDIRECTS_WITHOUT_PAUSE;
        long pause = goesElsewhere ? 0 : pauseAfter(earlierRefusals);
        // An attempt that the deadline cut short would turn a certain "did not run" into "may have run".
        return timeLeft > 2 * pause ? pause : GIVE_UP;
    }

    /**
     * The reply's error, if the same request is worth sending again as it is. The reply is not consumed. A redirect needs
     * another node and an interrupted block needs a shorter timeout, which only a cluster's router gives them.
     */
    public static @Nullable ServerError refusalIn(ReplyReader reply) {
        ServerError error = ServerError.in(reply);
        boolean retryable = error != null
                && error.means(Meaning.RETRYABLE)
                && !error.means(Meaning.REDIRECT)
                && error != ServerError.UNBLOCKED_BY_DEMOTION;
        return retryable ? error : null;
    }
}
