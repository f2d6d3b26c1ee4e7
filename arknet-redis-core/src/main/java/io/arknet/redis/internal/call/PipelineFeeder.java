package io.arknet.redis.internal.call;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.IoThread;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A pipeline that runs in parts, one after another, because it is larger than the budget, has a login in it, or flushes
 * a cluster. A part is sent only when the one before has been answered, so a failure leaves no hole, and other callers go
 * in between.
 *
 * <p>Each part is sized by how long the last took beyond a round trip. So a distant server gets few parts, and with slow
 * commands they stay small enough that the callers behind them do not time out.
 */
final class PipelineFeeder<T> extends PipelineRequest<T> {
    /** The most commands in a part, as a multiple of {@code max_pending_commands}. */
    private static final int LARGEST_PART = 128;
    /** The share of the budget that a part counts as, however many commands it has. */
    private static final int PARTS_IN_BUDGET = 8;
    /** The share of {@code command_timeout} that a part should take, beyond a round trip. */
    private static final int PARTS_IN_TIMEOUT = 10;
    /** At least this share of a part's time counts as the server's work, in case the round trip was measured too long. */
    private static final int LEAST_WORK = 16;

    private final CommandExecutor executor;
    private final Batch batch;
    private final boolean onlyReads;
    private volatile @Nullable Part current;
    private long roundTrip = Long.MAX_VALUE;

    PipelineFeeder(CommandExecutor executor, Batch batch, Cost cost, Supplier<T> result) {
        super(executor, batch, 0, batch.size(), cost, result);
        runInParts();
        this.executor = executor;
        this.batch = batch;
        this.onlyReads = super.suitsReplica();
        beforeCompletion((value, thrown) -> abandonCurrent());
    }

    @Override
    protected boolean claim() {
        boolean claimed = super.claim();
        if (claimed) {
            submit(0, executor.options().maxPendingCommands());
        }
        return claimed;
    }

    private void submit(int from, long commands) {
        Part part = new Part(from, endOfPart(from, commands));
        renewDeadline(part.submittedAt);
        part.prepareFor(this);
        part.setOrder(Order.PART);
        current = part;
        // Looked at after the store above, so that a caller who cancels meanwhile finds the part or is seen here.
        if (!isSettled()) {
            executor.sink().submit(part);
        }
    }

    private void abandonCurrent() {
        Part part = current;
        if (part != null) {
            part.abandon(Failure.CANCELLED);
        }
    }

    private int endOfPart(int from, long commands) {
        long limit = batch.command(from).is(Trait.LOGS_IN) ? from + 1 : Math.min(batch.size(), from + commands);
        long bytesLeft =
                executor.options().maxPendingBytes() / 4 - batch.command(from).encodedSize();
        int end = from + 1;
        for (; end < limit && !beginsPart(batch.command(end)); end++) {
            bytesLeft -= batch.command(end).encodedSize();
            if (bytesLeft < 0) {
                break;
            }
        }
        return end;
    }

    /** An earlier write that a cluster redirects would land after a flush in the same part, and survive it. */
    private static boolean beginsPart(CommandSpec<?> command) {
        return command.is(Trait.LOGS_IN) || command.is(Trait.FLUSHES_EVERYTHING);
    }

    private long sizeAfter(Part part) {
        long time = Math.max(1, executor.loop().now() - part.submittedAt);
        long work = Math.max(time - roundTrip, time / LEAST_WORK + 1);
        long wanted = executor.options().commandTimeout().toNanos() / PARTS_IN_TIMEOUT;
        double commands = (double) part.size() * wanted / work;
        return (long) Math.max(
                smallestPart(),
                Math.min(commands, (double) LARGEST_PART * executor.options().maxPendingCommands()));
    }

    private int smallestPart() {
        return Math.max(1, executor.options().maxPendingCommands() / PARTS_IN_BUDGET);
    }

    private final class Part extends PipelineRequest<Boolean> {
        private final int from;
        private final long submittedAt = executor.loop().now();

        Part(int from, int to) {
            super(executor, batch, from, to, batch.costOf(from, to).withAtMost(smallestPart()), () -> true);
            this.from = from;
        }

        /** Its reads must see the writes in other parts. */
        @Override
        public boolean suitsReplica() {
            return onlyReads;
        }

        @Override
        public void onProgress(long now, long ofConnection) {
            roundTrip = Math.min(roundTrip, Math.min(ofConnection, now - submittedAt));
            super.onProgress(now, ofConnection);
            PipelineFeeder.this.renewDeadline(now);
        }

        @Override
        public void finish() {
            if (isSettled()) {
                return;
            }
            super.finish();
            try {
                if (from + size() == batch.size()) {
                    PipelineFeeder.this.finish();
                } else {
                    submit(from + size(), sizeAfter(this));
                }
            } catch (Throwable thrown) {
                IoThread.noteError(thrown, PipelineFeeder.this);
                throw thrown;
            }
        }

        @Override
        protected RedisException exception(Failure failure, boolean written) {
            return failure.toException("Part of a pipeline", executor.endpoint(), written);
        }

        @Override
        protected void onFailed(Failure failure) {
            if (from == 0 && !mayHaveRun()) {
                PipelineFeeder.this.markUnwritten();
            }
            PipelineFeeder.this.fail(failure);
        }
    }
}
