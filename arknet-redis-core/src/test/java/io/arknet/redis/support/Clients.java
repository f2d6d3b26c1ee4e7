package io.arknet.redis.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.internal.connection.SendQueue;
import java.lang.reflect.Field;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Makes a test's clients, pools and leases; afterwards it closes them and checks that each budget is zero. */
public final class Clients implements AfterEachCallback {
    private final List<RedisClient> clients = new CopyOnWriteArrayList<>();
    private final List<RedisPool> pools = new CopyOnWriteArrayList<>();
    private final List<Lease> leases = new CopyOnWriteArrayList<>();

    public RedisClient connect(String url) {
        return track(RedisClient.connect(url));
    }

    public RedisClient connect(String url, Consumer<ClientOptions.Builder> settings) {
        return connect(ConnectOptions.fromUrl(url), settings);
    }

    public RedisClient connect(ConnectOptions target, Consumer<ClientOptions.Builder> settings) {
        ClientOptions.Builder options = ClientOptions.builder();
        settings.accept(options);
        return track(RedisClient.connect(target, options.build()));
    }

    public RedisPool pool(String url, Consumer<PoolOptions.Builder> settings) {
        PoolOptions.Builder options = PoolOptions.builder();
        settings.accept(options);
        return track(RedisPool.create(ConnectOptions.fromUrl(url), ClientOptions.defaults(), options.build()));
    }

    public Lease acquire(RedisPool pool) {
        return track(pool.acquire());
    }

    public RedisClient track(RedisClient client) {
        clients.add(client);
        return client;
    }

    public RedisPool track(RedisPool pool) {
        pools.add(pool);
        return pool;
    }

    public Lease track(Lease lease) {
        leases.add(lease);
        return lease;
    }

    @Override
    public void afterEach(ExtensionContext context) throws ReflectiveOperationException {
        pools.forEach(pool -> pool.closeAndWait(Duration.ZERO));
        clients.forEach(client -> client.closeAndWait(Duration.ZERO));
        for (RedisClient client : clients) {
            assertThat(client.status().pendingCommands()).as("pending commands").isZero();
            assertThat(client.status().pendingBytes()).as("pending bytes").isZero();
        }
        for (Lease lease : leases) {
            SendQueue sendQueue = (SendQueue) field(field(lease, "loan"), "sendQueue");
            assertThat(sendQueue.budget().commands())
                    .as("a lease's pending commands")
                    .isZero();
            assertThat(sendQueue.budget().bytes()).as("a lease's pending bytes").isZero();
        }
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        Field field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }
}
