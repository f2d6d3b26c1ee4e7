package io.arknet.redis.benchmarks;

import io.lettuce.core.LettuceFutures;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisFuture;
import io.lettuce.core.api.StatefulRedisConnection;
import io.lettuce.core.api.async.RedisAsyncCommands;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.resource.EpollProvider;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** Lettuce on one shared connection. Like ours, it keeps its default command timeouts. */
final class LettuceClient implements Client {
    private final RedisClient client;
    private final StatefulRedisConnection<String, String> connection;
    private final RedisCommands<String, String> sync;
    private final RedisAsyncCommands<String, String> async;

    LettuceClient(URI server, Style style) {
        if (System.getProperty("os.name").equals("Linux") && !EpollProvider.isAvailable()) {
            throw new IllegalStateException("Lettuce cannot use native epoll, so it would be measured unfairly");
        }
        client = RedisClient.create(server.toString());
        connection = client.connect();
        connection.setAutoFlushCommands(style != Style.PIPELINED);
        sync = connection.sync();
        async = connection.async();
    }

    @Override
    public @Nullable String get(String key) {
        return sync.get(key);
    }

    @Override
    public CompletionStage<String> getAsync(String key) {
        return async.get(key);
    }

    @Override
    public List<@Nullable String> getPipelined(List<String> keys) {
        List<RedisFuture<String>> queued = new ArrayList<>(keys.size());
        for (String key : keys) {
            queued.add(async.get(key));
        }
        connection.flushCommands();
        // Replies come in order, so waiting for the last wakes this thread once, where waiting for each may not.
        Future<String> last = queued.get(queued.size() - 1);
        if (!LettuceFutures.awaitAll(connection.getTimeout(), last)) {
            throw new IllegalStateException("Lettuce's pipeline timed out");
        }
        return Client.replies(queued, reply -> reply.toCompletableFuture().join());
    }

    @Override
    public void close() {
        connection.close();
        client.shutdown();
    }
}
