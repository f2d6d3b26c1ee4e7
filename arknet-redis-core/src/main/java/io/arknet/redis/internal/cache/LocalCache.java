package io.arknet.redis.internal.cache;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CacheStats;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.cache.Entry.Waiter;
import io.arknet.redis.internal.cache.Nodes.Node;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.status.DefaultCacheStats;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Replies by key and command, as bytes.
 *
 * <p>One rule keeps it from going stale: an entry is put in <em>before</em> its request is sent, and the reply only
 * fills that entry. So whatever says that a key has changed, and whenever, removes the entry, and no reply that was
 * already on its way can bring it back. {@link Freshness} covers the time in which such a notice may be missing.
 */
public final class LocalCache implements RequestSink, Recoverable {
    private static final Failure TIMED_OUT =
            new Failure(ErrorCode.TIMEOUT, "the request that it shares had no reply in time; allow the call longer");
    private static final Failure LOST = new Failure(ErrorCode.DISCONNECTED, "the connection was lost; read again");
    private static final Failure BROKEN = new Failure(
            ErrorCode.DISCONNECTED, "the JVM ran out of stack or heap during the request that it shares; read again");
    private static final long DEADLINE_SLACK = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long REFUSAL_MEMORY = TimeUnit.MINUTES.toNanos(10);
    private static final long NO_SUCH_KEY = -2;
    private static final long OVERHEAD_PER_ENTRY = 200;
    private static final int OVERHEAD_PER_ARGUMENT = 80;

    private record Location(Node node, List<ByteBuffer> question) {}

    private record Flight(Location location, Fetch fetch) {}

    private final CacheOptions options;
    private final CommandExecutor client;
    private final RequestSink primaries;
    /** The shared connection to a key's primary, if there is one now. */
    private final Function<byte[], @Nullable Connection> connectionFor;

    private final Freshness freshness;
    private final ThreadLocal<ThreadCalls> threads;
    private final BooleanSupplier closed;
    private final Nodes nodes;
    private final LongAdder hits = new LongAdder();
    private final LongAdder misses = new LongAdder();
    private final LongAdder invalidations = new LongAdder();
    private final AtomicInteger asyncWaiting = new AtomicInteger();
    /** Until then reads go to the server untracked, because it has refused to track them. */
    private volatile long refusedUntil;

    private final AtomicBoolean refusalLogged = new AtomicBoolean();
    private final Map<Entry, Flight> underWay = new ConcurrentHashMap<>();
    private volatile boolean anyBroken;

    LocalCache(
            CacheOptions options,
            CommandExecutor client,
            RequestSink primaries,
            Function<byte[], @Nullable Connection> connectionFor,
            Freshness freshness,
            ThreadLocal<ThreadCalls> threads,
            BooleanSupplier closed) {
        this.options = options;
        this.client = client;
        this.primaries = primaries;
        this.connectionFor = connectionFor;
        this.freshness = freshness;
        this.threads = threads;
        this.closed = closed;
        this.nodes = new Nodes(options);
    }

    @Override
    public void submit(Request<?> request) {
        if (closed.getAsBoolean() || !(request instanceof SingleRequest<?> read) || !isCacheable(read.command(0))) {
            client.sink().submit(request);
        } else if (!serve(read)) {
            primaries.submit(read);
        }
    }

    @Override
    public boolean answerLocally(Request<?> request) {
        if (closed.getAsBoolean() || !(request instanceof SingleRequest<?> read) || !isCacheable(read.command(0))) {
            return false;
        }
        Node node = nodes.find(keyOf(read.command(0)));
        if (node == null) {
            return false;
        }
        Entry entry = node.entries.get(argumentsOf(read.command(0)));
        return entry != null
                && threads.get().mayUse(entry)
                && answerFrom(node, entry, read, client.loop().now());
    }

    private static boolean isCacheable(CommandSpec<?> command) {
        return command.isReadOnly() && command.onlyKey() >= 0 && command.is(Trait.CACHEABLE);
    }

    private static ByteBuffer keyOf(CommandSpec<?> command) {
        return ByteBuffer.wrap(command.argument(command.onlyKey()));
    }

    /** False if the read must go to the server by itself. */
    private boolean serve(SingleRequest<?> read) {
        if (client.loop().now() < refusedUntil) {
            misses.increment();
            return false;
        }
        ThreadCalls thread = threads.get();
        if (thread.isBehindPipeline()) {
            misses.increment();
            return false; // Other threads would join its fetch, and wait for the pipeline too.
        }
        CommandSpec<?> command = read.command(0);
        Node node = nodes.findOrAdd(keyOf(command));
        Location location = new Location(node, argumentsOf(command));
        long now = client.loop().now();
        Waiter waiter = new Waiter(read, thread.writesFromNow());
        Entry entry = node.entries.get(location.question());
        if (entry != null && !isUsable(entry, now)) {
            remove(location, entry);
            entry = null;
        }
        if (entry == null) {
            // Others will share the request, so one caller's haste must not cut it short.
            long deadline = Math.max(
                    read.deadline(), Deadlines.after(now, client.options().commandTimeout()));
            entry = fetchUnlessPresent(
                    location, new Entry(waiter, thread, now, deadline, freshness.generation()), read);
            if (entry == null) {
                return true;
            }
        }
        if (!thread.mayUse(entry)) {
            misses.increment();
            return false;
        }
        return answerFrom(node, entry, read, now) || join(entry, waiter, now) || answerFrom(node, entry, read, now);
    }

    private boolean isUsable(Entry entry, long now) {
        Entry.Value value = entry.value();
        return value == null
                ? !entry.broken && now < entry.fetchDeadline() && freshness.mayJoin(entry)
                : now < value.expiry() && freshness.mayServe(entry, value.source(), now);
    }

    private static List<ByteBuffer> argumentsOf(CommandSpec<?> command) {
        List<ByteBuffer> arguments = new ArrayList<>(command.argumentCount());
        for (int i = 0; i < command.argumentCount(); i++) {
            arguments.add(ByteBuffer.wrap(command.argument(i)));
        }
        return arguments;
    }

    private boolean answerFrom(Node node, Entry entry, SingleRequest<?> read, long now) {
        Entry.Value value = entry.value();
        // In this order: the reply that vouches for the entry may have come behind a notice that removed it.
        if (value == null || !isUsable(entry, now) || nodes.find(node.key) != node) {
            return false;
        }
        hits.increment();
        nodes.noteHit(node);
        read.answerWith(value.reply().share());
        return true;
    }

    /** An async read ends with the request that it joins, so that must last nearly as long as its own would. */
    private boolean join(Entry entry, Waiter waiter, long now) {
        SingleRequest<?> read = waiter.read();
        ClientOptions limits = client.options();
        boolean suits = read.isAwaited()
                || (asyncWaiting.get() < limits.maxPendingCommands()
                        && read.deadline() - entry.fetchDeadline()
                                < limits.commandTimeout().toNanos() / 10);
        boolean joined = suits && entry.value() == null && isUsable(entry, now) && entry.join(waiter);
        if (joined) {
            noteMiss(read, entry);
        }
        return joined;
    }

    /** A blocking caller watches its own deadline; an async one with a short timeout needs a timer. */
    @SuppressWarnings("FutureReturnValueIgnored") // Once the loop has stopped there is no timer to cancel.
    private void noteMiss(SingleRequest<?> read, Entry entry) {
        misses.increment();
        if (read.isAwaited()) {
            return;
        }
        asyncWaiting.incrementAndGet();
        if (read.deadline() < entry.fetchDeadline() - DEADLINE_SLACK) {
            Loop loop = client.loop();
            try {
                Alarm alarm = new Alarm(loop, () -> read.abandon(TIMED_OUT));
                loop.execute(() -> alarm.ringBy(read.deadline()));
                read.whenComplete((value, failure) -> loop.execute(alarm::cancel));
            } catch (RejectedExecutionException stopped) {
                // The client has closed, which fails the shared request and so this one.
            }
        }
    }

    /** Returns the entry that another caller has put in first, if any. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback takes every outcome.
    private @Nullable Entry fetchUnlessPresent(Location location, Entry fresh, SingleRequest<?> read) {
        Fetch fetch = new Fetch(read.command(0), client.endpoint());
        fetch.prepare(fresh.fetchDeadline(), null);
        fetch.whenComplete((result, failure) -> onFetchEnded(location, fresh, result, failure));
        try {
            underWay.put(fresh, new Flight(location, fetch));
            Entry present = location.node().entries.putIfAbsent(location.question(), fresh);
            if (present != null) {
                underWay.remove(fresh);
                return present;
            }
            noteMiss(read, fresh);
            primaries.submit(fetch);
            fresh.queuedAt = client.loop().now();
            return null;
        } catch (Throwable exhausted) {
            fresh.broken = true;
            anyBroken = true;
            throw exhausted;
        }
    }

    private void onFetchEnded(
            Location location, Entry entry, Fetch.@Nullable Result result, @Nullable Throwable failure) {
        try {
            if (result == null) {
                discard(location, entry);
                release(entry, waiter -> retryOrFail(waiter, Objects.requireNonNull(failure)));
                return;
            }
            store(location, entry, result);
            release(entry, waiter -> {
                if (result.refused() && waiter.read().isAwaited()) {
                    primaries.submit(waiter.read()); // On its own it is tried again.
                } else {
                    waiter.read().answerWith(result.reply().share());
                }
            });
        } catch (Throwable exhausted) {
            entry.broken = true;
            anyBroken = true;
        }
    }

    @SuppressWarnings("ByteBufferBackingArray") // A key wraps a whole array.
    private void store(Location location, Entry entry, Fetch.Result result) {
        if (result.trackingError() != null && !result.refused() && refusalLogged.compareAndSet(false, true)) {
            String message = "Nothing is cached unless the server allows CLIENT TRACKING, CLIENT CACHING and PTTL: "
                    + ServerErrors.withoutArguments(result.trackingError());
            Log.warn("io.arknet.redis.CachedClient", message, null);
        }
        if (result.trackingRefused()) {
            refusedUntil = client.loop().now() + REFUSAL_MEMORY;
        }
        long life = options.maxAge().toNanos();
        if (result.millisToLive() >= 0) {
            life = Math.min(life, TimeUnit.MILLISECONDS.toNanos(result.millisToLive()));
        }
        // When a slot moves, its old node reports the keys that leave, but not those that it never had.
        boolean unwatched = result.millisToLive() == NO_SUCH_KEY && client.mode() == ConnectionMode.CLUSTER;
        Connection connection = connectionFor.apply(location.node().key.array());
        if (result.trackingError() != null
                || result.reply().isError()
                || unwatched
                || life == 0
                || connection == null) {
            discard(location, entry);
            return;
        }
        long expiry = Deadlines.after(entry.askedAt(), life);
        Source source = freshness.sourceFor(connection);
        source.confirm(entry.askedAt());
        source.keepConfirmedUntil(expiry);
        long bytes = OVERHEAD_PER_ENTRY + result.reply().size();
        for (ByteBuffer argument : location.question()) {
            bytes += OVERHEAD_PER_ARGUMENT + argument.capacity();
        }
        Entry.Value value = new Entry.Value(result.reply(), source, expiry, bytes);
        // In one step with its removal, so that the bytes are counted exactly while it is there.
        location.node().entries.computeIfPresent(location.question(), (question, present) -> {
            if (present == entry) {
                location.node().bytes.addAndGet(value.bytes());
                entry.fill(value);
            }
            return present;
        });
        nodes.weigh(location.node());
    }

    /**
     * On its own a read waits for room in the budget and for a new connection, until its own deadline. An async one
     * goes only ahead of its caller's later writes; one of those can slip in while it is being submitted.
     */
    private void retryOrFail(Waiter waiter, Throwable thrown) {
        SingleRequest<?> read = waiter.read();
        RedisException failure = (RedisException) thrown;
        boolean lost =
                failure.code() == ErrorCode.DISCONNECTED && client.options().reconnect();
        if (read.isSettled()) {
            return;
        }
        if (read.isAwaited() && (lost || !failure.mayHaveRun() || failure.code() == ErrorCode.TIMEOUT)) {
            primaries.submit(read);
        } else if (lost && !waiter.overtaken().getAsBoolean()) {
            primaries.submit(read);
            if (waiter.overtaken().getAsBoolean()) {
                read.abandon(LOST);
            }
        } else {
            read.failLike(failure);
        }
    }

    private void release(Entry entry, Consumer<Waiter> outcome) {
        int async = 0;
        for (Waiter waiter : entry.close()) {
            async += waiter.read().isAwaited() ? 0 : 1;
            outcome.accept(waiter);
        }
        if (entry.dropWaiters()) {
            asyncWaiting.addAndGet(-async);
        }
        underWay.remove(entry);
    }

    /** Fails the reads that wait for a fetch which an error has cut short. */
    @Override
    public void poll() {
        nodes.catchUp();
        if (anyBroken) {
            anyBroken = false;
            nodes.reset();
            underWay.forEach((entry, flight) -> {
                if (entry.broken) {
                    discard(flight.location(), entry);
                    release(entry, waiter -> waiter.read().abandon(BROKEN));
                }
            });
        }
    }

    /** A notice may have been lost, and so may the callback of a fetch. */
    @Override
    public void recover() {
        freshness.voidAll();
        underWay.forEach((entry, flight) -> {
            if (flight.fetch().isSettled()) {
                entry.broken = true;
            }
        });
        anyBroken = true;
        poll();
    }

    void terminate() {
        poll();
        nodes.reset();
    }

    private void discard(Location location, Entry entry) {
        remove(location, entry);
        nodes.removeIfEmpty(location.node());
    }

    private static void remove(Location location, Entry entry) {
        if (location.node().entries.remove(location.question(), entry)) {
            Entry.Value value = entry.value();
            location.node().bytes.addAndGet(value == null ? 0 : -value.bytes());
        }
    }

    public CacheStats stats() {
        return new DefaultCacheStats(hits.sum(), misses.sum(), invalidations.sum(), nodes.bytes());
    }

    public void clear() {
        nodes.clear();
    }

    void forget(byte[] key) {
        if (nodes.remove(ByteBuffer.wrap(key))) {
            invalidations.increment();
        }
    }
}
