package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisUrl;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.TlsRules;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.core.env.Environment;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;

/** What an application has told Boot about Redis, as the options that {@code arknet.redis} then overrides. */
final class SpringDataOptions implements BaseOptions {
    static final String PREFIX = "spring.data.redis";

    private static final Logger log = LoggerFactory.getLogger(SpringDataOptions.class);

    private final DataRedisProperties properties;
    private final ListableBeanFactory beans;

    SpringDataOptions(DataRedisProperties properties, ListableBeanFactory beans) {
        this.properties = properties;
        this.beans = beans;
    }

    @Override
    public String name() {
        return details() == null ? PREFIX : "the DataRedisConnectionDetails bean and " + PREFIX;
    }

    @Override
    public ConnectOptions connectOptions(
            @Nullable String host,
            @Nullable Integer port,
            @Nullable SentinelOptions sentinels,
            @Nullable ClusterOptions cluster) {
        DataRedisConnectionDetails details = details();
        UnsupportedSettings.refuseCustomizers(beans);
        SpringServer server = SpringServer.find(properties, details, beans);
        ConnectOptions.Builder options = server.options().toBuilder();
        List<String> read = new ArrayList<>();
        if (sentinels != null
                || cluster != null
                || (host == null && server.options().findsReplicas())
                || IgnoredSettings.hasOwn(beans.getBean(Environment.class), "servers")) {
            read.add("lettuce.read-from");
        }
        if (server.isAt(host, port, sentinels, cluster)) {
            read.addAll(server.keys());
        } else {
            log.warn(
                    "arknet.redis names another server than {} ({}), whose port, login and database are not used",
                    server.source(),
                    server.options().endpoint());
            options = ConnectOptions.builder();
        }
        IgnoredSettings.log(beans.getBean(Environment.class), read);
        if (StringUtils.hasText(properties.getClientName())) {
            try {
                ConnectOptions.builder().clientName(properties.getClientName()).build();
            } catch (IllegalArgumentException e) {
                throw StartupFailures.invalid(PREFIX + ".client-name", "must be printable ASCII without spaces");
            }
            options.clientName(properties.getClientName());
        }
        return options.tls(server.options().tls() || usesTls(details)).build();
    }

    @Override
    public boolean namesServer() {
        return SpringServer.find(properties, details(), beans).namesHost();
    }

    @Override
    public boolean asksForTls() {
        return hasTlsUrl() || properties.getSsl().isEnabled();
    }

    /** What has no equal here is refused: the primaries may not be sized for reads that were meant for replicas. */
    @Override
    public ReadFrom readFrom() {
        String name = Objects.requireNonNullElse(properties.getLettuce().getReadFrom(), "");
        return switch (name.replaceAll("[^\\p{Alnum}]", "").toLowerCase(Locale.ROOT)) {
            case "", "master", "upstream" -> ReadFrom.PRIMARY;
            case "replicapreferred", "slavepreferred" -> ReadFrom.REPLICA_PREFERRED;
            case "replica", "slave", "anyreplica" -> ReadFrom.REPLICA;
            default ->
                throw StartupFailures.unsupported(
                        "this " + PREFIX + ".lettuce.read-from",
                        "Set arknet.redis.read_from to primary, replica_preferred or replica.");
        };
    }

    @Override
    public void applyTo(ClientOptions.Builder client) {
        timeout("timeout", properties.getTimeout(), client::commandTimeout);
        timeout("connect-timeout", properties.getConnectTimeout(), client::connectTimeout);
    }

    @Override
    public @Nullable Bundle sslBundle() {
        DataRedisConnectionDetails details = details();
        if (details != null && details.getSslBundle() != null) {
            return new Bundle(
                    "the SSL bundle of the DataRedisConnectionDetails bean",
                    () -> Objects.requireNonNull(details.getSslBundle()));
        }
        String name = properties.getSsl().getBundle();
        return sslPropertiesApply(details) && StringUtils.hasLength(name)
                ? Bundle.named(name, beans.getBean(SslBundles.class))
                : null;
    }

    /** A negative value means "no limit" there. Ours always has one, so it keeps its default. */
    @Override
    public void applyTo(PoolOptions.Builder pool) {
        for (String driver : List.of("jedis", "lettuce")) {
            DataRedisProperties.Pool theirs = driver.equals("jedis")
                    ? properties.getJedis().getPool()
                    : properties.getLettuce().getPool();
            if (isSet(beans, driver + ".pool.max-active")) {
                if (theirs.getMaxActive() > 0) {
                    pool.maxConnections(theirs.getMaxActive());
                } else {
                    log.warn("{}.{}.pool.max-active has no effect: the pool always has a limit", PREFIX, driver);
                }
            }
            if (isSet(beans, driver + ".pool.max-wait")) {
                if (theirs.getMaxWait().compareTo(Duration.ZERO) > 0) {
                    timeout(driver + ".pool.max-wait", theirs.getMaxWait(), pool::acquireTimeout);
                } else {
                    log.warn("{}.{}.pool.max-wait has no effect: acquire_timeout applies", PREFIX, driver);
                }
            }
        }
    }

    /** Whether a key below the prefix is set, in any spelling. The bound properties cannot tell that from a default. */
    static boolean isSet(ListableBeanFactory beans, String key) {
        ConfigurationPropertyName name = ConfigurationPropertyName.of(PREFIX + "." + key);
        for (ConfigurationPropertySource source : ConfigurationPropertySources.get(beans.getBean(Environment.class))) {
            if (source.getConfigurationProperty(name) != null) {
                return true;
            }
        }
        return false;
    }

    /**
     * The details from a service connection or from the application. Boot's own stand-in for the properties is passed
     * over, because it quotes a bad URL, password included.
     */
    private @Nullable DataRedisConnectionDetails details() {
        DataRedisConnectionDetails details =
                beans.getBeanProvider(DataRedisConnectionDetails.class).getIfAvailable();
        String standIn = DataRedisProperties.class.getPackageName() + ".PropertiesDataRedisConnectionDetails";
        return details == null || details.getClass().getName().equals(standIn) ? null : details;
    }

    /** Boot lets any details turn them off, which would send the login of an application's own in plain text. */
    private boolean sslPropertiesApply(@Nullable DataRedisConnectionDetails details) {
        return properties.getSsl().isEnabled() && (details == null || !TlsRules.mayTurnTlsOff(details));
    }

    private boolean usesTls(@Nullable DataRedisConnectionDetails details) {
        DataRedisProperties.Ssl ssl = properties.getSsl();
        boolean tls = hasTlsUrl() || sslPropertiesApply(details) || (details != null && details.getSslBundle() != null);
        if (!tls && ssl.isEnabled()) {
            log.warn("TLS is off, because the container has none. It takes the place of {}.ssl", PREFIX);
        }
        if (tls && skipsHostnameCheck(ssl)) {
            throw StartupFailures.unsupported(
                    PREFIX + ".ssl.verify-hostname: false",
                    "Remove it, and set arknet.redis.client_options.tls_server_name to a name in the server's"
                            + " certificate.");
        }
        return tls;
    }

    /** Boot 4.0 has no such setting. */
    private static boolean skipsHostnameCheck(DataRedisProperties.Ssl ssl) {
        return ClassUtils.hasMethod(DataRedisProperties.Ssl.class, "isVerifyHostname") && !ssl.isVerifyHostname();
    }

    private boolean hasTlsUrl() {
        return RedisUrl.asksForTls(Objects.requireNonNullElse(properties.getUrl(), ""));
    }

    private static void timeout(String key, @Nullable Duration time, Consumer<Duration> target) {
        if (time == null) {
            return;
        }
        if (time.isZero() || time.isNegative()) {
            throw StartupFailures.unsupported(
                    PREFIX + "." + key + " without a limit", "Every call has a deadline, so give it a positive time.");
        }
        target.accept(time);
    }
}
