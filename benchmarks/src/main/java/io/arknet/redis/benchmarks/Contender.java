package io.arknet.redis.benchmarks;

import static io.arknet.redis.benchmarks.Style.ALONE;
import static io.arknet.redis.benchmarks.Style.PIPELINED;
import static io.arknet.redis.benchmarks.Style.SHARED;

import java.net.URI;
import java.util.Set;
import java.util.function.BiFunction;

/** The clients that are measured, and the styles of workload that each takes part in. */
@SuppressWarnings("ImmutableEnumChecker") // The sets are unmodifiable and the lambdas hold no state.
enum Contender {
    ARKNET("arknet-redis", (server, style) -> new ArknetClient(server), Style.values()),
    LETTUCE("Lettuce", LettuceClient::new, Style.values()),
    JEDIS("Jedis", (server, style) -> JedisClient.unpooled(server), ALONE, PIPELINED),
    JEDIS_POOL_8("Jedis, pool of 8", (server, style) -> JedisClient.pooled(server, 8), SHARED),
    JEDIS_POOL_64("Jedis, pool of 64", (server, style) -> JedisClient.pooled(server, 64), SHARED);

    private final String title;
    private final BiFunction<URI, Style, Client> connector;
    private final Set<Style> styles;

    Contender(String title, BiFunction<URI, Style, Client> connector, Style... styles) {
        this.title = title;
        this.connector = connector;
        this.styles = Set.of(styles);
    }

    String title() {
        return title;
    }

    boolean takesPartIn(Workload workload) {
        return styles.contains(workload.style());
    }

    Client connect(URI server, Style style) {
        return connector.apply(server, style);
    }
}
