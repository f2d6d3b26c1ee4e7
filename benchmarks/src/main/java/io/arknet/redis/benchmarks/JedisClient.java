package io.arknet.redis.benchmarks;

import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;
import redis.clients.jedis.commands.JedisCommands;

/** Jedis, on a connection of its own or on a pool. */
final class JedisClient implements Client {
    private final JedisCommands commands;
    private final Supplier<Pipeline> pipelines;
    private final Runnable closer;

    private JedisClient(JedisCommands commands, Supplier<Pipeline> pipelines, Runnable closer) {
        this.commands = commands;
        this.pipelines = pipelines;
        this.closer = closer;
    }

    /** For one thread, which then pays nothing for borrowing. */
    static Client unpooled(URI server) {
        Jedis jedis = new Jedis(server);
        return new JedisClient(jedis, jedis::pipelined, jedis::close);
    }

    static Client pooled(URI server, int connections) {
        ConnectionPoolConfig pool = new ConnectionPoolConfig();
        pool.setMaxTotal(connections);
        // Otherwise the pool closes returned connections beyond the eighth and opens them again.
        pool.setMaxIdle(connections);
        RedisClient jedis = RedisClient.builder()
                .hostAndPort(server.getHost(), server.getPort())
                .poolConfig(pool)
                .build();
        return new JedisClient(jedis, jedis::pipelined, jedis::close);
    }

    @Override
    public @Nullable String get(String key) {
        return commands.get(key);
    }

    @Override
    public List<@Nullable String> getPipelined(List<String> keys) {
        List<Response<String>> queued = new ArrayList<>(keys.size());
        // Closing a pipeline sends it and reads the replies.
        try (Pipeline pipeline = pipelines.get()) {
            for (String key : keys) {
                queued.add(pipeline.get(key));
            }
        }
        return Client.replies(queued, Response::get);
    }

    @Override
    public void close() {
        closer.run();
    }
}
