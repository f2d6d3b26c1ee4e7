package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.util.Assert;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** The state of one reactive connection, which decides where a call runs. Thread-safe. */
final class ReactiveSession {
    private final RedisClient client;
    private final RedisPool pool;
    private final @Nullable RedisClusterNode node;
    private final @Nullable Duration timeout;

    /** Taken for a command that changes its connection's state, and used for every call after it. */
    private volatile @Nullable CompletableFuture<Lease> lease;

    private volatile boolean closed;

    ReactiveSession(RedisClient client, RedisPool pool) {
        this(client, pool, null, null);
    }

    private ReactiveSession(
            RedisClient client, RedisPool pool, @Nullable RedisClusterNode node, @Nullable Duration timeout) {
        this.client = client;
        this.pool = pool;
        this.node = node;
        this.timeout = timeout;
    }

    /** A session for calls to one node of a cluster. Finding the node can block, so they all run off the thread. */
    ReactiveSession on(RedisClusterNode target) {
        Assert.notNull(target, "The node is null");
        return new ReactiveSession(client, pool, target, null);
    }

    /** A session of its own whose commands have this as their whole deadline. */
    ReactiveSession withTimeout(Duration deadline) {
        return new ReactiveSession(client, pool, null, deadline);
    }

    RedisClient client() {
        return client;
    }

    RedisPool pool() {
        return pool;
    }

    /** The one command that a group's method would send, or null if the method must run {@link #offThread}. */
    @Nullable
    Call<?> record(Function<Session, ? extends @Nullable Object> method) {
        return node == null ? recording(method).recordedCall() : null;
    }

    RecordingSession recording(Function<Session, ? extends @Nullable Object> method) {
        RecordingSession recording = new RecordingSession(client, pool);
        @SuppressWarnings("unused")
        Object alwaysNull = method.apply(recording);
        return recording;
    }

    Mono<?> send(Command<?> command) {
        if (timeout != null) {
            return client.reactive().withTimeout(timeout).call(command);
        }
        // A cluster has no lease without a key, and its client refuses the command with the reason.
        CompletableFuture<Lease> held =
                command.needsLease() && client.connectOptions().cluster() == null ? takeLease() : lease;
        return held == null || (!command.needsLease() && !closed && held.isCompletedExceptionally())
                ? client.reactive().call(command)
                : Mono.fromFuture(held, true)
                        .flatMap(runner -> runner.reactive().call(command));
    }

    /** Cancelling stops work that has not begun. It never interrupts, which could leave a key half moved. */
    <R> Mono<R> offThread(Function<? super BlockingSession, ? extends @Nullable R> work) {
        Supplier<@Nullable R> task = () -> {
            BlockingSession blocking = new BlockingSession(client, pool);
            return work.apply(node == null ? blocking : new ClusterNodes(blocking).on(node));
        };
        return Mono.fromFuture(() -> CompletableFuture.supplyAsync(task, Schedulers.boundedElastic()::schedule));
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Releasing cannot fail.
    void close() {
        closed = true;
        CompletableFuture<Lease> held = lease;
        if (held != null && !held.cancel(false)) {
            held.thenAccept(Lease::release);
        }
    }

    private synchronized CompletableFuture<Lease> takeLease() {
        CompletableFuture<Lease> held = lease;
        if (held == null || held.isCompletedExceptionally()) {
            held = pool.acquireAsync();
            lease = held;
        }
        if (closed) {
            close(); // The thread that closed may not have seen this lease.
            throw new RedisSystemException("The connection is closed", null);
        }
        return held;
    }
}
