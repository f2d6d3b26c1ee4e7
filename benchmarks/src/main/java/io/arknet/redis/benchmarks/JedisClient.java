package io.arknet.redis.benchmarks;

import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.BuilderFactory;
import redis.clients.jedis.CommandArguments;
import redis.clients.jedis.CommandObject;
import redis.clients.jedis.ConnectionPoolConfig;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Protocol;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.Response;

/** Jedis on a connection of its own: for one thread, which then pays nothing for borrowing. */
final class JedisClient implements Client {
    private final Jedis jedis;

    JedisClient(URI server) {
        jedis = new Jedis(server);
    }

    @Override
    public @Nullable String get(String key) {
        return jedis.get(key);
    }

    @Override
    public List<String> getPipelined(List<String> keys) {
        return pipelined(keys, Pipeline::get);
    }

    @Override
    public String echo(String message) {
        return jedis.echo(message);
    }

    /** Its pipeline has no method for ECHO, so this builds what one would. */
    @Override
    public List<String> echoPipelined(List<String> messages) {
        return pipelined(
                messages,
                (pipeline, message) -> pipeline.appendCommand(new CommandObject<>(
                        new CommandArguments(Protocol.Command.ECHO).add(message), BuilderFactory.STRING)));
    }

    @Override
    public List<String> lrange(String key) {
        return jedis.lrange(key, 0, -1);
    }

    @Override
    public Map<String, String> hgetall(String key) {
        return jedis.hgetAll(key);
    }

    @Override
    public void close() {
        jedis.close();
    }

    private List<String> pipelined(List<String> arguments, BiFunction<Pipeline, String, Response<String>> command) {
        List<Response<String>> queued;
        // Closing a pipeline sends it and reads the replies.
        try (Pipeline pipeline = jedis.pipelined()) {
            queued = Client.each(arguments, argument -> command.apply(pipeline, argument));
        }
        return Client.each(queued, Response::get);
    }

    /** Borrows a connection for every command. */
    static final class Pool implements Client {
        private final RedisClient jedis;

        @SuppressWarnings("deprecation") // ssl(true) is what a rediss:// URL sets.
        Pool(URI server, int connections) {
            ConnectionPoolConfig pool = new ConnectionPoolConfig();
            pool.setMaxTotal(connections);
            // Otherwise the pool closes returned connections beyond the eighth and opens them again.
            pool.setMaxIdle(connections);
            jedis = RedisClient.builder()
                    .hostAndPort(server.getHost(), server.getPort())
                    .clientConfig(DefaultJedisClientConfig.builder()
                            .ssl(server.getScheme().equals("rediss"))
                            .build())
                    .poolConfig(pool)
                    .build();
        }

        @Override
        public @Nullable String get(String key) {
            return jedis.get(key);
        }

        @Override
        public @Nullable String getLeased(String key) {
            return get(key);
        }

        @Override
        public void close() {
            jedis.close();
        }
    }
}
