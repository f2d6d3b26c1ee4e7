package io.arknet.redis;

import io.arknet.redis.internal.cache.Caches;
import io.arknet.redis.internal.cache.LocalCache;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.cluster.Cluster;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.pubsub.Subscriptions;
import io.arknet.redis.internal.routing.Router;
import java.net.InetAddress;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A client for a server or a cluster: one connection to each server, which any number of threads share, and one IO thread. Make one and keep it.
 *
 * <pre>{@code
 * RedisClient client = RedisClient.connect("redis://localhost:6379");
 * client.sync().set("greeting", "hello");
 * client.closeAndWait();
 * }</pre>
 *
 * <p>It replaces a lost connection by itself, and never sends a command again that may have run.
 */
public class RedisClient extends CommandRunner implements AutoCloseable {
    /** How long {@link #closeAndWait()} lets accepted requests finish. */
    public static final Duration DEFAULT_GRACE = Duration.ofSeconds(10);

    private final CommandExecutor executor;
    private final ConnectOptions target;
    private final Router router;
    private final Subscriptions subscriptions;
    private final Caches caches;
    private final ClientPools pools;

    // A subclass proxy, as for Spring's @Lazy, needs a constructor that is not private, and nothing final.
    RedisClient(ConnectOptions target, ClientParts parts) {
        super(parts.executor());
        this.target = target;
        this.executor = parts.executor();
        this.router = parts.router();
        this.subscriptions = parts.subscriptions();
        this.caches = parts.caches();
        this.pools = new ClientPools(options -> RedisPool.create(target, parts, options));
    }

    /** Connects to a {@code redis://} or {@code rediss://} URL with default options. */
    public static RedisClient connect(String url) {
        return connect(ConnectOptions.fromUrl(url));
    }

    public static RedisClient connect(ConnectOptions target) {
        return connect(target, ClientOptions.defaults());
    }

    /**
     * Connects, and waits for the handshake. If that fails, nothing is left running.
     *
     * @throws HandshakeException if the server definitely refuses
     * @throws RedisException if it cannot be reached within {@code connect_timeout}
     * @throws IllegalArgumentException if a TLS file does not load
     */
    public static RedisClient connect(ConnectOptions target, ClientOptions options) {
        Callbacks.requireMayBlock();
        RedisClient client = create(target, options);
        try {
            return client.connectOnce().get();
        } catch (ExecutionException e) {
            client.router.shutdown().closeAndJoin();
            throw (RedisException) Objects.requireNonNull(e.getCause()).fillInStackTrace();
        } catch (InterruptedException e) {
            client.close();
            Thread.currentThread().interrupt();
            String message = "Connecting to " + target.endpoint() + " was interrupted.";
            throw new RedisException(ErrorCode.CANCELLED, false, message, e);
        }
    }

    public static CompletableFuture<RedisClient> connectAsync(String url) {
        return connectAsync(ConnectOptions.fromUrl(url), ClientOptions.defaults());
    }

    /** As {@link #connect(ConnectOptions, ClientOptions)}, without waiting. Cancelling gives the attempt up. */
    public static CompletableFuture<RedisClient> connectAsync(ConnectOptions target, ClientOptions options) {
        return create(target, options).connectOnce();
    }

    /**
     * Returns a client at once that connects in the background and, unless {@code reconnect} is false, keeps trying.
     * Calls wait for the connection within their own deadline.
     *
     * @throws IllegalArgumentException if a TLS file does not load
     */
    public static RedisClient start(ConnectOptions target, ClientOptions options) {
        return create(target, options).begin();
    }

    static RedisClient start(
            ConnectOptions target, ClientOptions options, Supplier<IoThread> thread, SocketDialer.Resolver resolver) {
        return create(target, options, thread, resolver).begin();
    }

    private static RedisClient create(ConnectOptions target, ClientOptions options) {
        return create(target, options, () -> new IoThread("client"), InetAddress::getAllByName);
    }

    private static RedisClient create(
            ConnectOptions target, ClientOptions options, Supplier<IoThread> thread, SocketDialer.Resolver resolver) {
        return new RedisClient(target, ClientParts.of(target, options, thread, resolver));
    }

    private RedisClient begin() {
        router.start();
        return this;
    }

    /** The closing is arranged before the attempt starts, so that a wrong password is never sent a second time. */
    @SuppressWarnings("FutureReturnValueIgnored") // The callback only cleans up.
    private CompletableFuture<RedisClient> connectOnce() {
        CompletableFuture<RedisClient> connected = router.reporter().firstAttempt(this);
        connected.whenComplete((delivered, failure) -> {
            if (delivered != this) {
                close();
            }
        });
        router.start();
        return connected;
    }

    /** The outcome of the first attempt to connect, for a client from {@link #start}. */
    public CompletableFuture<Void> firstConnection() {
        return router.reporter().firstAttempt(null);
    }

    /** Subscribes to text messages. */
    public RedisPubSub<String, String> pubSub() {
        return pubSub(Codec.utf8());
    }

    public <V> RedisPubSub<String, V> pubSub(Codec<V> payloads) {
        return pubSub(Codec.utf8(), payloads);
    }

    public <K, V> RedisPubSub<K, V> pubSub(Codec<K> channels, Codec<V> payloads) {
        return new RedisPubSub<>(
                executor.withSink(subscriptions),
                subscriptions,
                new Codecs<>(channels, payloads),
                RedisPubSub.DEFAULT_BUFFER_BYTES,
                subscriptions.listeners().ownThreads());
    }

    /** As {@link #cached(CacheOptions)} with {@link CacheOptions#defaults()}. */
    public CachedClient cached() {
        return cached(CacheOptions.defaults());
    }

    /**
     * This client with a local cache in front. Equal options give the same cache. It needs Caffeine on the classpath.
     *
     * @throws IllegalStateException under RESP2, in which the server cannot report changes on this connection
     */
    public CachedClient cached(CacheOptions bounds) {
        if (target.protocol() != Protocol.RESP3) {
            throw new IllegalStateException("A local cache needs protocol: resp3");
        }
        LocalCache cache = caches.get(bounds, executor, router::submitToPrimary, router::sharedConnectionFor);
        return new CachedClient(executor.withSink(cache), cache);
    }

    /** This client's pool with {@link PoolOptions#defaults()}: the same one each time, until that is closed. */
    public RedisPool pool() {
        return pools.shared();
    }

    /**
     * A new pool for this client's server and options, on this client's IO thread. What its leases write shows at once
     * in this client's local caches. Closing the client closes the pool in the same way; closing the pool leaves the
     * client alone.
     *
     * @throws IllegalArgumentException if a TLS file does not load
     */
    public RedisPool pool(PoolOptions options) {
        return pools.create(options);
    }

    /**
     * Runs commands on one node of a cluster, such as {@code INFO}. Nothing is redirected, split or sent to other nodes.
     *
     * @param endpoint as {@link ClusterStatus} lists it; calls fail if the cluster has no such node
     * @throws IllegalStateException unless this is the client of a cluster
     */
    public CommandRunner node(String endpoint) {
        if (!(router.current() instanceof Cluster cluster)) {
            throw new IllegalStateException("Only the client of a cluster has nodes to choose from");
        }
        Address address = Address.parse(endpoint);
        RequestSink sink = caches.observing(request -> cluster.submitTo(address, request));
        return new CommandRunner(executor.withSink(sink)) {};
    }

    /** Those in force. Once host and port have turned out to name a cluster's node, these have it in {@code cluster()}. */
    public ConnectOptions connectOptions() {
        return router.current().target();
    }

    public ClientOptions options() {
        return executor.options();
    }

    public ClientStatus status() {
        return router.status();
    }

    /** The counts of all this client's local caches together; zero if it has none. */
    public CacheStats cacheStats() {
        return caches.stats();
    }

    /** Reports this client's later calls and redirects, for as long as it lives. */
    public void addListener(RedisListener listener) {
        executor.telemetry().add(listener);
    }

    /** Sets who gets RESP3 pushes from every server, or nobody. The handler runs on the IO thread and must not block. */
    public void setPushHandler(@Nullable Consumer<? super Reply.Push> handler) {
        router.pushHandler().set(handler);
    }

    /** Reports each later loss and recovery of the connection, and the client's end, on the IO thread. */
    public void addConnectionListener(Consumer<? super ConnectionEvent> listener) {
        router.reporter().addListener(listener);
    }

    public void removeConnectionListener(Consumer<? super ConnectionEvent> listener) {
        router.reporter().removeListener(listener);
    }

    /**
     * Refuses further calls and starts to shut down, without waiting. Pending calls fail with {@link
     * ErrorCode#CLOSED}. Safe from a callback. If the IO thread cannot be told, this throws and can be called again.
     */
    @Override
    public void close() {
        router.shutdown().close();
        pools.close();
    }

    /** As {@link #closeAndWait(Duration)} with {@link #DEFAULT_GRACE}. */
    public void closeAndWait() {
        closeAndWait(DEFAULT_GRACE);
    }

    /**
     * Refuses further calls, lets accepted ones finish within the grace period, and returns when no socket or thread
     * is left. Blocking commands are not waited for. Its {@linkplain #pool() pools} go first, within the same period.
     *
     * @throws RedisException {@link ErrorCode#OPERATION_NOT_SUPPORTED} in a callback, having started nothing
     */
    public void closeAndWait(Duration grace) {
        Callbacks.requireMayAwaitShutdown();
        if (grace.isNegative()) {
            throw new IllegalArgumentException("The grace period must not be negative, but is " + grace);
        }
        pools.closeAndWait(grace, router.shutdown()::closeAndWait);
    }

    @Override
    public String toString() {
        return "RedisClient[" + target.endpoint() + "]";
    }
}
