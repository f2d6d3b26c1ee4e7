package io.arknet.redis.data.cache;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.netty.util.concurrent.FastThreadLocalThread;
import org.springframework.cache.interceptor.AbstractCacheInvoker;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;
import reactor.core.scheduler.Schedulers;

/**
 * Whether a cache's caller may be made to wait. Spring puts and evicts on whichever thread completes a future or a
 * {@code Mono}, which is often an event loop's.
 */
final class Waiting {
    private static final boolean HAS_REACTOR =
            ClassUtils.isPresent("reactor.core.scheduler.Schedulers", Waiting.class.getClassLoader());

    /** Leaves room for several decorators between Spring's interceptor and a writer. */
    private static final long INTERCEPTOR_DEPTH = 16;

    private Waiting() {}

    /** Whether this thread is Netty's, as the client's IO thread is, or one that Reactor marks as non-blocking. */
    static boolean isForbidden() {
        return Thread.currentThread() instanceof FastThreadLocalThread
                || (HAS_REACTOR && Schedulers.isInNonBlockingThread());
    }

    /** Runs a call that waits, if this thread may. Says whether it ran. */
    static boolean runIfAllowed(Runnable call) {
        if (isForbidden()) {
            return false;
        }
        try {
            call.run();
            return true;
        } catch (RuntimeException e) {
            // The client knows of more places where nothing may wait, and there it refuses before it sends anything.
            if (NestedExceptionUtils.getMostSpecificCause(e) instanceof RedisException refusal
                    && refusal.code() == ErrorCode.OPERATION_NOT_SUPPORTED) {
                return false;
            }
            throw e;
        }
    }

    /**
     * Whether an {@code evictIfPresent} or {@code invalidate} should go without its answer. Spring calls them for
     * {@code beforeInvocation} and ignores what they return. Any other caller may depend on it.
     */
    static boolean skipsAnswer() {
        return isForbidden()
                && StackWalker.getInstance()
                        .walk(frames -> frames.limit(INTERCEPTOR_DEPTH)
                                .anyMatch(frame -> frame.getClassName().equals(AbstractCacheInvoker.class.getName())
                                        && (frame.getMethodName().equals("doEvict")
                                                || frame.getMethodName().equals("doClear"))));
    }
}
