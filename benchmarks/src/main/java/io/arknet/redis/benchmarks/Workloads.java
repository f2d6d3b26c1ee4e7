package io.arknet.redis.benchmarks;

import static io.arknet.redis.benchmarks.Contender.ARKNET;
import static io.arknet.redis.benchmarks.Contender.ARKNET_WHEN_DIRTY;
import static io.arknet.redis.benchmarks.Contender.ARKNET_WITH_METRICS;
import static io.arknet.redis.benchmarks.Contender.JEDIS;
import static io.arknet.redis.benchmarks.Contender.JEDIS_POOL_64;
import static io.arknet.redis.benchmarks.Contender.JEDIS_POOL_8;
import static io.arknet.redis.benchmarks.Contender.LETTUCE;
import static io.arknet.redis.benchmarks.Contender.LETTUCE_MANUAL_FLUSH;
import static io.arknet.redis.benchmarks.Contender.REDIS_BENCHMARK;
import static io.arknet.redis.benchmarks.Contender.VERTX;
import static io.arknet.redis.benchmarks.Style.ALONE;
import static io.arknet.redis.benchmarks.Style.ASYNC;
import static io.arknet.redis.benchmarks.Style.CACHEABLE;
import static io.arknet.redis.benchmarks.Style.CLUSTER;
import static io.arknet.redis.benchmarks.Style.FIRST_REPLY;
import static io.arknet.redis.benchmarks.Style.LEASED;
import static io.arknet.redis.benchmarks.Style.PIPELINED;
import static io.arknet.redis.benchmarks.Style.REACTIVE;
import static io.arknet.redis.benchmarks.Style.SHARED;
import static io.arknet.redis.benchmarks.Style.TEMPLATE;
import static io.arknet.redis.benchmarks.Style.TURNS;
import static io.arknet.redis.benchmarks.Style.VIRTUAL;
import static io.arknet.redis.benchmarks.Style.WEB;
import static io.arknet.redis.benchmarks.Target.times;
import static io.arknet.redis.benchmarks.Target.timesOurOwn;
import static io.arknet.redis.benchmarks.Target.timesTheBestPeer;
import static io.arknet.redis.benchmarks.Traffic.gets;

import io.arknet.redis.benchmarks.Target.Figure;
import io.arknet.redis.benchmarks.Traffic.Verb;
import io.arknet.redis.benchmarks.Workload.Link;
import java.util.List;
import java.util.stream.Stream;

/**
 * Every workload and target, in the order of the report. To save time, each has only the peers that a target names or
 * that might be the best on it.
 */
final class Workloads {
    private static final int KIB = 1024;
    private static final List<Contender> BESIDE_JEDIS = List.of(ARKNET, JEDIS, REDIS_BENCHMARK);
    private static final List<Contender> BESIDE_JEDIS_POOL = List.of(ARKNET, JEDIS_POOL_8, REDIS_BENCHMARK);
    private static final List<Contender> BESIDE_JEDIS_AND_LETTUCE = List.of(ARKNET, LETTUCE, JEDIS, REDIS_BENCHMARK);
    private static final List<Contender> SPRING_DRIVERS = List.of(ARKNET, LETTUCE);

    static final List<Workload> TARGETS = Stream.of(async(), blocking(), batchesAndLargeReplies(), spring(), start())
            .flatMap(group -> group)
            .toList();

    static final List<Workload> OTHERS =
            Stream.of(moreThreads(), echoes(), growth()).flatMap(group -> group).toList();

    private Workloads() {}

    static List<Workload> all() {
        return Stream.concat(TARGETS.stream(), OTHERS.stream()).toList();
    }

    /** Also finds the smaller half of a pair, which cannot be chosen alone. */
    static Workload named(String name) {
        return all().stream()
                .flatMap(Workload::withTenth)
                .filter(workload -> workload.name().equals(name))
                .findFirst()
                .orElseThrow();
    }

    private static Stream<Workload> async() {
        Workload oneServer = new Workload(
                "async-get",
                "Async GET, 512 in flight",
                gets(ASYNC, 512),
                List.of(ARKNET, ARKNET_WITH_METRICS, LETTUCE, LETTUCE_MANUAL_FLUSH, VERTX, REDIS_BENCHMARK),
                timesTheBestPeer(3.75),
                new Target(Figure.HEAP, 1.0 / 3, LETTUCE),
                times(0.85, ARKNET).forVariant(ARKNET_WITH_METRICS));
        return Stream.of(
                oneServer,
                new Workload(
                        "cluster",
                        "Async GET on a cluster of 3",
                        gets(CLUSTER, 512),
                        List.of(ARKNET, LETTUCE, LETTUCE_MANUAL_FLUSH),
                        times(3, LETTUCE),
                        times(3, LETTUCE_MANUAL_FLUSH),
                        timesOurOwn(0.7, oneServer)));
    }

    private static Stream<Workload> blocking() {
        Target pastJedis = times(1.05, JEDIS);
        Target pastJedisPool = times(1.05, JEDIS_POOL_8);
        return Stream.of(
                new Workload(
                        "virtual-1000",
                        "GET, 1,000 virtual threads",
                        gets(VIRTUAL, 1000),
                        List.of(ARKNET, VERTX, REDIS_BENCHMARK),
                        timesTheBestPeer(2.2)),
                new Workload(
                        "threads-64",
                        "GET, 64 threads",
                        gets(SHARED, 64),
                        List.of(ARKNET, LETTUCE, VERTX, JEDIS_POOL_64, REDIS_BENCHMARK),
                        timesTheBestPeer(2),
                        new Target(Figure.P99, 0.5, LETTUCE)),
                new Workload("threads-4", "GET, 4 threads", gets(SHARED, 4), BESIDE_JEDIS_POOL, pastJedisPool),
                new Workload("threads-2", "GET, 2 threads", gets(SHARED, 2), BESIDE_JEDIS_POOL, pastJedisPool),
                new Workload(
                        "turns",
                        "GET, " + Traffic.THREADS_TAKING_TURNS + " threads, 2 at a time",
                        gets(TURNS, 2),
                        List.of(ARKNET, LETTUCE, JEDIS_POOL_8),
                        pastJedisPool),
                new Workload(
                        "one-thread",
                        "GET, one thread",
                        gets(ALONE, 1),
                        BESIDE_JEDIS_AND_LETTUCE,
                        times(2, LETTUCE),
                        pastJedis),
                new Workload("tls-one-thread", "TLS, one thread", gets(ALONE, 1), BESIDE_JEDIS, pastJedis)
                        .over(Link.TLS),
                new Workload(
                        "lease",
                        "Borrow, GET, return",
                        gets(LEASED, 1),
                        List.of(ARKNET, ARKNET_WHEN_DIRTY, JEDIS_POOL_8),
                        times(0.8, JEDIS_POOL_8).forVariant(ARKNET_WHEN_DIRTY)));
    }

    private static Stream<Workload> batchesAndLargeReplies() {
        return Stream.of(
                new Workload(
                        "pipeline-100",
                        "Pipeline of 100 GETs",
                        gets(PIPELINED, 100),
                        BESIDE_JEDIS_AND_LETTUCE,
                        times(3.5, LETTUCE),
                        times(1.2, JEDIS)),
                new Workload(
                                "pipeline-distant",
                                "Pipeline of 100,000, 30 ms round trip",
                                gets(PIPELINED, 100_000),
                                List.of(ARKNET, JEDIS),
                                new Target(Figure.TIME, 2, JEDIS))
                        .over(Link.DISTANT),
                new Workload(
                        "large-values",
                        "GET of 16 KiB, 64 a batch",
                        new Traffic(PIPELINED, 64, Verb.GET, 16 * KIB),
                        BESIDE_JEDIS,
                        timesTheBestPeer(1.1)),
                new Workload(
                        "lrange",
                        "LRANGE of " + Dataset.LIST_LENGTH,
                        new Traffic(ALONE, 1, Verb.LRANGE, Dataset.SMALL),
                        BESIDE_JEDIS,
                        timesTheBestPeer(1)),
                new Workload(
                        "hgetall",
                        "HGETALL of " + Dataset.HASH_FIELDS,
                        new Traffic(ALONE, 1, Verb.HGETALL, Dataset.SMALL),
                        BESIDE_JEDIS,
                        timesTheBestPeer(1)));
    }

    private static Stream<Workload> spring() {
        return Stream.of(
                new Workload(
                        "template-64",
                        "StringRedisTemplate GET, 64 threads",
                        gets(TEMPLATE, 64),
                        SPRING_DRIVERS,
                        times(1.7, LETTUCE)),
                new Workload(
                        "reactive-template",
                        "ReactiveRedisTemplate, 512 in flight",
                        gets(REACTIVE, 512),
                        SPRING_DRIVERS,
                        times(4, LETTUCE)),
                new Workload(
                        "cacheable",
                        "@Cacheable hit, ours local",
                        gets(CACHEABLE, 1),
                        SPRING_DRIVERS,
                        times(20, LETTUCE)),
                new Workload("boot-http", "Boot over HTTP, 16 users", gets(WEB, 16), SPRING_DRIVERS));
    }

    private static Stream<Workload> start() {
        return Stream.of(new Workload(
                "first-reply",
                "main() to first reply",
                gets(FIRST_REPLY, 1),
                List.of(ARKNET, LETTUCE, JEDIS),
                new Target(Figure.TIME, 0.5, LETTUCE)));
    }

    private static Stream<Workload> moreThreads() {
        Traffic many = gets(SHARED, 64);
        return Stream.of(
                new Workload("threads-8", "GET, 8 threads", gets(SHARED, 8), BESIDE_JEDIS_POOL),
                new Workload("tls-threads-64", "TLS, 64 threads", many, List.of(ARKNET, JEDIS_POOL_64, REDIS_BENCHMARK))
                        .over(Link.TLS),
                new Workload(
                                "delay",
                                "1 ms each way, 64 threads",
                                many,
                                List.of(ARKNET, VERTX, JEDIS_POOL_64, REDIS_BENCHMARK))
                        .over(Link.DELAYED),
                new Workload(
                        "metrics-threads-64",
                        "Cost of metrics: 64 threads",
                        many,
                        List.of(ARKNET, ARKNET_WITH_METRICS, VERTX)));
    }

    private static Stream<Workload> echoes() {
        return Stream.of(1, 4, 16)
                .flatMap(kib -> Stream.of(1, 4, 64)
                        .map(batch -> new Workload(
                                "echo-" + kib + "k-" + batch,
                                "ECHO of " + kib + " KiB, " + batch + " a batch",
                                new Traffic(batch == 1 ? ALONE : PIPELINED, batch, Verb.ECHO, kib * KIB),
                                BESIDE_JEDIS)));
    }

    private static Stream<Workload> growth() {
        return Stream.of(
                pair("threads", "64 threads", gets(SHARED, 64), "640 threads", gets(SHARED, 640)),
                pair("pipeline", "Pipeline of 100", gets(PIPELINED, 100), "Pipeline of 1,000", gets(PIPELINED, 1000)),
                pair(
                        "value",
                        "GET of 16 KiB",
                        new Traffic(ALONE, 1, Verb.GET, 16 * KIB),
                        "GET of 160 KiB",
                        new Traffic(ALONE, 1, Verb.GET, 160 * KIB)));
    }

    private static Workload pair(String name, String smallTitle, Traffic small, String largeTitle, Traffic large) {
        return new Workload(name + "-x10", largeTitle, large, List.of(ARKNET))
                .tenTimes(new Workload(name + "-x1", smallTitle, small, List.of(ARKNET)));
    }
}
