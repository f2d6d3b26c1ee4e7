package io.arknet.redis.internal.routing;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Outbox;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an outbox supplied with a connection, dialling again whenever one is lost, until it is terminated. What was
 * written on the old connection has failed with it; only what never left the outbox goes out on the new one.
 */
public final class Link implements Dialer.Outcome, Connection.Listener {
    /** Hears of the link's life, on the IO thread. */
    public interface Observer {
        /** Called before anything from the outbox is written. */
        void onConnected(Connection connection, ServerInfo server);

        void onLost(RedisException why);

        void onDialFailed(RedisException why);

        void onPush(ReplyReader push);
    }

    private final Loop loop;
    private final Dialer dialer;
    private final Outbox outbox;
    private final String endpoint;
    private final Observer observer;
    private final Backoff backoff = new Backoff();
    private final Alarm redial;
    private @Nullable Connection connection;
    private long connectedAt;
    private boolean terminated;

    public Link(Loop loop, Dialer dialer, Outbox outbox, String endpoint, Observer observer) {
        this.loop = loop;
        this.dialer = dialer;
        this.outbox = outbox;
        this.endpoint = endpoint;
        this.observer = observer;
        this.redial = new Alarm(loop, () -> dial(loop.now()));
    }

    public void dial(long since) {
        if (!terminated) {
            dialer.dial(since, this);
        }
    }

    public void terminate(Failure failure) {
        terminated = true;
        redial.cancel();
        if (connection != null) {
            connection.close(failure);
        }
        outbox.terminate(failure);
    }

    @Override
    public void onReady(Connection ready, ServerInfo server) {
        if (terminated) {
            ready.close(Failure.CANCELLED);
            return;
        }
        connection = ready;
        connectedAt = loop.now();
        ready.listen(this);
        observer.onConnected(ready, server);
        if (ready.isOpen()) {
            outbox.attach(ready);
        }
    }

    @Override
    public void onFailed(RedisException failure) {
        if (!terminated) {
            outbox.noteOutage(failure);
            observer.onDialFailed(failure);
            awaitNextAttempt(failure);
        }
    }

    @Override
    public void onClosed(Failure failure) {
        connection = null;
        if (terminated) {
            return;
        }
        // A server that accepts and then drops every connection must not be redialled in a tight loop.
        if (loop.now() - connectedAt > Backoff.LONGEST) {
            backoff.reset();
        }
        String message = "The connection to " + endpoint + " was lost: " + failure.reason() + ".";
        RedisException loss = new RedisException(failure.code(), false, message, failure.cause());
        awaitNextAttempt(loss);
        observer.onLost(loss);
    }

    private void awaitNextAttempt(RedisException why) {
        if (!terminated) {
            redial.ringBy(loop.now() + backoff.next());
            outbox.detach(why);
        }
    }

    @Override
    public void onProgress() {
        outbox.pump();
    }

    @Override
    public void onPush(ReplyReader push) {
        observer.onPush(push);
    }
}
