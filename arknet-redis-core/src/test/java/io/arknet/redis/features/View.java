package io.arknet.redis.features;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import java.time.Duration;
import java.util.concurrent.CompletionException;

/** Runs one command through a view, and gives its result or throws its failure. */
enum View {
    SYNC,
    ASYNC,
    REACTIVE,
    PIPELINE,
    TRANSACTION;

    <T> T run(RedisClient client, Command<T> command) {
        return switch (this) {
            case SYNC -> client.sync().call(command);
            case ASYNC -> resultOf(client.async().call(command));
            case REACTIVE -> client.reactive().call(command).block();
            case PIPELINE -> resultOf(client.pipeline(), command);
            case TRANSACTION -> resultOf(client.transaction(), command);
        };
    }

    <T> T run(RedisClient client, Duration timeout, Command<T> command) {
        return switch (this) {
            case SYNC -> client.sync().withTimeout(timeout).call(command);
            case ASYNC -> resultOf(client.async().withTimeout(timeout).call(command));
            case REACTIVE ->
                client.reactive().withTimeout(timeout).call(command).block();
            case PIPELINE -> resultOf(client.pipeline().withTimeout(timeout), command);
            case TRANSACTION -> resultOf(client.transaction().withTimeout(timeout), command);
        };
    }

    <V> V get(RedisClient client, Codec<V> codec, String key) {
        return switch (this) {
            case SYNC -> client.sync(codec).get(key);
            case ASYNC -> resultOf(client.async(codec).get(key));
            case REACTIVE -> client.reactive(codec).get(key).block();
            case PIPELINE, TRANSACTION -> {
                var batch = this == PIPELINE ? client.pipeline(codec) : client.transaction(codec);
                Queued<V> value = batch.get(key);
                batch.execute();
                yield value.get();
            }
        };
    }

    private static <T> T resultOf(RedisBatch<?, ?> batch, Command<T> command) {
        Queued<T> result = batch.call(command);
        batch.execute();
        return result.get();
    }

    private static <T> T resultOf(RedisFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw (RedisException) e.getCause();
        }
    }
}
