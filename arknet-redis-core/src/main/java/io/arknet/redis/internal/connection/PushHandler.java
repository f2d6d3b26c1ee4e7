package io.arknet.redis.internal.connection;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds the user's push handler, until its owner ends. */
public final class PushHandler {
    private volatile @Nullable Consumer<? super Reply.Push> handler;
    private volatile Consumer<ReplyReader> observer = push -> {};
    private volatile boolean ended;

    /** Shows every push to the client itself, ahead of the user's handler. */
    public void observe(Consumer<ReplyReader> internal) {
        observer = internal;
    }

    public void set(@Nullable Consumer<? super Reply.Push> replacement) {
        handler = replacement;
        if (ended) {
            handler = null;
        }
    }

    public void end() {
        ended = true;
        handler = null;
    }

    public void deliver(ReplyReader push) {
        observer.accept(push);
        Consumer<? super Reply.Push> current = handler;
        if (current != null) {
            Callbacks.deliver(current, (Reply.Push) push.rewind().reply());
        }
    }
}
