package io.arknet.redis.internal.cache;

import io.arknet.redis.Codec;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.call.PreparedRead;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RetryPolicy;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A read that the server is to track, with its key's time to live. Turning tracking on each time is nearly free, and
 * leaves no state to restore after a reconnect. The time is asked for last, so that a change to it is tracked too.
 */
final class Fetch extends Request<Fetch.Result> implements PreparedRead {
    /**
     * @param refused whether the server turned the read away for now
     * @param trackingError why the server will not report changes, if it will not
     * @param trackingRefused whether that will be so for any key
     * @param millisToLive as {@code PTTL} gives it, or 0 if the reply must not be kept
     */
    record Result(
            ReplyReader reply,
            boolean refused,
            @Nullable String trackingError,
            boolean trackingRefused,
            long millisToLive) {}

    private static final CommandSpec<?> TRACKING = CommandSpec.raw("CLIENT", "TRACKING", "ON", "OPTIN");
    private static final CommandSpec<?> CACHING = CommandSpec.raw("CLIENT", "CACHING", "YES");
    private static final byte[] PTTL = Codec.utf8().encode("PTTL");
    private static final int READ = 2;

    private final List<CommandSpec<?>> commands;
    private final String endpoint;
    private volatile @Nullable ReplyReader reply;
    private @Nullable String trackingError;
    private long millisToLive;
    private boolean trackingRefused;
    private boolean untracked;

    Fetch(CommandSpec<?> read, String endpoint) {
        this(List.of(TRACKING, CACHING, read, timeToLiveOf(read)), endpoint);
    }

    private Fetch(List<CommandSpec<?>> commands, String endpoint) {
        super(Cost.of(commands.size(), commands::get).neverBlocking());
        this.commands = commands;
        this.endpoint = endpoint;
    }

    private static CommandSpec<?> timeToLiveOf(CommandSpec<?> read) {
        return CommandSpec.raw(List.of(PTTL, read.argument(read.onlyKey())), Codec.bytes());
    }

    @Override
    public int size() {
        return commands.size();
    }

    @Override
    public CommandSpec<?> command(int index) {
        return commands.get(index);
    }

    @Override
    public int readIndex() {
        return READ;
    }

    /** Any command between {@code CLIENT CACHING} and the read uses the former up. */
    @Override
    public void onPreparationInterrupted() {
        untracked = true;
    }

    @Override
    public void accept(int index, ReplyReader in) {
        if (index == 0) {
            trackingError = null; // From an attempt that was refused.
            trackingRefused = false;
        }
        if (index == READ) {
            reply = in.copy();
        } else if (!in.isError()) {
            millisToLive = index > READ ? in.integer() : 0;
        } else if (trackingError == null && !ServerErrors.isRedirect(in.share().text())) {
            trackingError = in.text();
            trackingRefused = index < READ && !ServerErrors.isTemporary(trackingError);
        }
    }

    @Override
    public @Nullable ServerError refusal() {
        return reply == null ? null : RetryPolicy.refusalIn(reply.share());
    }

    @Override
    public void finish() {
        if (reply != null) {
            succeed(new Result(reply, refusal() != null, trackingError, trackingRefused, untracked ? 0 : millisToLive));
        }
    }

    @Override
    protected RedisException exception(Failure failure, boolean written) {
        return failure.toException(command(READ).name(), endpoint, written);
    }
}
