package io.arknet.redis.internal.discovery;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.SendQueue;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.ReconnectingConnection;
import org.jspecify.annotations.Nullable;

/**
 * Asks one server the same questions again and again, on a connection of its own, so that one that is frozen delays no
 * other. A connection that goes silent is closed and dialled again.
 */
abstract class Monitor implements ReconnectingConnection.Observer {
    final Loop loop;
    final Address address;
    final Alarm poll;
    private final ReconnectingConnection link;

    @Nullable
    Connection connection;

    /** Why it has no answer; null if it has one, or has not been heard from yet. */
    @Nullable
    RedisException failure;

    Monitor(Loop loop, Address address, DialerFactory dialers, ClientOptions options) {
        this.loop = loop;
        this.address = address;
        this.link = new ReconnectingConnection(
                loop, dialers.to(address), new SendQueue(loop, options), address.toString(), this);
        this.poll = new Alarm(loop, this::askIfConnected);
    }

    abstract void ask(Connection asked);

    final void askIfConnected() {
        if (connection != null) {
            ask(connection);
        }
    }

    /** Gets a new answer or a new failure, without waiting for the next poll or the next attempt to connect. */
    void refresh() {
        if (connection == null) {
            link.dial(loop.now());
        }
        askIfConnected();
    }

    /** Its connection has been closed, perhaps without {@link #onLost} running to its end. */
    void recover() {
        connection = null;
        poll.cancel();
    }

    final void stop() {
        recover();
        link.terminate(Failure.CANCELLED);
    }

    @Override
    public void onLost(RedisException why) {
        Connection lost = connection;
        recover();
        if (lost != null) {
            lost.close(new Failure(ErrorCode.DISCONNECTED, "it went silent"));
        }
    }
}
