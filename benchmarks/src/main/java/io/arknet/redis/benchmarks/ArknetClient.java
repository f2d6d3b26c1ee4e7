package io.arknet.redis.benchmarks;

import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Our client, on default options and through the public typed API, whatever the workload. */
final class ArknetClient implements Client {
    private final RedisClient client;

    ArknetClient(URI server) {
        client = RedisClient.connect(server.toString());
    }

    @Override
    public @Nullable String get(String key) {
        return client.sync().get(key);
    }

    @Override
    public CompletionStage<? extends @Nullable String> getAsync(String key) {
        return client.async().get(key);
    }

    @Override
    public List<@Nullable String> getPipelined(List<String> keys) {
        List<Queued<@Nullable String>> queued = new ArrayList<>(keys.size());
        var batch = client.pipeline();
        for (String key : keys) {
            queued.add(batch.get(key));
        }
        batch.execute();
        return Client.replies(queued, Queued::get);
    }

    @Override
    public void close() {
        client.closeAndWait();
    }
}
