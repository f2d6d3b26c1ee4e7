package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisSentinelConnection;

/**
 * The blocking half of {@link ArknetConnectionFactory}. Use it by itself only where Reactor has been excluded from the
 * class path: Spring's cache writer takes any reactive factory as proof that Reactor is there.
 */
public class ArknetBlockingConnectionFactory implements RedisConnectionFactory {
    private final RedisClient client;
    private final RedisPool pool;

    /**
     * Uses a client and a pool for the same server and database. Closing them remains the caller's job. Give it
     * {@linkplain RedisClient#pool() the client's own pool}, whose writes show at once in the client's local cache.
     */
    public ArknetBlockingConnectionFactory(RedisClient client, RedisPool pool) {
        this.client = requireNonNull(client, "The client is null");
        this.pool = requireNonNull(pool, "The pool is null");
    }

    /** The client whose connection is shared. */
    public RedisClient client() {
        return client;
    }

    /** The pool that leases come from. */
    public RedisPool pool() {
        return pool;
    }

    @Override
    public RedisConnection getConnection() {
        return isOnCluster() ? getClusterConnection() : new ArknetConnection(client, pool);
    }

    @Override
    public boolean getConvertPipelineAndTxResults() {
        return true;
    }

    @Override
    public RedisClusterConnection getClusterConnection() {
        requireCluster();
        return new ArknetClusterConnection(client, pool);
    }

    @Override
    public RedisSentinelConnection getSentinelConnection() {
        return ArknetSentinelConnection.open(client);
    }

    @Override
    public @Nullable DataAccessException translateExceptionIfPossible(RuntimeException exception) {
        if (exception instanceof RedisException failure) {
            return Failures.translate(failure);
        }
        return exception instanceof DataAccessException translated ? translated : null;
    }

    void requireCluster() {
        if (!isOnCluster()) {
            throw new InvalidDataAccessApiUsageException("Cluster is not configured");
        }
    }

    boolean isOnCluster() {
        return client.connectOptions().cluster() != null;
    }
}
