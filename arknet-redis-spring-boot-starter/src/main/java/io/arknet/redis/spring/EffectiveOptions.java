package io.arknet.redis.spring;

import static org.springframework.util.unit.DataSize.ofBytes;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.TlsFile;
import io.arknet.redis.spring.ArknetRedisProperties.Cache;
import io.arknet.redis.spring.ArknetRedisProperties.Client;
import io.arknet.redis.spring.ArknetRedisProperties.Cluster;
import io.arknet.redis.spring.ArknetRedisProperties.Limits;
import io.arknet.redis.spring.ArknetRedisProperties.Local;
import io.arknet.redis.spring.ArknetRedisProperties.Pool;
import io.arknet.redis.spring.ArknetRedisProperties.Sentinel;
import io.arknet.redis.spring.internal.OnDemand;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.FactoryBean;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.actuate.endpoint.SanitizableData;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;

/**
 * The options in force, whatever set them, as the bean that {@code configprops} lists. It holds no secret. It comes from
 * a {@code FactoryBean} because Boot's binder leaves what those make alone.
 */
@ConditionalOnBean(ArknetRedisFactory.class)
@ConditionalOnSingleCandidate(RedisClient.class)
final class EffectiveOptions implements FactoryBean<ArknetRedisProperties> {
    private final ConfigurableListableBeanFactory beans;

    /** Spring makes a factory early to learn its type, so this must not need the client yet. */
    EffectiveOptions(ConfigurableListableBeanFactory beans) {
        this.beans = beans;
    }

    @Override
    public Class<?> getObjectType() {
        return ArknetRedisProperties.class;
    }

    @Override
    public ArknetRedisProperties getObject() {
        RedisConfiguration configuration = beans.getBean(RedisConfiguration.class);
        ArknetRedisProperties unset =
                configuration.settings().without(option -> true).bind();
        if (OnDemand.isUnused(beans, "arknetRedisClient")) {
            return unset;
        }
        ConnectOptions connect = beans.getBean(RedisClient.class).connectOptions();
        ClientOptions client = beans.getBean(RedisClient.class).options();
        RedisPool onlyPool = beans.getBeanProvider(RedisPool.class).getIfUnique();
        PoolOptions pool = onlyPool == null
                ? null
                : beans.getBean(ArknetRedisFactory.class).optionsOf(onlyPool);
        SentinelOptions sentinels = connect.sentinel();
        ClusterOptions cluster = connect.cluster();
        boolean standalone = !connect.findsReplicas() && connect.socket() == null;
        LocalCacheSettings local = configuration.localCache();
        return new ArknetRedisProperties(
                true,
                null,
                standalone ? connect.host() : null,
                standalone ? connect.port() : null,
                Objects.toString(connect.socket(), null),
                connect.addressMap().isEmpty()
                        ? null
                        : connect.addressMap().entrySet().stream()
                                .map(entry -> entry.getKey() + "=" + entry.getValue())
                                .toList(),
                connect.servers().isEmpty() ? null : connect.servers(),
                connect.discoverCluster(),
                connect.username(),
                masked(connect.password()),
                connect.clientName(),
                connect.database(),
                connect.protocol(),
                connect.readFrom(),
                connect.availabilityZone(),
                configuration.failFast(),
                configuration.shutdownTimeout(),
                sentinels == null ? unset.sentinel() : describe(sentinels, connect, client),
                cluster == null ? unset.cluster() : new Cluster(cluster.nodes(), cluster.refreshInterval()),
                configuration.settings().bind().ssl(),
                describe(client, connect),
                pool == null ? unset.poolOptions() : describe(pool, connect, client),
                new Cache(new Local(
                        local.enabled(),
                        ofBytes(local.options().maxBytes()),
                        local.options().maxAge())));
    }

    private static Sentinel describe(SentinelOptions sentinels, ConnectOptions connect, ClientOptions client) {
        ConnectOptions login = sentinels.targets(connect).get(0);
        ClientOptions tls = sentinels.clientOptions(client);
        return new Sentinel(
                sentinels.nodes(),
                sentinels.master(),
                login.username(),
                masked(login.password()),
                SentinelOptionsReader.usesTls(sentinels, connect, client),
                name(tls.tlsCertificateAuthority()),
                name(tls.tlsCertificateFile()),
                name(tls.tlsPrivateKeyFile()),
                masked(tls.tlsPrivateKeyPassword()),
                tls.tlsServerName());
    }

    private static Client describe(ClientOptions options, ConnectOptions connect) {
        ResponseLimits limits = options.responseLimits();
        return new Client(
                options.maxPendingCommands(),
                ofBytes(options.maxPendingBytes()),
                ofBytes(options.maxQueuedBytes()),
                ofBytes(options.maxPipelineResponseBytes()),
                options.maxDirectSockets(),
                options.connectTimeout(),
                options.commandTimeout(),
                options.drainTimeout(),
                options.heartbeatInterval(),
                options.reconnect(),
                connect.tls() || options.tls(),
                name(options.tlsCertificateAuthority()),
                name(options.tlsCertificateFile()),
                name(options.tlsPrivateKeyFile()),
                masked(options.tlsPrivateKeyPassword()),
                options.tlsServerName(),
                new Limits(
                        ofBytes(limits.maxBufferBytes()),
                        ofBytes(limits.maxMessageBytes()),
                        ofBytes(limits.maxBulkBytes()),
                        ofBytes(limits.maxLineBytes()),
                        limits.maxValues(),
                        limits.maxDepth()));
    }

    private static Pool describe(PoolOptions options, ConnectOptions connect, ClientOptions client) {
        return new Pool(
                options.maxConnections(),
                options.maxWaiters(),
                options.acquireTimeout(),
                options.resetTimeout(),
                options.resetPolicy(),
                options.leaseWarningAfter(),
                name(options.certificateAuthority()),
                describe(options.clientOptions(client), connect));
    }

    private static @Nullable String name(@Nullable TlsFile file) {
        return file == null ? null : file.name();
    }

    private static @Nullable String masked(@Nullable String secret) {
        return secret == null ? null : SanitizableData.SANITIZED_VALUE;
    }
}
