package io.arknet.redis.internal.connection;

import io.arknet.redis.RedisException;
import java.util.function.ObjLongConsumer;

/** Makes connections ready for commands. Used on the IO thread, where it also reports, always in a later task. */
public interface Dialer {
    /** Hears the outcome of one attempt, once. */
    interface Outcome {
        /** The connection is open, and the receiver must {@link Connection#listen} to it or close it. */
        void onReady(Connection connection, ServerInfo server);

        void onFailed(RedisException failure);

        /** After a failure: attempts would now go to another server, so a pause before the next has lost its point. */
        default void onTargetMoved() {}
    }

    /** Opens a connection, within {@code connect_timeout} of the given time. */
    void dial(long since, Outcome outcome);

    /** This dialer with another way to dial, which usually calls it and looks at the outcome first. */
    default Dialer dialling(ObjLongConsumer<Outcome> dial) {
        return new Dialer() {
            @Override
            public void dial(long since, Outcome outcome) {
                dial.accept(outcome, since);
            }

            @Override
            public void reset(Connection connection, Runnable whenClean) {
                Dialer.this.reset(connection, whenClean);
            }
        };
    }

    /** Runs {@code RESET} and the handshake on an idle connection. If they fail, it closes the connection. */
    void reset(Connection connection, Runnable whenClean);
}
