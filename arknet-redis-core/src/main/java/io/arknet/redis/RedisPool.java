package io.arknet.redis;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Shutdown;
import io.arknet.redis.internal.pool.Acquisition;
import io.arknet.redis.internal.pool.ConnectionPool;
import io.arknet.redis.internal.pool.Loan;
import io.arknet.redis.internal.pool.PoolSetup;
import io.arknet.redis.internal.topology.Topology;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lends connections, each to one borrower at a time, for commands that change a connection's state. Everything else is
 * faster on a {@link RedisClient}. Thread-safe; all its connections share one IO thread, which is its client's if it has one.
 *
 * <pre>{@code
 * try (Lease lease = pool.acquire()) {
 *     lease.sync().watch("balance");
 * }
 * }</pre>
 */
public class RedisPool implements AutoCloseable {
    private final ConnectOptions target;
    private final PoolSetup setup;
    private final ConnectionPool pool;
    private final Shutdown shutdown;
    private final Telemetry telemetry = new Telemetry();
    private final Function<Loan, Lease> toLease;
    private volatile boolean closed;

    // A subclass proxy, as for Spring's @Lazy, needs a constructor that is not private, and nothing final.
    RedisPool(
            Shutdown shutdown,
            ConnectOptions target,
            PoolSetup setup,
            ConnectionPool pool,
            UnaryOperator<RequestSink> leaseSinks) {
        this.toLease = loan -> new Lease(loan, leaseSinks.apply(loan), setup, telemetry);
        this.target = target;
        this.setup = setup;
        this.pool = pool;
        this.shutdown = shutdown;
    }

    /** A pool for a {@code redis://} or {@code rediss://} URL with default options. */
    public static RedisPool create(String url) {
        return create(ConnectOptions.fromUrl(url), ClientOptions.defaults(), PoolOptions.defaults());
    }

    /**
     * A pool that opens connections on demand, and belongs to no client. Beside a client with a local cache, use {@link
     * RedisClient#pool(PoolOptions)}.
     *
     * @param client the options for its connections, before the overrides in {@code options}
     * @throws IllegalArgumentException if a TLS file does not load
     */
    public static RedisPool create(ConnectOptions target, ClientOptions client, PoolOptions options) {
        return create(target, client, options, () -> new IoThread("pool"));
    }

    static RedisPool create(
            ConnectOptions target, ClientOptions client, PoolOptions options, Supplier<IoThread> thread) {
        return create(target, client, options, thread, UnaryOperator.identity());
    }

    /** A pool whose leases submit through what {@code leaseSinks} puts in front of their connection. */
    private static RedisPool create(
            ConnectOptions target,
            ClientOptions client,
            PoolOptions options,
            Supplier<IoThread> thread,
            UnaryOperator<RequestSink> leaseSinks) {
        ClientOptions effective = options.clientOptions(client);
        Function<IoThread, Topology> topologies = Topology.load(target, effective, InetAddress::getAllByName);
        IoThread io = thread.get();
        PoolSetup setup = new PoolSetup(io, target.endpoint(), options, effective);
        Topology topology = topologies.apply(io);
        ConnectionPool pool = new ConnectionPool(setup, topology, topology.dialers());
        Shutdown shutdown = new Shutdown(io, pool, () -> topology.terminate(Failure.CANCELLED));
        return new RedisPool(shutdown, target, setup, pool, leaseSinks);
    }

    /** A pool on a client's topology and IO thread. */
    static RedisPool create(ConnectOptions target, ClientParts client, PoolOptions options) {
        ClientOptions own = client.executor().options();
        UnaryOperator<RequestSink> leaseSinks = client.caches()::observing;
        if (!own.reconnect()) {
            // Such a client ends with its first connection, and its pool must outlive that.
            return create(target, own, options, () -> new IoThread("pool"), leaseSinks);
        }
        ClientOptions effective = options.clientOptions(own);
        DialerFactory dialers =
                DialerFactory.load(target, effective, InetAddress::getAllByName).apply(client.io());
        PoolSetup setup = new PoolSetup(client.io(), target.endpoint(), options, effective);
        ConnectionPool pool = new ConnectionPool(setup, client.topology(), dialers);
        return new RedisPool(client.router().shutdown().share(pool), target, setup, pool, leaseSinks);
    }

    /**
     * Waits for a lease, first come first served, for at most {@code acquire_timeout}. On a cluster it can run only commands without keys; see {@link #acquire(String)}.
     * An interrupt during the wait cancels it; one that was already set does not, and stays set.
     */
    public Lease acquire() {
        return acquire(setup.pool().acquireTimeout());
    }

    public Lease acquire(Duration timeout) {
        return requireNonNull(await(null, timeout, true));
    }

    /**
     * As {@link #acquire()}, for commands on this key. On a cluster the lease is on the key's primary, and takes any
     * key of the same slot; elsewhere the key makes no difference.
     */
    public Lease acquire(String key) {
        return acquire(Codec.utf8().encode(key));
    }

    /** As {@link #acquire(String)}, for a key as it is sent. */
    public Lease acquire(byte[] key) {
        return acquire(key, setup.pool().acquireTimeout());
    }

    public Lease acquire(byte[] key, Duration timeout) {
        return requireNonNull(await(key.clone(), timeout, true));
    }

    /** Takes an idle connection or opens one. Empty at once if it would have to wait for another's lease. */
    public Optional<Lease> tryAcquire(Duration timeout) {
        return Optional.ofNullable(await(null, timeout, false));
    }

    /** As {@link #acquire()}, without waiting. If it has to wait it completes on the IO thread; cancelling gives up its place. */
    public CompletableFuture<Lease> acquireAsync() {
        return acquireAsync(setup.pool().acquireTimeout());
    }

    public CompletableFuture<Lease> acquireAsync(Duration timeout) {
        return enqueue(null, timeout, true);
    }

    /** As {@link #acquire(String)}, without waiting. */
    public CompletableFuture<Lease> acquireAsync(String key) {
        return acquireAsync(Codec.utf8().encode(key), setup.pool().acquireTimeout());
    }

    public CompletableFuture<Lease> acquireAsync(byte[] key, Duration timeout) {
        return enqueue(key.clone(), timeout, true);
    }

    /** Runs read-then-write transactions on text, each on a lease. */
    public Optimistic<String, String> optimistic() {
        return optimistic(Codec.utf8());
    }

    public <V> Optimistic<String, V> optimistic(Codec<V> values) {
        return optimistic(Codec.utf8(), values);
    }

    public <K, V> Optimistic<K, V> optimistic(Codec<K> keys, Codec<V> values) {
        return new Optimistic<>(this, new Codecs<>(keys, values), Optimistic.DEFAULT_MAX_ATTEMPTS);
    }

    /** Reports later acquisitions and calls on leases, for as long as the pool lives. */
    public void addListener(RedisListener listener) {
        telemetry.add(listener);
    }

    public ConnectOptions connectOptions() {
        return target;
    }

    public PoolDiagnostics diagnostics() {
        return pool.diagnostics();
    }

    /** As {@link RedisClient#close()}. It also fails waiting acquisitions and closes leased connections. */
    @Override
    public void close() {
        shutdown.close();
        closed = true;
    }

    /** As {@link #closeAndWait(Duration)} with {@link RedisClient#DEFAULT_GRACE}. */
    public void closeAndWait() {
        closeAndWait(RedisClient.DEFAULT_GRACE);
    }

    /**
     * As {@link RedisClient#closeAndWait(Duration)}, for the calls of every lease. It does not wait for leases to be
     * returned; those still held refuse further calls.
     */
    public void closeAndWait(Duration grace) {
        shutdown.closeAndWait(grace);
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    @Override
    public String toString() {
        return "RedisPool[" + setup.endpoint() + "]";
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback only reports.
    private CompletableFuture<Lease> enqueue(byte @Nullable [] key, Duration timeout, boolean mayQueue) {
        long since = setup.loop().now();
        long deadline = Deadlines.after(since, Deadlines.positive(timeout));
        CompletableFuture<Lease> lease = pool.acquire(key, deadline, mayQueue, toLease);
        // One that may not queue says nothing of how long borrowers wait.
        try {
            if (mayQueue && telemetry.isOn()) {
                lease.whenComplete(
                        (granted, thrown) -> telemetry.acquired(setup.loop().now() - since, thrown));
            }
        } catch (Error thrown) {
            ((Acquisition<?>) lease).callerHasLeft = true;
            throw thrown;
        }
        return lease;
    }

    private @Nullable Lease await(byte @Nullable [] key, Duration timeout, boolean mayQueue) {
        Callbacks.requireMayBlock();
        // Asked before it queues, since an interrupt from then on is meant for this wait.
        boolean interruptedBefore = Thread.currentThread().isInterrupted();
        CompletableFuture<Lease> acquisition = enqueue(key, timeout, mayQueue);
        try {
            return awaitLease(acquisition, timeout, interruptedBefore);
        } catch (Error thrown) {
            ((Acquisition<?>) acquisition).callerHasLeft = true;
            throw thrown;
        }
    }

    private @Nullable Lease awaitLease(
            CompletableFuture<Lease> acquisition, Duration timeout, boolean interruptedBefore) {
        // An interrupt that is already set cancels nothing, so that a finally block can still release a lock.
        boolean interrupted = interruptedBefore && Thread.interrupted();
        try {
            acquisition.get(Deadlines.positive(timeout), TimeUnit.NANOSECONDS);
        } catch (InterruptedException e) {
            interrupted = true;
            acquisition.completeExceptionally(setup.exception(Failure.INTERRUPTED));
        } catch (TimeoutException e) {
            acquisition.completeExceptionally(pool.timedOut());
        } catch (ExecutionException e) {
            // Thrown below.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
        try {
            // A lease that was granted just as we gave up is the caller's, or it would be lost.
            return acquisition.join();
        } catch (CompletionException e) {
            throw (RedisException) requireNonNull(e.getCause()).fillInStackTrace();
        }
    }
}
