package io.arknet.redis.internal.cache;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.CacheStats;
import io.arknet.redis.Codec;
import io.arknet.redis.internal.call.Caller;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.routing.Service;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A client's local caches, usually none or one, and everything that tells them of a change. */
public final class Caches implements Service {
    private final Map<CacheOptions, LocalCache> caches = new ConcurrentHashMap<>();
    private volatile boolean closed;

    public LocalCache get(CacheOptions options, Caller client, RequestSink server) {
        return caches.computeIfAbsent(options, same -> new LocalCache(options, client, server, () -> closed));
    }

    /** The sum over all of them. */
    public CacheStats stats() {
        return caches.values().stream()
                .map(LocalCache::stats)
                .reduce(
                        new CacheStats(0, 0, 0, 0),
                        (a, b) -> new CacheStats(
                                a.hits() + b.hits(),
                                a.misses() + b.misses(),
                                a.invalidations() + b.invalidations(),
                                a.bytes() + b.bytes()));
    }

    /**
     * Passes any request of the client on, forgetting the keys that it writes; the server's notice would come only
     * after the reply. They are forgotten once it is queued, for a caller who reads without waiting, and again before
     * it completes, for a read that reached the server ahead of it in between.
     */
    public void submit(Request<?> request, RequestSink server) {
        if (caches.isEmpty() && !request.blocks()) {
            server.submit(request);
        } else {
            submitObserved(request, server);
        }
    }

    /** As {@link #submit}, for another connection, whose writes can land after the first cache has been made. */
    public RequestSink observing(RequestSink connection) {
        return request -> submitObserved(request, connection);
    }

    private void submitObserved(Request<?> request, RequestSink server) {
        if (!mayWrite(request)) {
            server.submit(request);
            return;
        }
        request.beforeCompletion((value, thrown) -> forgetKeysOf(request));
        server.submit(request);
        forgetKeysOf(request);
    }

    private static boolean mayWrite(Request<?> request) {
        for (int i = 0; i < request.size(); i++) {
            if (!request.command(i).isReadOnly()) {
                return true;
            }
        }
        return false;
    }

    private void forgetKeysOf(Request<?> request) {
        for (int i = 0; i < request.size() && !caches.isEmpty(); i++) {
            CommandSpec<?> command = request.command(i);
            switch (command.name()) {
                case "FLUSHALL", "FLUSHDB", "SWAPDB" -> clear();
                case "EXEC" -> {
                    if (!request.command(0).name().equals("MULTI")) {
                        clear(); // Earlier requests queued its writes.
                    }
                }
                default -> forgetKeysOf(command);
            }
        }
    }

    private void forgetKeysOf(CommandSpec<?> command) {
        if (command.isReadOnly()) {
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
        clear();
    }
}
