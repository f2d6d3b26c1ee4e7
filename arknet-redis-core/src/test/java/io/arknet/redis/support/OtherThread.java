package io.arknet.redis.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;

/** A blocking call on a thread of its own, and its outcome. */
public final class OtherThread<T> extends FutureTask<T> {
    private final Thread thread = new Thread(this, "other-thread");

    private OtherThread(Callable<T> call) {
        super(call);
    }

    public static <T> OtherThread<T> calls(Callable<T> call) {
        OtherThread<T> other = new OtherThread<>(call);
        other.thread.setDaemon(true);
        other.thread.start();
        return other;
    }

    public static OtherThread<Object> runs(Runnable call) {
        return calls(Executors.callable(call));
    }

    /** Returns once the call is waiting, and fails if it ends instead. */
    public OtherThread<T> untilItWaits() {
        await().until(() -> isDone()
                || thread.getState() == Thread.State.WAITING
                || thread.getState() == Thread.State.TIMED_WAITING);
        assertThat(isDone()).as("the call has ended").isFalse();
        return this;
    }

    public void interrupt() {
        thread.interrupt();
    }
}
