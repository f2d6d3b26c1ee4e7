package io.arknet.redis.internal.call;

import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One command that the server may hold. If it goes again, it gets only what is left of its time. */
final class BlockingRequest<T extends @Nullable Object> extends SingleRequest<T> {
    private final Loop clock;
    private CommandSpec<T> latest;
    private long blockedSince = Deadlines.NEVER;

    BlockingRequest(CommandSpec<T> command, String endpoint, Loop clock) {
        super(command, endpoint);
        this.latest = command;
        this.clock = clock;
    }

    @Override
    public CommandSpec<?> command(int index) {
        return latest;
    }

    @Override
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        long now = clock.now();
        blockedSince = Math.min(blockedSince, now);
        BlockTime.shorten(latest, now - blockedSince).writeTo(writer);
    }

    @Override
    public boolean replaceArgument(int position, String argument) {
        latest = latest.replacing(position, argument);
        return true;
    }
}
