package io.arknet.redis.internal.call;

import io.arknet.redis.Queued;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.resp.ReplyReader;
import org.jspecify.annotations.Nullable;

/** One command of a {@link Batch}, and the place for its result. */
final class QueuedResult<T extends @Nullable Object> implements Queued<T> {
    private final Batch batch;
    private final CommandSpec<T> command;
    // Published by the batch's count of answered results.
    private int turn = Integer.MAX_VALUE;
    private @Nullable T value;
    private @Nullable RedisException error;
    /** A reply that awaits the user's codec. */
    private @Nullable ReplyReader undecoded;

    QueuedResult(Batch batch, CommandSpec<T> command) {
        this.batch = batch;
        this.command = command;
    }

    CommandSpec<T> command() {
        return command;
    }

    @Nullable
    RedisException error() {
        return error;
    }

    @Nullable
    T value() {
        return value;
    }

    boolean isAmongFirst(int answered) {
        return turn <= answered;
    }

    void forget() {
        turn = Integer.MAX_VALUE;
    }

    void keepError(ReplyReader reply, String endpoint, int turn) {
        this.turn = turn;
        error = reply.isError() ? ServerErrors.exception(command, endpoint, reply.text()) : null;
    }

    /** @param defersCodecs whether to leave the user's codec to {@link #decodeDeferred} */
    void accept(ReplyReader reply, String endpoint, int turn, boolean defersCodecs) {
        this.turn = turn;
        error = null;
        undecoded = defersCodecs && command.hasUserDecoding() && !reply.isError() ? reply.copy() : null;
        if (undecoded == null) {
            decode(reply, endpoint);
        }
    }

    /** Returns whether that has failed. For the thread that has waited for the batch. */
    boolean decodeDeferred() {
        ReplyReader reply = undecoded;
        if (reply == null) {
            return false;
        }
        decode(reply.share(), batch.endpoint());
        undecoded = null;
        return error != null;
    }

    private void decode(ReplyReader reply, String endpoint) {
        try {
            value = command.decode(reply, endpoint);
        } catch (RedisException e) {
            error = e;
        }
    }

    @Override
    @SuppressWarnings("NullAway") // Null only where T is nullable.
    public T get() {
        batch.requireAnswered(command, this);
        decodeDeferred(); // Those of a batch that failed half way are left until now.
        if (error != null) {
            throw error;
        }
        return value;
    }
}
