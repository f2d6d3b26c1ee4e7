package io.arknet.redis.data;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.connection.ReactiveRedisClusterConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.RedisClusterConnection;

/**
 * Runs Spring Data Redis's templates, repositories and listener containers, blocking and reactive, on a {@link
 * RedisClient}. Thread-safe.
 *
 * <p>A connection from it opens no socket. Its calls, pipelines and transactions go on the client's shared connection.
 * Only one that changes a connection's state, with {@code WATCH} or {@code SELECT} for example, takes a lease from the
 * pool, which it returns when closed at the latest.
 *
 * <p>On a cluster every connection is a {@link RedisClusterConnection} or a {@link ReactiveRedisClusterConnection}.
 *
 * <p>A reactive call is sent once there is demand for its result, and signals on the client's IO thread, which must not
 * be blocked.
 *
 * <p>Failures are Spring's {@link DataAccessException}s, with the {@link RedisException} among their causes. Ask that
 * whether the command {@linkplain RedisException#mayHaveRun() may have run}.
 */
public class ArknetConnectionFactory extends ArknetBlockingConnectionFactory implements ReactiveRedisConnectionFactory {
    private final PolledGroups polled = new PolledGroups();

    /**
     * Uses a client and a pool for the same server and database. Closing them remains the caller's job. Give it
     * {@linkplain RedisClient#pool() the client's own pool}, whose writes show at once in the client's local cache.
     */
    public ArknetConnectionFactory(RedisClient client, RedisPool pool) {
        super(client, pool);
    }

    @Override
    public ReactiveRedisConnection getReactiveConnection() {
        return isOnCluster() ? getReactiveClusterConnection() : new ArknetReactiveConnection(client(), pool(), polled);
    }

    @Override
    public ReactiveRedisClusterConnection getReactiveClusterConnection() {
        requireCluster();
        return new ArknetReactiveClusterConnection(client(), pool(), polled);
    }
}
