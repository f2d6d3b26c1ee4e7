package io.arknet.redis.support;

import static java.time.Duration.ofSeconds;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisListener;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;

/** Tells whether a client's calls are completed by a direct socket. */
public final class DirectCalls implements RedisListener {
    private final AtomicBoolean wanted = new AtomicBoolean(true);

    public DirectCalls(RedisClient client) {
        client.addListener(this);
    }

    @Override
    public Consumer<Outcome> onCall(Call call) {
        return wanted.get() ? this::onEnd : null;
    }

    private void onEnd(Outcome outcome) {
        boolean direct = StackWalker.getInstance()
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().endsWith(".DirectSocket")));
        if (direct && outcome.code() == null) {
            wanted.set(false);
        }
    }

    /** Whether one has succeeded there. */
    public boolean any() {
        return !wanted.get();
    }

    /** Whether this call, made once, succeeds there. */
    public boolean carry(Runnable call) {
        wanted.set(true);
        call.run();
        return any();
    }

    /** Makes the steady traffic that opens a socket. */
    public void repeatUntilCarried(Runnable call) {
        long end = System.nanoTime() + ofSeconds(20).toNanos();
        while (!carry(call)) {
            if (System.nanoTime() - end > 0) {
                throw new AssertionError("No call has gone on a direct socket");
            }
        }
    }
}
