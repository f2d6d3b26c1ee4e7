package io.arknet.redis.internal.cache;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CacheStats;
import io.arknet.redis.Codec;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.SingleRequest;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.routing.Service;
import io.arknet.redis.internal.status.DefaultCacheStats;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A client's local caches, usually none or one, and everything that tells them of a change. */
public final class Caches implements Service {
    private static final byte[] EXISTS = Codec.utf8().encode("EXISTS");

    private final Map<CacheOptions, LocalCache> caches = new ConcurrentHashMap<>();
    private final Freshness freshness;

    @SuppressWarnings("ThreadLocalUsage") // A thread's calls on one client say nothing about another client.
    private final ThreadLocal<ThreadCalls> threads = ThreadLocal.withInitial(ThreadCalls::new);

    private final Loop loop;
    private volatile boolean closed;

    public Caches(Loop loop, BooleanSupplier onCluster) {
        this.loop = loop;
        freshness = new Freshness(loop, () -> !onCluster.getAsBoolean());
    }

    public LocalCache get(
            CacheOptions options,
            CommandExecutor client,
            RequestSink primaries,
            Function<byte[], @Nullable Connection> connectionFor) {
        return caches.computeIfAbsent(options, same -> {
            LocalCache cache =
                    new LocalCache(options, client, primaries, connectionFor, freshness, threads, () -> closed);
            client.loop().register(cache);
            return cache;
        });
    }

    /** The sum over all of them. */
    public CacheStats stats() {
        return caches.values().stream()
                .map(LocalCache::stats)
                .reduce(
                        new DefaultCacheStats(0, 0, 0, 0),
                        (a, b) -> new DefaultCacheStats(
                                a.hits() + b.hits(),
                                a.misses() + b.misses(),
                                a.invalidations() + b.invalidations(),
                                a.bytes() + b.bytes()));
    }

    /** Passes any request of the client on, and makes what it writes show at once. */
    public void submit(Request<?> request, RequestSink server) {
        if (caches.isEmpty() && !request.blocks()) {
            server.submit(request);
        } else if (request.mayWrite()) {
            submitWrite(request, server, barrierFor(request));
        } else if (request.runsInParts() || request.blocks()) {
            submitTracked(request, server);
        } else {
            server.submit(request);
        }
    }

    /** As {@link #submit}, for a lease or a chosen node. Its writes can land after the first cache has been made. */
    public RequestSink observing(RequestSink connection) {
        return request -> {
            if (request.mayWrite()) {
                submitWrite(request, connection, null);
            } else {
                connection.submit(request);
            }
        };
    }

    /**
     * The server's notice would come only after the reply. So the keys are forgotten once the write is queued, for a
     * caller who reads without waiting, and again before it completes, for a read that reached the server ahead of it
     * in between.
     */
    private void submitWrite(Request<?> request, RequestSink server, @Nullable Request<?> barrier) {
        if (!caches.isEmpty()) {
            threads.get().noteWrite();
        }
        request.beforeCompletion((value, thrown) -> onWriteEnded(request, barrier));
        submitTracked(request, server);
        if (barrier != null) {
            server.submit(barrier);
        }
        forgetKeysOf(request);
    }

    /** Has the thread's cached reads stay behind the request, as its other calls do unless that is a lone blocking one. */
    private void submitTracked(Request<?> request, RequestSink server) {
        if (caches.isEmpty() || request.isAwaited() || (request.blocks() && request.size() == 1)) {
            server.submit(request);
            return;
        }
        ThreadCalls.OpenCall call = threads.get().track(request, loop.now());
        try {
            server.submit(request);
        } catch (Throwable exhausted) {
            call.ended = true;
            throw exhausted;
        }
    }

    private void onWriteEnded(Request<?> request, @Nullable Request<?> barrier) {
        try {
            forgetKeysOf(request);
            if (barrier != null && !barrier.isSettled()) {
                freshness.awaitNoticesBefore(barrier);
            } else if (mayWriteUnnamedKeys(request)) {
                freshness.awaitNotices();
            }
        } catch (VirtualMachineError exhausted) {
            freshness.voidAll(); // The write must still complete.
        }
    }

    /**
     * A script can write keys that it does not name, and their notices follow its reply. A request right behind it, to
     * the same server, shows when they are all in. Without one, the next read would need a round trip to find out.
     */
    private @Nullable Request<?> barrierFor(Request<?> request) {
        CommandSpec<?> script = request.command(0);
        if (request.size() > 1 || !script.is(Trait.SCRIPT) || request.blocks()) {
            return null;
        }
        int key = script.keys().findFirst().orElse(-1);
        if (key < 0) {
            return null;
        }
        var barrier = new SingleRequest<>(
                CommandSpec.raw(List.of(EXISTS, script.argument(key)), Codec.bytes()), "the server");
        barrier.prepare(request.deadline(), null);
        barrier.setOrder(Request.Order.ANY);
        barrier.beforeCompletion((value, thrown) -> {
            if (thrown != null) {
                freshness.awaitNotices();
            }
        });
        return barrier;
    }

    /** An {@code EXEC} runs what earlier requests have queued, unless this one has the {@code MULTI}. */
    private static boolean mayWriteUnnamedKeys(Request<?> request) {
        boolean opened = false;
        for (int i = 0; i < request.size(); i++) {
            CommandSpec<?> command = request.command(i);
            opened |= command.is(Trait.BEGINS_TRANSACTION);
            if ((command.is(Trait.SCRIPT) && !command.changesNothing())
                    || (command.is(Trait.ENDS_TRANSACTION) && !opened)) {
                return true;
            }
        }
        return false;
    }

    private void forgetKeysOf(Request<?> request) {
        for (int i = 0; i < request.size() && !caches.isEmpty(); i++) {
            CommandSpec<?> command = request.command(i);
            if (command.is(Trait.FLUSHES_EVERYTHING)) {
                clear();
            } else {
                forgetKeysOf(command);
            }
        }
    }

    private void forgetKeysOf(CommandSpec<?> command) {
        if (command.changesNothing()) {
            return;
        }
        List<Integer> keys = command.keyPositions();
        keys.forEach(position -> forget(command.argument(position)));
        // If it declares no key, as a raw command never does, any argument may be one.
        for (int i = 1; i < command.argumentCount() && keys.isEmpty(); i++) {
            forget(command.argument(i));
        }
    }

    public void onPush(ReplyReader push) {
        if (caches.isEmpty()
                || push.count() != 2
                || push.isAggregate()
                || !push.text().equals("invalidate")) {
            return;
        }
        if (push.skipNull()) {
            clear(); // Some database has been flushed.
            return;
        }
        for (int keys = push.count(); keys > 0; keys--) {
            forget(push.bulk(Codec.bytes()));
        }
    }

    private void forget(byte[] key) {
        caches.values().forEach(cache -> cache.forget(key));
    }

    @Override
    public void onSharedConnectionSuspect() {
        clear();
    }

    private void clear() {
        freshness.voidAll();
        caches.values().forEach(LocalCache::clear);
    }

    @Override
    public void refuse(Failure failure) {
        closed = true;
    }

    @Override
    public void drain(Failure failure, Runnable whenIdle) {
        whenIdle.run();
    }

    @Override
    public void terminate(Failure failure) {
        closed = true;
        freshness.voidAll();
        caches.values().forEach(LocalCache::terminate);
    }
}
