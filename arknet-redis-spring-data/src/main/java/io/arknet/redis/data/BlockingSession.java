package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.ServerException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.core.Cursor;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The state of one blocking connection, which decides when and where a command runs: at once or with its pipeline or
 * transaction, and on the shared connection or a lease. For one thread at a time.
 */
final class BlockingSession implements Session {
    private final RedisClient client;
    private final RedisPool pool;
    private final CommandRunner shared;
    private final BlockedCall blocked = new BlockedCall();
    private @Nullable Pipeline pipeline;
    private @Nullable Transaction transaction;

    /** Never executed. It is given each call of the transaction, and refuses those that the client would. */
    private @Nullable RedisBatch<?, ?> dryRun;

    private @Nullable ConnectOptions slotless;
    private @Nullable Lease lease;
    private @Nullable SlotWatch slotWatch;
    private boolean watching;
    private boolean keepsLease;
    private boolean closed;

    /** Whether the lease or the open pipeline has a write for a {@code WAIT} to vouch for. */
    private boolean hasWritten;

    BlockingSession(RedisClient client, RedisPool pool) {
        this(client, pool, client);
    }

    private BlockingSession(RedisClient client, RedisPool pool, CommandRunner shared) {
        this.client = client;
        this.pool = pool;
        this.shared = shared;
    }

    /** A session of its own for calls to one node of a cluster. */
    BlockingSession on(String endpoint) {
        return aside(client.node(endpoint));
    }

    /** As {@link #on}, for a node without slots. The client has no connection to it, so each command opens one. */
    BlockingSession onSlotless(String endpoint, String host, int port) {
        BlockingSession session = on(endpoint);
        session.slotless = client.connectOptions().toBuilder()
                .cluster(null)
                .discoverCluster(false)
                .readFrom(ReadFrom.PRIMARY)
                .availabilityZone(null)
                .host(host)
                .port(port)
                .build();
        return session;
    }

    /** A session of its own for calls to whichever node the client chooses. */
    BlockingSession aside() {
        return aside(client);
    }

    private BlockingSession aside(CommandRunner runner) {
        if (defers()) {
            throw new InvalidDataAccessApiUsageException(
                    "A command about a cluster's nodes cannot be part of a pipeline or transaction");
        }
        return new BlockingSession(client, pool, runner);
    }

    @Override
    public RedisClient client() {
        return client;
    }

    @Override
    public RedisPool pool() {
        return pool;
    }

    CommandRunner runner() {
        return lease == null ? shared : lease;
    }

    boolean isPipelined() {
        return pipeline != null;
    }

    @Override
    public boolean isQueueing() {
        return transaction != null;
    }

    @Override
    public boolean defers() {
        return pipeline != null || transaction != null;
    }

    boolean isClosed() {
        return closed;
    }

    /** Runs a command at once, whatever is open. */
    <T extends @Nullable Object> T runNow(Command<T> command) {
        try {
            return command.mayBlock() ? blocked.run(() -> send(command)) : send(command);
        } catch (RedisException e) {
            throw Failures.translate(e);
        }
    }

    private <T extends @Nullable Object> T send(Command<T> command) {
        if (slotless != null) {
            try (RedisClient node = RedisClient.connect(slotless, client.options())) {
                return node.call(command);
            }
        }
        return slotWatch == null ? runner().call(command) : slotWatch.call(command);
    }

    @Override
    public <T extends @Nullable Object, R extends @Nullable Object> @Nullable R call(
            Command<T> command, Function<T, R> converter) {
        admit(command);
        if (defers()) {
            defer(new Call<>(command, converter));
            return null;
        }
        return Call.convert(command, runNow(command), converter);
    }

    @Override
    public <T extends @Nullable Object> @Nullable T callUnreported(Command<T> command) {
        admit(command);
        if (defers()) {
            defer(new Call<>(command, null));
            return null;
        }
        return runNow(command);
    }

    @Override
    public void runAlone(Consumer<CommandRunner> step) {
        if (pipeline != null) {
            pipeline.addStep(step);
        } else {
            callAlone(runner -> {
                step.accept(runner);
                return true;
            });
        }
    }

    @Override
    public <R extends @Nullable Object> @Nullable R callAlone(Function<CommandRunner, R> step) {
        if (pipeline != null) {
            pipeline.addStepWithResult(step);
            return null;
        }
        try {
            return step.apply(runner());
        } catch (RedisException e) {
            throw Failures.translate(e);
        }
    }

    @Override
    public <T> Cursor<T> scan(Pages<?, T> pages) {
        if (defers()) {
            throw new InvalidDataAccessApiUsageException("A scan cannot be part of a pipeline or transaction");
        }
        return new PagedCursor<>(this, pages).open();
    }

    void openPipeline() {
        if (pipeline == null) {
            pipeline = new Pipeline();
            hasWritten &= lease != null;
        }
    }

    List<@Nullable Object> closePipeline() {
        Pipeline ending = pipeline;
        pipeline = null;
        try {
            return ending == null ? new ArrayList<>() : ending.run(runner());
        } finally {
            returnUnneededLease();
        }
    }

    void multi() {
        if (transaction == null) {
            transaction = new Transaction();
            probeBeforeCommit();
        }
    }

    @Nullable
    List<@Nullable Object> exec() {
        Transaction ending = transaction;
        if (ending == null) {
            refuseWithoutMulti("EXEC");
            return null;
        }
        SlotWatch guard = watching ? slotWatch : null;
        transaction = null;
        dryRun = null;
        watching = false;
        try {
            return this.<@Nullable List<@Nullable Object>>callAlone(
                    runner -> guard == null ? ending.run(runner) : guard.run(ending));
        } finally {
            returnUnneededLease();
        }
    }

    void discard() {
        if (transaction == null) {
            refuseWithoutMulti("DISCARD");
        } else {
            transaction = null;
            dryRun = null;
            unwatch();
        }
    }

    void watch(byte[][] keys) {
        if (transaction != null) {
            throw new InvalidDataAccessApiUsageException("WATCH must come before MULTI");
        }
        Command<Void> watch = CommandGroup.build(() -> COMMANDS.watch(keys));
        if (keys.length == 0) {
            throw new RedisSystemException("WATCH needs at least one key", null);
        }
        Lease held = takeLease(keys[0]);
        if (slotWatch == null && isOnCluster()) {
            slotWatch = new SlotWatch(keys[0], held, client);
        }
        watching = true;
        SlotWatch guard = slotWatch;
        if (guard == null) {
            callUnreported(watch);
        } else {
            runAlone(any -> guard.watch(watch));
        }
        if (pipeline != null) {
            // Sent at the pipeline's end, it would miss every write that others make until then.
            pipeline.flush(held);
        }
    }

    void unwatch() {
        // Inside MULTI the server would queue it, to run when EXEC has already checked the keys.
        if (watching && transaction == null) {
            watching = false;
            if (keepsLease || pipeline != null) {
                callUnreported(COMMANDS.unwatch());
            }
            returnUnneededLease();
        }
    }

    @Override
    public void keepLease() {
        if (isOnCluster()) {
            throw new InvalidDataAccessApiUsageException(
                    "The command changes one connection's state, and on a cluster calls use many; set client_name, "
                            + "or take a lease with RedisPool.acquire(key)");
        }
        takeLease(null);
        keepsLease = true;
    }

    /** Sends what an open pipeline holds, which its caller takes for written, and drops an open transaction. */
    void close() {
        closed = true;
        blocked.close();
        transaction = null;
        try {
            if (pipeline != null) {
                closePipeline();
            }
        } finally {
            // It stays the runner: a later call must fail, not carry on in another database or without its WATCH.
            if (lease != null) {
                lease.release();
            }
        }
    }

    private void admit(Command<?> command) {
        if (transaction != null) {
            checkQueueing(command);
        } else if (command.awaitsDurability()) {
            keepWithItsWrites(command);
        }
        // Under a cluster's WATCH, a lone write goes through the client.
        hasWritten |= command.mayWrite() && (defers() || slotWatch == null);
    }

    /**
     * Refuses a call as it is queued, and keeps those before it. A transaction manager calls {@code exec()} after the
     * commit, where an exception is only logged.
     */
    private void checkQueueing(Command<?> command) {
        if (dryRun == null) {
            // A cluster's rules are its client's, and a WATCH has tied the transaction to its key's slot.
            dryRun = (isOnCluster() ? client : runner()).transaction().failFast();
            if (slotWatch != null) {
                dryRun.call(COMMANDS.exists(slotWatch.key()));
            }
        }
        try {
            dryRun.call(command);
        } catch (RedisException e) {
            throw Failures.translate(e);
        }
    }

    /** The client judges a lone {@code WAIT} and one in a plain pipeline. It trusts one on a lease. */
    private void keepWithItsWrites(Command<?> wait) {
        if (lease == null && (pipeline == null || !pipeline.hasLoneStep())) {
            return;
        }
        if (!hasWritten || (lease == null && isOnCluster())) {
            String message = wait + " covers only its own connection's writes; put it in their pipeline. On a cluster,"
                    + " a transaction in that pipeline needs a WATCH. It did not run.";
            throw Failures.translate(new RedisException(ErrorCode.UNSUPPORTED_COMMAND, false, message, null));
        }
        takeLease(null);
    }

    private <T extends @Nullable Object> void defer(Call<T> call) {
        if (transaction != null) {
            boolean first = transaction.isEmpty();
            transaction.add(call);
            if (first && lease == null && pipeline == null && !client.status().connected()) {
                probeOrForget(transaction);
            }
        } else {
            requireNonNull(pipeline).add(call);
        }
    }

    /** A call that throws must not run later. */
    private void probeOrForget(Transaction started) {
        transaction = new Transaction();
        started.probe(shared, isOnCluster());
        transaction = started;
    }

    /** A transaction manager calls {@code exec()} after the commit, where an exception is only logged. */
    private void probeBeforeCommit() {
        if (TransactionSynchronizationManager.isSynchronizationActive()) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void beforeCommit(boolean readOnly) {
                    if (transaction != null && !transaction.isEmpty()) {
                        transaction.probe(runner(), isOnCluster());
                    }
                }
            });
        }
    }

    private void refuseWithoutMulti(String command) {
        runAlone(runner -> {
            String error = "ERR " + command + " without MULTI";
            throw new ServerException(error, false, error, null);
        });
    }

    private Lease takeLease(byte @Nullable [] key) {
        if (closed) {
            throw Failures.closedConnection();
        }
        try {
            if (lease == null) {
                lease = key == null ? pool.acquire() : pool.acquire(key);
                hasWritten &= pipeline != null;
                dryRun = null; // A lease takes commands that the client does not.
            }
            return lease;
        } catch (RedisException e) {
            throw Failures.translate(e);
        }
    }

    private void returnUnneededLease() {
        if (lease != null && !watching && !keepsLease && !defers()) {
            lease.release();
            lease = null;
            slotWatch = null;
        }
    }
}
