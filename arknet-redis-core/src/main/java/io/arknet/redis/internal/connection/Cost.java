package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import java.util.function.IntFunction;

/**
 * What a request counts as against the limits.
 *
 * @param commands against {@code max_pending_commands}
 * @param bytes encoded, against {@code max_pending_bytes}
 * @param heap an estimate, against {@code max_queued_bytes}
 * @param blocks whether the server may hold it, so that it takes up a connection
 * @param alone whether nothing else may be pending on its connection: the server does not answer a failed login otherwise
 */
public record Cost(int commands, long bytes, long heap, boolean blocks, boolean alone) {
    /** For the client's own requests, which pass no send queue. */
    static final Cost NONE = new Cost(0, 0, 0, false, false);

    /** What a request and its future take on the heap, beside their commands. */
    private static final int HEAP_PER_REQUEST = 200;
    /** What a command takes beside its arguments, and an argument beside its bytes. */
    private static final int HEAP_PER_COMMAND = 80;

    private static final int HEAP_PER_ARGUMENT = 20;

    public static Cost of(CommandSpec<?> command) {
        long bytes = command.encodedSize();
        return new Cost(
                1,
                bytes,
                HEAP_PER_REQUEST + bytes + overheadOf(command),
                command.mayBlock(),
                command.is(Trait.LOGS_IN));
    }

    public static Cost of(int count, IntFunction<CommandSpec<?>> commands) {
        long bytes = 0;
        long overhead = HEAP_PER_REQUEST;
        boolean blocks = false;
        for (int i = 0; i < count; i++) {
            CommandSpec<?> command = commands.apply(i);
            bytes += command.encodedSize();
            overhead += overheadOf(command);
            blocks |= command.mayBlock();
        }
        return new Cost(
                count,
                bytes,
                bytes + overhead,
                blocks,
                count == 1 && commands.apply(0).is(Trait.LOGS_IN));
    }

    private static long overheadOf(CommandSpec<?> command) {
        return HEAP_PER_COMMAND + (long) HEAP_PER_ARGUMENT * command.argumentCount();
    }

    public Cost plus(CommandSpec<?> command) {
        long more = command.encodedSize();
        return new Cost(
                commands + 1, bytes + more, heap + more + overheadOf(command), blocks || command.mayBlock(), false);
    }

    public Cost plusHeap(long more) {
        return new Cost(commands, bytes, heap + more, blocks, alone);
    }

    public Cost withAtMost(int mostCommands) {
        return new Cost(Math.min(commands, mostCommands), bytes, heap, blocks, alone);
    }

    public Cost neverBlocking() {
        return new Cost(commands, bytes, heap, false, alone);
    }
}
