package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** One socket. Once closed, it stays closed. Used on the IO thread only. */
public interface Connection extends Wire {
    /** The connection's owner. */
    interface Listener {
        /** Replies have been handled, or there is room to write again. */
        default void onProgress() {}

        default void onPush(ReplyReader push) {}

        /** Whether a {@code PING} may be sent now. On a lease it could land inside the borrower's transaction. */
        default boolean wantsHeartbeat() {
            return false;
        }

        /** Whether it should hear of {@link #onLate}, at the price of more heartbeats. */
        default boolean wantsCloseWatch() {
            return false;
        }

        /** Replies are due and nothing has been read for half a second; or, after that, something has been read. */
        default void onLate(boolean late) {}

        /** Replies are due, and nothing has been read for {@code command_timeout}. Repeated while that lasts. */
        default void onSilent() {}

        /** The server has given an error that only a replica gives. */
        default void onReplica() {}

        /** Whether a request of which the server certainly ran nothing should go back to its send queue. */
        default boolean mayRetry(Request<?> request, ServerError refusal) {
            return false;
        }

        /** Whether reads that are lost with the connection should go back to their send queue, for the next. */
        default boolean resendsReads() {
            return false;
        }

        /** Whether a borrower may have changed the connection's database or user. */
        default boolean mayHaveSwitchedSession() {
            return false;
        }

        /** For a subscribed RESP2 connection, which takes no {@code AUTH}: whether it will get a new one instead. */
        default boolean replacesToLogIn() {
            return false;
        }

        /** Called once, after everything pending has failed. */
        default void onClosed(Failure failure) {}
    }

    /** Tells replies from pushes by what they hold. */
    interface Sorter {
        boolean isReply(ReplyReader frame, @Nullable CommandSpec<?> due);
    }

    @Override
    default void offer(Request<?> request) {
        if (request.claim()) {
            write(request);
        }
    }

    @Override
    default boolean isSeveral() {
        return false;
    }

    /** Takes a request that has been claimed. */
    void write(Request<?> request);

    void listen(Listener listener);

    Listener listener();

    /** For a connection that subscribes, on which the RESP type no longer tells. */
    void sortWith(Sorter sorter);

    boolean isOpen();

    /** Whether the replies so far leave it inside {@code MULTI} or watching a key. For any thread. */
    default boolean hasOpenTransaction() {
        return false;
    }

    /** When bytes were last read, on the loop's clock. For any thread. */
    long heardAt();

    /**
     * Keeps requests that may write unsent in their send queue, or lets them go again. The replies to writes that are still
     * pending a moment later are held back too.
     */
    void holdWrites(boolean held);

    /** The server's {@code CLIENT ID} for it, or 0 if that is not known. */
    long clientId();

    void noteClientId(long id);

    /** A handshake has logged it in until then, on the loop's clock. It logs in again by itself before that. */
    default void noteLoginExpiry(long expiry) {}

    /** From now on abandoned requests hold no budget, and it closes as soon as only they are left. */
    void stopDraining();

    /** Lets blocking callers use direct sockets beside it, while the condition holds. Null if it cannot have any. */
    default @Nullable DirectSockets allowDirectSockets(BooleanSupplier isIdle) {
        return null;
    }

    /** Whether closing it would cut short a call on a direct socket. If so, its listener hears of progress later. */
    default boolean hasDirectCalls() {
        return false;
    }

    /** Closes the socket and fails what is pending. Does nothing the second time. */
    void close(Failure failure);
}
