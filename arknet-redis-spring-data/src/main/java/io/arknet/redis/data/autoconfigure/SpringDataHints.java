package io.arknet.redis.data.autoconfigure;

import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisConnection;

/** A proxy that Spring does not list, and the types whose methods tell Boot's versions apart. */
final class SpringDataHints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        // What a template wraps a cluster's connection in.
        hints.proxies().registerJdkProxy(RedisClusterConnection.class, RedisConnection.class);
        hints.reflection().registerType(DataRedisConnectionDetails.MasterReplica.class);
        hints.reflection().registerType(DataRedisProperties.Ssl.class);
    }
}
