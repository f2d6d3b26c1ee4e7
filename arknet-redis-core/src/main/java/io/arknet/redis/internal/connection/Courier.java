package io.arknet.redis.internal.connection;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Carries a request to several servers, or to one after another, in requests of its own. The request that it stands for
 * is never written itself, so this is its way to what a connection would otherwise do to it.
 */
public abstract class Courier {
    private final Request<?> request;

    protected Courier(Request<?> request) {
        this.request = request;
    }

    public static Courier of(Request<?> request) {
        return requireNonNull(request.courier());
    }

    /** Why the request is late, or null if its outbox knows better. Called on any thread. */
    protected abstract @Nullable Failure timeout();

    /** The request has failed, so whatever is still under way should stop. Called on any thread. */
    protected abstract void recall();

    public final Request<?> request() {
        return request;
    }

    /** Gives back the budget that it was admitted with. */
    protected final void leaveOutbox() {
        request.releaseBudget();
    }

    /** Takes the right to write some of it. False if it has settled. */
    protected final boolean claim() {
        return request.markWritten();
    }

    /** All that was written of it has been refused. */
    protected final void unclaim() {
        request.markUnwritten();
    }

    public final void writeTo(RespWriter writer, Set<String> scriptsSent) {
        request.writeTo(writer, scriptsSent);
    }

    public final void accept(int index, ReplyReader reply) {
        request.accept(index, reply);
    }

    public final boolean hasDropped(int index) {
        return request.hasDropped(index);
    }

    public final boolean needsResending() {
        return request.needsResending();
    }

    protected final void finish() {
        request.finish();
    }

    protected static Failure timeoutOf(Request<?> own) {
        return own.timeout();
    }
}
