package io.arknet.redis.spring;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.context.ConfigurableApplicationContext;

/**
 * The bean that makes further clients and pools, each from the options of {@code arknet.redis} under another prefix.
 * The starter closes them gracefully with its own, so declare them with {@code @Bean(defaultCandidate = false,
 * destroyMethod = "")}: the first keeps the starter's own client in place, and the second keeps Spring from calling
 * {@code close()}, which fails what is pending.
 */
public final class ArknetRedisFactory {
    private static final String OF_THE_APPLICATION = "enabled|shutdown_timeout|cache\\..*";

    private final ConfigurableApplicationContext context;
    private final RedisShutdown shutdown;
    private final Set<String> prefixes = ConcurrentHashMap.newKeySet();
    private final Map<RedisPool, PoolOptions> pools = new ConcurrentHashMap<>();

    ArknetRedisFactory(ConfigurableApplicationContext context, RedisShutdown shutdown) {
        this.context = context;
        this.shutdown = shutdown;
    }

    /**
     * Starts a client, with the same checks as the starter's own.
     *
     * @param prefix such as {@code billing.redis}; the options under it must name a server
     */
    public RedisClient client(String prefix) {
        return client(prefix, options -> {});
    }

    /** Like {@link #client(String)}, with a change to the connect options, such as a supplier of credentials. */
    public RedisClient client(String prefix, ConnectOptionsCustomizer customizer) {
        RedisConfiguration configuration = configuration(prefix, customizer);
        OptionGroup settings = configuration.settings();
        // Or else a mistyped prefix would mean localhost.
        if (OptionGroup.ADDRESSES.stream().noneMatch(settings::has)) {
            throw settings.invalid(
                    "Nothing under " + prefix + " names a server. Set one of " + OptionGroup.ADDRESSES + " there.");
        }
        return client(configuration);
    }

    /** Makes a {@linkplain RedisClient#pool(PoolOptions) pool of that client}, with the {@code pool_options} under the prefix. */
    public RedisPool pool(String prefix, RedisClient client) {
        return pool(configuration(prefix, options -> {}), client);
    }

    RedisClient client(RedisConfiguration configuration) {
        ConnectOptions connect = configuration.connectOptions();
        ClientOptions options = configuration.clientOptions(connect);
        RedisClient client = configuration.loadingClientFiles(() -> RedisClient.start(connect, options));
        shutdown.add(client::closeAndWait);
        new StartupCheck(configuration).await(client);
        return client;
    }

    RedisPool pool(RedisConfiguration configuration, RedisClient client) {
        ConnectOptions connect = client.connectOptions();
        PoolOptions options = configuration.poolOptions(connect, client.options());
        RedisPool pool = configuration.loadingPoolFiles(() -> client.pool(options));
        shutdown.add(pool::closeAndWait);
        pools.put(pool, options);
        return pool;
    }

    /** The prefixes of the further clients. */
    Set<String> prefixes() {
        return prefixes;
    }

    /** Null for a pool that the application made itself. */
    @Nullable
    PoolOptions optionsOf(RedisPool pool) {
        return pools.get(pool);
    }

    private RedisConfiguration configuration(String prefix, ConnectOptionsCustomizer customizer) {
        OptionGroup settings = new OptionGroup(context.getEnvironment(), prefix);
        ConfigurationPropertyName name = settings.propertyName("");
        ConfigurationPropertyName usual = ConfigurationPropertyName.of(OptionGroup.PREFIX);
        if (name.equals(usual) || name.isAncestorOf(usual) || usual.isAncestorOf(name)) {
            throw new IllegalArgumentException("The prefix '" + prefix + "' overlaps " + usual
                    + ", whose keys are the starter's own client's. Choose one such as billing.redis");
        }
        for (String option : OptionNames.ALL) {
            if (option.matches(OF_THE_APPLICATION) && settings.mentions(option)) {
                throw settings.invalid(settings.describe(option) + " is an option under " + usual + " only.");
            }
        }
        prefixes.add(prefix);
        return new RedisConfiguration(settings, context, OptionBeans.in(context).forAnotherServer(customizer));
    }
}
