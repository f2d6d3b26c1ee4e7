package io.arknet.redis.internal.call;

import io.arknet.redis.BatchResult;
import io.arknet.redis.Command;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.PipelineException;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Cost;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.status.DefaultBatchResult;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The commands of a pipeline or transaction, and their results. Filled by one thread, then answered by the IO thread. */
public final class Batch {
    /** What a command's place in a batch takes on the heap. */
    private static final int HEAP_PER_RESULT = 40;
    /** What each command's reply may retain without counting, so that the limit does not cap a batch's length. */
    private static final int FREE_BYTES_PER_REPLY = 256;

    private final List<QueuedResult<?>> results = new ArrayList<>();
    private final boolean raw;
    private final AtomicInteger answered = new AtomicInteger();
    private volatile @Nullable RedisException failure;
    private volatile @Nullable RedisFuture<?> handle;
    private volatile boolean complete;
    private boolean onlyErrors;
    /** The endpoint, if users' codecs are left to the thread that waits for the batch. */
    private @Nullable String deferredFrom;

    private boolean anyError;
    private long retainedBytes;
    private int sentFrom;
    private long retainedBefore;

    public Batch() {
        this.raw = false;
    }

    /** A pipeline whose results nobody reads. Raw commands' errors count too. */
    public static Batch keepingOnlyErrors() {
        Batch batch = new Batch();
        batch.onlyErrors = true;
        return batch;
    }

    /** A pipeline of raw commands, whose caller gets a list of replies. */
    public Batch(List<Command<Reply>> commands) {
        this.raw = true;
        for (Command<Reply> command : commands) {
            if (!CommandSpec.of(command).isRaw()) {
                throw new IllegalArgumentException("A raw pipeline takes commands from Command.of; use pipeline()");
            }
            add(command);
        }
    }

    public <T extends @Nullable Object> Queued<T> add(Command<T> command) {
        CommandSpec<T> spec = CommandSpec.of(command);
        if (spec.isEmpty()) {
            return unsent(spec);
        }
        QueuedResult<T> queued = new QueuedResult<>(this, spec);
        results.add(queued);
        return queued;
    }

    /** An empty command takes no place. Its result is there when the next command's is, or else the whole batch's. */
    private <T extends @Nullable Object> Queued<T> unsent(CommandSpec<T> command) {
        int next = results.size();
        T result = command.emptyResult();
        return () -> {
            requireAnswered(command, next < results.size() ? results.get(next) : null);
            return result;
        };
    }

    /** How many commands there are to send. */
    public int size() {
        return results.size();
    }

    public CommandSpec<?> command(int index) {
        return results.get(index).command();
    }

    /** Of the commands in a range, with their places for results. */
    Cost costOf(int from, int to) {
        return Cost.of(to - from, index -> command(from + index)).plusHeap((long) HEAP_PER_RESULT * (to - from));
    }

    /** Counts a reply against the limit, and returns the failure if that is passed. */
    @Nullable
    Failure retain(ReplyReader reply, int commands, long limit) {
        retainedBytes += Math.max(0, reply.retainedBytes() - (long) commands * FREE_BYTES_PER_REPLY);
        if (retainedBytes <= limit || onlyErrors) {
            return null;
        }
        return new Failure(
                ErrorCode.RESPONSE_LIMIT,
                "its replies exceed max_pipeline_response_bytes (" + limit + "); split it or raise the limit");
    }

    /** Gives a command its reply. A cluster's nodes answer in any order. */
    void answer(int index, ReplyReader reply, String endpoint) {
        int turn = answered.getPlain() + 1;
        QueuedResult<?> queued = results.get(index);
        if (onlyErrors) {
            queued.keepError(reply, endpoint, turn);
        } else {
            queued.accept(reply, endpoint, turn, deferredFrom != null);
        }
        anyError |= queued.error() != null;
        answered.setRelease(turn);
    }

    /** Runs it so that users' codecs decode on this thread, which is idle anyway, while the IO thread is everybody's. */
    BatchResult decodingHere(String endpoint, Supplier<BatchResult> run) {
        deferredFrom = endpoint;
        BatchResult result = run.get();
        boolean anyFailed = false;
        for (int i = 0; i < results.size(); i++) {
            anyFailed |= results.get(i).decodeDeferred();
        }
        anyError |= anyFailed;
        return anyFailed ? result() : result;
    }

    String endpoint() {
        return Objects.requireNonNull(deferredFrom);
    }

    /** The commands from this one on are about to be sent, perhaps again. All before it have been answered. */
    void forgetRepliesFrom(int index) {
        if (index > sentFrom) {
            sentFrom = index;
            retainedBefore = retainedBytes;
        }
        for (int i = index; i < answered.getPlain(); i++) {
            results.get(i).forget();
        }
        answered.setRelease(index);
        retainedBytes = retainedBefore;
    }

    boolean isAnswered(int index) {
        return results.get(index).isAmongFirst(answered.getPlain());
    }

    boolean anyCommandIs(Trait trait) {
        for (int i = 0; i < results.size(); i++) {
            if (command(i).is(trait)) {
                return true;
            }
        }
        return false;
    }

    /** Records why the remaining commands have no result, and returns the exception for the caller. */
    RedisException fail(RedisException cause) {
        RedisException reported = raw ? new PipelineException(cause, replies()) : cause;
        failure = reported;
        return reported;
    }

    /** Notes the future of an async execution, which its holder can complete without this batch being told. */
    public <T> RedisFuture<T> runningAs(RedisFuture<T> future) {
        handle = future;
        return future;
    }

    /** @param queued null to require the whole batch to have succeeded */
    void requireAnswered(CommandSpec<?> command, @Nullable QueuedResult<?> queued) {
        // The outcome is read first, so that a reply which came before it is seen.
        RedisFuture<?> future = handle;
        boolean done = future != null && future.isDone();
        RedisException failed = failure;
        if (queued == null ? complete && failed == null : queued.isAmongFirst(answered.get())) {
            return;
        }
        if (failed != null) {
            throw failed;
        }
        if (future != null && done) {
            String message = command + " has no result, because its batch was abandoned through its future.";
            throw new RedisException(ErrorCode.CANCELLED, future.mayHaveRun(), message, null);
        }
        throw new IllegalStateException("Execute the batch, and let it finish, first");
    }

    /** The result of a typed batch that got all its replies. */
    public BatchResult result() {
        complete = true;
        return new DefaultBatchResult(
                false,
                anyError
                        ? results.stream()
                                .map(QueuedResult::error)
                                .filter(Objects::nonNull)
                                .toList()
                        : List.of());
    }

    /** Throws the first command's error as the whole batch's, which may have run even if that command did not. */
    public static void requireNoError(BatchResult result, String kind) {
        if (!result.errors().isEmpty()) {
            RedisException error = result.errors().get(0);
            String message = error.getMessage() + " The " + kind + "'s other commands ran.";
            throw error instanceof ServerException server
                    ? new ServerException(server.error(), true, message, error)
                    : new RedisException(error.code(), true, message, error);
        }
    }

    /** Passes on each error with its command's index, and returns how many commands from the first have a reply. */
    public int forEachError(BiConsumer<Integer, RedisException> action) {
        int count = answered.get();
        int firstUnanswered = results.size();
        for (int i = 0; i < results.size(); i++) {
            QueuedResult<?> queued = results.get(i);
            if (!queued.isAmongFirst(count)) {
                firstUnanswered = Math.min(firstUnanswered, i);
            } else if (queued.error() != null) {
                action.accept(i, queued.error());
            }
        }
        return firstUnanswered;
    }

    /** The replies of a raw pipeline, up to the first that is missing. */
    public List<Reply> replies() {
        int count = answered.get();
        return results.stream()
                .takeWhile(queued -> queued.isAmongFirst(count))
                .map(queued -> (Reply) queued.value())
                .toList();
    }
}
