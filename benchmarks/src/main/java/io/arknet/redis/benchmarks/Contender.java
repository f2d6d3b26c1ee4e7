package io.arknet.redis.benchmarks;

import io.arknet.redis.ResetPolicy;
import java.net.URI;
import java.util.Locale;

/** Who is measured. */
enum Contender {
    ARKNET("arknet-redis", Role.OURS),
    ARKNET_WHEN_DIRTY("arknet-redis, reset when dirty", Role.OURS),
    ARKNET_WITH_METRICS("arknet-redis, with metrics", Role.OURS),
    LETTUCE("Lettuce", Role.PEER),
    LETTUCE_MANUAL_FLUSH("Lettuce, manual flush", Role.PEER),
    VERTX("Vert.x", Role.PEER),
    JEDIS("Jedis", Role.PEER),
    JEDIS_POOL_8("Jedis, pool of 8", Role.PEER),
    JEDIS_POOL_64("Jedis, pool of 64", Role.PEER),
    REDIS_BENCHMARK("redis-benchmark", Role.REFERENCE);

    /** Each of ours is compared with the fastest peer. A reference is only shown. */
    enum Role {
        OURS,
        PEER,
        REFERENCE
    }

    private final String title;
    private final Role role;

    Contender(String title, Role role) {
        this.title = title;
        this.role = role;
    }

    String title() {
        return title;
    }

    Role role() {
        return role;
    }

    /** How it is spelled on the command line. */
    String option() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** A switch, because linking a lambda for each would count towards the time to the first reply. */
    Client connect(URI server, Style style) {
        if (style.usesSpring()) {
            return SpringClient.connect(this, server, style);
        }
        boolean leased = style == Style.LEASED;
        return switch (this) {
            case ARKNET -> leased ? new ArknetClient.Pool(server, ResetPolicy.ALWAYS) : new ArknetClient(server, style);
            case ARKNET_WITH_METRICS -> MeteredClient.connect(server);
            case ARKNET_WHEN_DIRTY -> new ArknetClient.Pool(server, ResetPolicy.WHEN_DIRTY);
            case LETTUCE ->
                leased
                        ? new LettuceClient.Pool(server)
                        : style == Style.CLUSTER
                                ? new LettuceClient.OnCluster(server)
                                : new LettuceClient(server, style);
            case LETTUCE_MANUAL_FLUSH -> new FlushingLettuceClient(server, style);
            case VERTX -> new VertxClient(server, style);
            case JEDIS -> new JedisClient(server);
            case JEDIS_POOL_8 -> new JedisClient.Pool(server, 8);
            case JEDIS_POOL_64 -> new JedisClient.Pool(server, 64);
            case REDIS_BENCHMARK -> throw new IllegalArgumentException(title + " is a program, not a Java client");
        };
    }
}
