package io.arknet.redis;

import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.Clients;
import io.arknet.redis.support.FaultyIoThread;
import java.net.InetAddress;
import java.time.Duration;
import java.util.function.Consumer;

/** A connected client, or a pool with one lease out, for the promises that both make about their IO thread. */
record Owner(CommandRunner commands, FaultyIoThread io, Runnable closing, Consumer<Duration> waiting) {
    /** Longer than any test, so that no deadline passes by accident. */
    static final Duration AGES = Duration.ofMinutes(5);

    static final ClientOptions PATIENT = ClientOptions.builder()
            .connectTimeout(AGES)
            .commandTimeout(AGES)
            .drainTimeout(AGES)
            .build();

    enum Kind {
        CLIENT,
        POOL;

        Owner open(Clients clients, String url) {
            return open(clients, url, PATIENT);
        }

        Owner open(Clients clients, String url, ClientOptions options) {
            FaultyIoThread io = new FaultyIoThread();
            if (this == POOL) {
                RedisPool pool = pool(clients, url, io, options, pooled -> {});
                return new Owner(clients.acquire(pool), io, pool::close, pool::closeAndWait);
            }
            RedisClient client = clients.track(
                    RedisClient.start(ConnectOptions.fromUrl(url), options, () -> io, InetAddress::getAllByName));
            client.firstConnection().join();
            return new Owner(client, io, client::close, client::closeAndWait);
        }
    }

    /** A pool of one connection, with no deadline that the test does not set. */
    static RedisPool pool(Clients clients, String url, Consumer<PoolOptions.Builder> settings) {
        return pool(clients, url, new FaultyIoThread(), PATIENT, settings);
    }

    static RedisPool pool(
            Clients clients,
            String url,
            FaultyIoThread io,
            ClientOptions client,
            Consumer<PoolOptions.Builder> settings) {
        PoolOptions.Builder options =
                PoolOptions.builder().maxConnections(1).acquireTimeout(AGES).resetTimeout(AGES);
        settings.accept(options);
        return clients.track(RedisPool.create(ConnectOptions.fromUrl(url), client, options.build(), () -> io));
    }

    static <F extends RedisFuture<?>> F written(F call) {
        await().until(call::mayHaveRun);
        return call;
    }

    static long connectionId(CommandRunner commands) {
        return commands.call("CLIENT", "ID").asLong();
    }

    void close() {
        closing.run();
    }

    void closeAndWait(Duration grace) {
        waiting.accept(grace);
    }

    void closeAndWait() {
        closeAndWait(AGES);
    }
}
