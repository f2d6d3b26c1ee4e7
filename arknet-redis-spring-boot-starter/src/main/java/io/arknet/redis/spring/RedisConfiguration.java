package io.arknet.redis.spring;

import io.arknet.redis.CacheOptions;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.TlsFile;
import io.arknet.redis.spring.ArknetRedisProperties.Client;
import io.arknet.redis.spring.ArknetRedisProperties.Limits;
import io.arknet.redis.spring.ArknetRedisProperties.Local;
import io.arknet.redis.spring.ArknetRedisProperties.Pool;
import io.arknet.redis.spring.internal.BaseOptions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.PropertyMapper;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.core.io.ResourceLoader;
import org.springframework.util.unit.DataSize;

/** The properties under one prefix as the core's options. What is not set keeps the core's default. */
final class RedisConfiguration {
    private static final Logger log = LoggerFactory.getLogger(RedisConfiguration.class);
    private static final PropertyMapper ifSet = PropertyMapper.get();
    private static final String SENTINEL = SentinelOptionsReader.GROUP;
    private static final String CLIENT = "client_options.";
    private static final String POOL = "pool_options.";
    private static final String POOLED_CLIENT = POOL + "client_configuration.";
    private static final String LOCAL_CACHE = "cache.local.";

    private final OptionGroup settings;
    private final ArknetRedisProperties properties;
    private final ResourceLoader resources;
    private final OptionBeans beans;
    private final @Nullable BaseOptions base;
    private final TlsSettings tls;

    RedisConfiguration(OptionGroup given, ResourceLoader resources, OptionBeans beans) {
        UnknownKeys.check(given);
        ArknetRedisConnectionDetails details = beans.details();
        this.settings = details == null ? given : ReplacedOptions.remove(given, details, beans.base());
        this.properties = settings.bind();
        this.resources = ApplicationResourceLoader.get(resources, true);
        this.beans = beans;
        this.base = beans.base();
        this.tls = new TlsSettings(settings, beans);
    }

    OptionGroup settings() {
        return settings;
    }

    boolean failFast() {
        return Objects.requireNonNullElse(properties.failFast(), false);
    }

    Duration shutdownTimeout() {
        Duration timeout = Objects.requireNonNullElse(properties.shutdownTimeout(), RedisClient.DEFAULT_GRACE);
        if (timeout.isNegative() || timeout.isZero() || timeout.toDays() > 365) {
            throw settings.invalid("shutdown_timeout", "must be positive and at most a year");
        }
        return timeout;
    }

    ConnectOptions connectOptions() {
        SentinelOptionsReader sentinels = new SentinelOptionsReader(settings, properties.sentinel(), this::file);
        ConnectOptionsReader reader = new ConnectOptionsReader(settings, properties, sentinels);
        ConnectOptions read = checked(() -> reader.read(beans), name -> name);
        ConnectOptions.Builder builder = read.toBuilder();
        beans.connect().forEach(customizer -> customizer.customize(builder));
        ConnectOptions options = builder.build();
        boolean namedByBean = beans.details() != null || !options.endpoint().equals(read.endpoint());
        if (!namedByBean) {
            UnreadPrefixes.check(settings, beans, options);
        }
        return options;
    }

    /** The options of a client that connects with these connect options. */
    ClientOptions clientOptions(ConnectOptions connect) {
        ClientOptions.Builder builder = ClientOptions.builder();
        if (base != null) {
            base.applyTo(builder);
        }
        apply(properties.clientOptions(), builder);
        tls.applyBundle(builder);
        // Built twice, so that no property is blamed for what a customizer sets.
        checked(builder::build, name -> CLIENT + name);
        beans.client().forEach(customizer -> customizer.customize(builder));
        ClientOptions options = builder.build();
        tls.checkClient(connect.tls() || options.tls());
        SentinelOptions sentinels = connect.sentinel();
        if (sentinels != null
                && properties.sentinel().tls() == null
                && !SentinelOptionsReader.usesTls(sentinels, connect, options)) {
            tls.refuseEmpty(SentinelOptionsReader::isAboutTls);
        }
        return options;
    }

    /** The options of a pool beside a client with these options. */
    PoolOptions poolOptions(ConnectOptions connect, ClientOptions client) {
        Pool pool = properties.poolOptions();
        PoolOptions.Builder builder = PoolOptions.builder();
        if (base != null) {
            base.applyTo(builder);
        }
        ifSet.from(pool.maxConnections()).to(builder::maxConnections);
        ifSet.from(pool.maxWaiters()).to(builder::maxWaiters);
        ifSet.from(pool.acquireTimeout()).to(builder::acquireTimeout);
        ifSet.from(pool.resetTimeout()).to(builder::resetTimeout);
        ifSet.from(pool.resetPolicy()).to(builder::resetPolicy);
        ifSet.from(pool.leaseWarningAfter()).to(builder::leaseWarningAfter);
        ifSet.from(pool.certificateAuthority()).as(this::file).to(builder::certificateAuthority);
        builder.clientConfiguration(pooled -> apply(pool.clientConfiguration(), pooled));
        checked(() -> builder.build().clientOptions(client), name -> POOL + name);
        beans.pool().forEach(customizer -> customizer.customize(builder));
        PoolOptions options = builder.build();
        tls.checkPool(connect.tls() || options.clientOptions(client).tls());
        return options;
    }

    LocalCacheSettings localCache() {
        Local local = properties.cache().local();
        CacheOptions defaults = CacheOptions.defaults();
        long maxBytes = local.maxBytes() == null
                ? defaults.maxBytes()
                : local.maxBytes().toBytes();
        Duration maxAge = Objects.requireNonNullElse(local.maxAge(), defaults.maxAge());
        return new LocalCacheSettings(
                Objects.requireNonNullElse(local.enabled(), false),
                checked(() -> new CacheOptions(maxBytes, maxAge), name -> LOCAL_CACHE + name));
    }

    /** For advice that names our properties: a new line on where else their values come from, or else nothing. */
    String otherSource() {
        StringJoiner lines = new StringJoiner(System.lineSeparator()).add("");
        if (beans.details() != null) {
            lines.add("The ArknetRedisConnectionDetails bean names the server, in place of those properties.");
        } else if (base != null) {
            lines.add("What arknet.redis does not set comes from " + base.name() + ".");
        }
        if (beans.credentials() != null) {
            lines.add("The login comes from the RedisCredentialsSupplier bean.");
        }
        return lines.toString();
    }

    /** How a refused credential may differ from what was typed, under whichever prefix it came from. */
    String hint(String option) {
        return base == null || beans.details() != null || settings.has(option)
                ? settings.hint(option)
                : new OptionGroup(settings.environment(), UnreadPrefixes.SPRING_DATA).hint(option);
    }

    /** Says which of the client's properties are set in vain because the application made its own client. */
    void warnOfUnusedClientOptions() {
        List<String> unused = OptionNames.ALL.stream()
                .filter(option -> !option.startsWith(POOL)
                        && !option.startsWith(LOCAL_CACHE)
                        && !option.matches("enabled|shutdown_timeout"))
                .filter(settings::mentions)
                .map(settings::fullName)
                .toList();
        if (!unused.isEmpty()) {
            log.warn("The application defines its own RedisClient, so the starter does not apply {}", unused);
        }
        if (base != null) {
            log.info("The application defines its own RedisClient, so {} does not configure it", base.name());
        }
        if (beans.credentials() != null || !beans.connect().isEmpty()) {
            log.warn("The application defines its own RedisClient, so the starter does not apply"
                    + " RedisCredentialsSupplier and ConnectOptionsCustomizer beans");
        }
    }

    /** Makes the client, which loads its TLS files. */
    <T> T loadingClientFiles(Supplier<T> create) {
        return checked(create, name -> CLIENT + name);
    }

    /** Makes the pool, which loads its TLS files. */
    <T> T loadingPoolFiles(Supplier<T> create) {
        boolean ownAuthority = properties.poolOptions().certificateAuthority() != null;
        return checked(
                create,
                name -> ownAuthority && name.endsWith("certificate_authority")
                        ? POOL + "certificate_authority"
                        : POOLED_CLIENT + name);
    }

    /** Turns the core's refusal into a report that names the property. */
    private <T> T checked(Supplier<T> core, UnaryOperator<String> toOption) {
        try {
            return core.get();
        } catch (InvalidOptionException e) {
            String option = e.option().startsWith(SENTINEL) ? e.option() : toOption.apply(e.option());
            if (!OptionNames.ALL.contains(option)) {
                throw e;
            }
            String hint = option.endsWith("key_file") ? settings.hint(option.replace("key_file", "key_password")) : "";
            throw settings.invalid(settings.describe(option) + " " + e.problem() + "." + hint);
        }
    }

    private void apply(Client client, ClientOptions.Builder builder) {
        ifSet.from(client.maxPendingCommands()).to(builder::maxPendingCommands);
        ifSet.from(client.maxPendingBytes()).as(DataSize::toBytes).to(builder::maxPendingBytes);
        ifSet.from(client.maxQueuedBytes()).as(DataSize::toBytes).to(builder::maxQueuedBytes);
        ifSet.from(client.maxPipelineResponseBytes()).as(DataSize::toBytes).to(builder::maxPipelineResponseBytes);
        ifSet.from(client.maxDirectSockets()).to(builder::maxDirectSockets);
        ifSet.from(client.connectTimeout()).to(builder::connectTimeout);
        ifSet.from(client.commandTimeout()).to(builder::commandTimeout);
        ifSet.from(client.drainTimeout()).to(builder::drainTimeout);
        ifSet.from(client.heartbeatInterval()).to(builder::heartbeatInterval);
        ifSet.from(client.reconnect()).to(builder::reconnect);
        ifSet.from(client.tls()).to(builder::tls);
        ifSet.from(client.tlsCertificateAuthority()).as(this::file).to(builder::tlsCertificateAuthority);
        ifSet.from(client.tlsCertificateFile()).as(this::file).to(builder::tlsCertificateFile);
        ifSet.from(client.tlsPrivateKeyFile()).as(this::file).to(builder::tlsPrivateKeyFile);
        ifSet.from(client.tlsPrivateKeyPassword()).to(builder::tlsPrivateKeyPassword);
        ifSet.from(client.tlsServerName()).to(builder::tlsServerName);
        builder.responseLimits(limits -> apply(client.responseLimits(), limits));
    }

    private static void apply(Limits limits, ResponseLimits.Builder builder) {
        ifSet.from(limits.maxBufferBytes()).as(DataSize::toBytes).to(builder::maxBufferBytes);
        ifSet.from(limits.maxMessageBytes()).as(DataSize::toBytes).to(builder::maxMessageBytes);
        ifSet.from(limits.maxBulkBytes()).as(DataSize::toBytes).to(builder::maxBulkBytes);
        ifSet.from(limits.maxLineBytes()).as(DataSize::toBytes).to(builder::maxLineBytes);
        ifSet.from(limits.maxValues()).to(builder::maxValues);
        ifSet.from(limits.maxDepth()).to(builder::maxDepth);
    }

    private TlsFile file(String location) {
        return new ResourceTlsFile(location, resources);
    }
}
