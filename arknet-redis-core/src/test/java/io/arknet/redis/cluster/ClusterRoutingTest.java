package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisListener;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A cluster whose slots stay where they are. */
class ClusterRoutingTest {
    @RegisterExtension
    static final RedisCluster cluster =
            RedisCluster.builder().replicasPerPrimary(0).build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final List<String> redirects = new CopyOnWriteArrayList<>();
    private final List<String> keys =
            IntStream.range(0, 3_000).mapToObj(i -> "key:" + i).toList();
    private RedisClient client;
    private RedisCommands<String, String> redis;

    static ConnectOptions target() {
        return ConnectOptions.builder()
                .cluster(ClusterOptions.of(cluster.nodes().get(0)))
                .build();
    }

    @BeforeEach
    void connect() {
        cluster.flushAll();
        client = clients.connect(target(), options -> {});
        client.addListener(new RedisListener() {
            @Override
            public void onRedirect(String kind) {
                redirects.add(kind);
            }
        });
        redis = client.sync();
    }

    private void fill() {
        redis.mset(keys.stream().collect(Collectors.toMap(key -> key, key -> "of " + key)));
    }

    @Test
    void oneNodeIsEnoughToFindThemAll() {
        ClusterStatus status = client.status().cluster();

        assertThat(client.status().connected()).isTrue();
        assertThat(status.coveredSlots()).isEqualTo(16_384);
        assertThat(status.nodes())
                .extracting(ClusterStatus.Node::endpoint)
                .containsExactlyInAnyOrderElementsOf(cluster.nodes());
    }

    @Test
    void typedAndRawCommandsGoStraightToTheirKeysOwner() {
        for (String key : List.of(
                "plain", "{tag}a", "b{tag}", "{}empty", "a{}{b}", "a{{b}}", "{open", "close}{", "", "größe-🔑")) {
            redis.set(key, "typed");
            assertThat(client.call("GET", key).asString()).isEqualTo("typed");
            assertThat(client.call("object", "encoding", key).asString()).isEqualTo("embstr");
            assertThat(cluster.primaryOf(key).command("GET", key)).isEqualTo("typed");
        }
        assertThat(redirects).isEmpty();
    }

    @Test
    void aKnownCommandThatDeclaresNoKeyGoesStraightToItsOwner() {
        for (RedisServer primary : cluster.primaries()) {
            String key = cluster.keyOn(primary, "undeclared");
            assertThat(client.call(Command.builder("INCR").arg(key).build(Reply::asLong)))
                    .isOne();
        }
        assertThat(redirects).isEmpty();
    }

    @Test
    void multiKeyCommandsAreSplitEvenIntoMorePartsThanTheBudgetHolds() {
        fill();
        String[] asked =
                Stream.concat(keys.stream(), Stream.of("absent", "key:7")).toArray(String[]::new);

        assertThat(client.async().mget(asked).join())
                .containsExactlyElementsOf(Stream.of(asked)
                        .map(key -> key.equals("absent") ? null : "of " + key)
                        .toList());
        assertThat(redis.exists(asked)).isEqualTo(3_001);
        assertThat(redis.touch(asked)).isEqualTo(3_001);
        assertThat(client.call("UNLINK", "key:1", "key:2", "absent").asLong()).isEqualTo(2);
        assertThat(redis.del(asked)).isEqualTo(2_998);
        assertThat(redirects).isEmpty();
    }

    @Test
    void otherCommandsAndTransactionsAcrossSlotsAreRefusedUnsent() {
        var transaction = client.transaction();
        transaction.set("a", "1");
        transaction.set("b", "2");
        var largerThanTheBudget = client.pipeline();
        keys.forEach(largerThanTheBudget::incr);
        largerThanTheBudget.rename("a", "b");

        for (Runnable call : List.<Runnable>of(
                () -> redis.msetnx(Map.of("a", "1", "b", "2")),
                () -> client.call("RENAME", "a", "b"),
                transaction::execute,
                largerThanTheBudget::execute)) {
            assertThatThrownBy(call::run)
                    .isInstanceOfSatisfying(RedisException.class, failure -> {
                        assertThat(failure.code()).isEqualTo(ErrorCode.UNSUPPORTED_COMMAND);
                        assertThat(failure.mayHaveRun()).isFalse();
                    })
                    .hasMessageContaining("hash tag");
        }
        assertThat(redis.dbsize()).isZero();
    }

    @Test
    void aPipelineReturnsInOrderWhateverItsSize() {
        var pipeline = client.pipeline();
        List<Queued<Long>> counts = new ArrayList<>();
        for (int i = 0; i < 20_000; i++) {
            counts.add(pipeline.incr("counter:" + i % 100));
        }
        pipeline.execute();

        for (int i = 0; i < counts.size(); i++) {
            assertThat(counts.get(i).get()).isEqualTo(i / 100 + 1);
        }
    }

    @Test
    void keyspaceCommandsCoverEveryPrimary() {
        fill();

        assertThat(redis.dbsize()).isEqualTo(keys.size());
        assertThat(Set.copyOf(redis.keys("key:*"))).isEqualTo(Set.copyOf(keys));
        assertThat(redis.scanAll(ScanOptions.all()).stream().collect(Collectors.toSet()))
                .isEqualTo(Set.copyOf(keys));
        redis.flushall();
        assertThat(cluster.primaries())
                .allSatisfy(primary -> assertThat(primary.command("DBSIZE")).isEqualTo(0L));
    }

    @Test
    void aLoadedScriptRunsOnEveryPrimary() {
        String digest = redis.scriptLoad("return KEYS[1]");

        for (RedisServer primary : cluster.primaries()) {
            String key = cluster.keyOn(primary, "scripted");
            assertThat(client.call("EVALSHA", digest, "1", key).asString()).isEqualTo(key);
        }
        cluster.primaries().get(1).command("SCRIPT", "FLUSH");
        assertThat(redis.scriptExists(digest)).containsExactly(false);
    }

    @Test
    void aScriptThatInventsARedirectRunsOnce() {
        String key = cluster.keyOn(cluster.primaries().get(0), "forger");
        String elsewhere = " 127.0.0.1:" + cluster.primaries().get(1).port();
        List<String> errors = List.of(
                "MOVED " + RedisCluster.slot(key) + elsewhere,
                "ASK " + RedisCluster.slot(key) + elsewhere,
                "MOVED 16000" + elsewhere,
                "TRYAGAIN Multiple keys request during rehashing of slot",
                "CLUSTERDOWN The cluster is down",
                "LOADING Redis is loading the dataset in memory");

        for (String error : errors) {
            assertThatThrownBy(
                            () -> redis.eval("redis.call('INCR', KEYS[1]) return {err=ARGV[1]}", List.of(key), error))
                    .isInstanceOfSatisfying(ServerException.class, failure -> {
                        assertThat(failure.error()).isEqualTo(error);
                        assertThat(failure.mayHaveRun()).isTrue();
                    });
        }
        assertThat(redis.get(key)).isEqualTo(String.valueOf(errors.size()));
        assertThat(redirects).isEmpty();
    }

    @Test
    void aLeaseIsForTheSlotOfItsKey() {
        RedisPool pool = clients.track(RedisPool.create(target(), ClientOptions.defaults(), PoolOptions.defaults()));

        for (RedisServer primary : cluster.primaries()) {
            String key = cluster.keyOn(primary, "leased");
            assertThat(pool.optimistic()
                            .run(List.of(key), (reads, writes) -> writes.incr(key))
                            .get())
                    .isOne();
        }
        try (Lease lease = pool.acquire()) {
            assertThat(lease.sync().ping()).isEqualTo("PONG");
            assertThatThrownBy(() -> lease.sync().watch("k")).hasMessageContaining("acquire(key)");
        }
    }

    @Test
    void messagesArriveWhicheverNodeTheirChannelBelongsTo() throws InterruptedException {
        cluster.version().assume("Redis 7.0", "SSUBSCRIBE");
        String[] channels = cluster.primaries().stream()
                .map(primary -> cluster.keyOn(primary, "news"))
                .toArray(String[]::new);
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        client.pubSub().subscribe(message -> heard.add("plain " + message.channel()), channels);
        client.pubSub().ssubscribe(message -> heard.add("shard " + message.channel()), channels);

        for (String channel : channels) {
            redis.publish(channel, "hello");
            assertThat(heard.poll(10, TimeUnit.SECONDS)).isEqualTo("plain " + channel);
            assertThat(redis.spublish(channel, "hello")).isOne();
            assertThat(heard.poll(10, TimeUnit.SECONDS)).isEqualTo("shard " + channel);
        }
    }

    @Test
    void aClientThatCannotFollowAClusterIsToldWhichSettingToUse() {
        RedisServer node = cluster.primaries().get(0);
        String foreignKey = cluster.keyOn(cluster.primaries().get(1), "foreign");

        assertThatThrownBy(() -> clients.connect(node.url(), options -> options.reconnect(false)))
                .isInstanceOf(HandshakeException.class)
                .hasMessageContaining("cluster.nodes");
        RedisClient withoutHello = clients.connect(node.url() + "?protocol=resp2");
        assertThatThrownBy(() -> withoutHello.sync().get(foreignKey)).hasMessageContaining("cluster.nodes");
    }
}
