package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.resp.ReplyReader;

/** One socket. Once closed, it stays closed. Used on the IO thread only. */
public interface Connection extends Wire {
    /** The connection's owner. */
    interface Listener {
        /** Replies have been handled, or there is room to write again. */
        default void onProgress() {}

        default void onPush(ReplyReader push) {}

        /** Called once, after everything pending has failed. */
        default void onClosed(Failure failure) {}
    }

    void listen(Listener listener);

    boolean isOpen();

    /** Whether no reply is due. */
    boolean isIdle();

    /** Closes the socket and fails what is pending. Does nothing the second time. */
    void close(Failure failure);
}
