package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisListener;
import io.arknet.redis.args.ScanOptions;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SlotMove;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Scans and broadcasts while slots move, by clients whose slot maps no timer refreshes. */
class ClusterReshardingTest {
    private static final int TAGS = 12;
    private static final List<String> KEYS = IntStream.range(0, 20 * TAGS)
            .mapToObj(i -> "{" + i % TAGS + "}" + i)
            .toList();

    @RegisterExtension
    static final RedisCluster redisCluster = threePrimaries(Flavor.REDIS).build();

    @RegisterExtension
    static final RedisCluster valkeyCluster = threePrimaries(Flavor.VALKEY).build();

    @RegisterExtension
    final Clients clients = new Clients();

    private RedisCluster cluster;

    private static RedisCluster.Builder threePrimaries(Flavor flavor) {
        return RedisCluster.builder().flavor(flavor).replicasPerPrimary(0).nodeTimeout(Duration.ofSeconds(30));
    }

    private static ConnectOptions.Builder target(RedisCluster of) {
        return ConnectOptions.builder()
                .cluster(ClusterOptions.builder()
                        .nodes(of.nodes())
                        .refreshInterval(Duration.ofHours(1))
                        .build());
    }

    private RedisCommands<String, String> connect() {
        return clients.connect(target(cluster).build(), options -> {}).sync();
    }

    private RedisCommands<String, String> filled(Flavor flavor) {
        cluster = flavor == Flavor.REDIS ? redisCluster : valkeyCluster;
        cluster.flushAll();
        RedisCommands<String, String> redis = connect();
        redis.mset(KEYS.stream().collect(Collectors.toMap(key -> key, key -> "v")));
        return redis;
    }

    private static int slotOfTag(int tag) {
        return RedisCluster.slot("{" + tag + "}");
    }

    private RedisServer nextPrimary(int slot, int step) {
        List<RedisServer> primaries = cluster.primaries();
        return primaries.get((primaries.indexOf(cluster.primaryOf(slot)) + step) % primaries.size());
    }

    /** Calls back with the number of each page but the last. */
    private static Set<String> scan(RedisCommands<String, String> redis, IntConsumer betweenPages) {
        Set<String> seen = new HashSet<>();
        String cursor = ScanPage.START;
        for (int pages = 0; ; pages++) {
            ScanPage<String> page = redis.scan(cursor, ScanOptions.all().withCount(15));
            seen.addAll(page.items());
            cursor = page.cursor();
            assertThat(Long.parseLong(cursor)).isNotNegative();
            assertThat(pages).as("pages").isLessThan(200);
            if (page.isLast()) {
                return seen;
            }
            betweenPages.accept(pages);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aScanFindsEveryKeyAndEndsThoughASlotMovesAfterEveryPage(Flavor flavor) {
        RedisCommands<String, String> redis = filled(flavor);
        Random random = new Random(7);

        Set<String> seen = scan(redis, page -> {
            int slot = slotOfTag(random.nextInt(TAGS));
            cluster.moveSlot(slot, nextPrimary(slot, 1 + random.nextInt(2)));
        });

        assertThat(seen).hasSameElementsAs(KEYS);
    }

    @ParameterizedTest
    @EnumSource
    void aScanFindsEveryKeyOfSlotsThatStayHalfMoved(Flavor flavor) {
        RedisCommands<String, String> redis = filled(flavor);
        List<SlotMove> moves = IntStream.range(0, TAGS)
                .mapToObj(tag -> cluster.beginMove(slotOfTag(tag), nextPrimary(slotOfTag(tag), 1 + tag % 2)))
                .toList();
        try {
            Set<String> seen = scan(redis, page -> {
                for (int tag = 0; tag < TAGS && page < 15; tag++) {
                    moves.get(tag).moveKey(KEYS.get(page * TAGS + tag));
                }
            });

            assertThat(seen).hasSameElementsAs(KEYS);
        } finally {
            moves.forEach(SlotMove::finish);
        }
    }

    @ParameterizedTest
    @EnumSource
    void scansFindEveryKeyWhileAnotherThreadKeepsMovingSlots(Flavor flavor) {
        RedisCommands<String, String> redis = filled(flavor);
        AtomicInteger moves = new AtomicInteger();
        AtomicBoolean stop = new AtomicBoolean();
        CompletableFuture<Void> mover = CompletableFuture.runAsync(() -> {
            for (Random random = new Random(11); !stop.get() && moves.incrementAndGet() < 25; ) {
                int slot = slotOfTag(random.nextInt(3));
                cluster.moveSlot(slot, nextPrimary(slot, 1 + random.nextInt(2)));
            }
        });
        try {
            while (!mover.isDone()) {
                assertThat(scan(redis, page -> {})).hasSameElementsAs(KEYS);
            }
        } finally {
            stop.set(true);
            mover.join();
        }
    }

    @ParameterizedTest
    @EnumSource
    void aScanOfASetFindsEveryMemberThoughTheSetMoves(Flavor flavor) {
        RedisCommands<String, String> redis = filled(flavor);
        redis.sadd("{0}set", KEYS.toArray(String[]::new));
        List<String> seen = new ArrayList<>();

        for (String member : redis.sscanAll("{0}set", ScanOptions.all())) {
            seen.add(member);
            if (seen.size() == KEYS.size() / 2) {
                cluster.moveSlot(slotOfTag(0), nextPrimary(slotOfTag(0), 1));
            }
        }

        assertThat(seen).hasSameElementsAs(KEYS);
        assertThat(redis.sscanAll("{0}set", ScanOptions.all())).containsExactlyInAnyOrderElementsOf(KEYS);
    }

    @Test
    void clientsCanTakeTurnsWithACursorWhileNothingMoves() {
        filled(Flavor.REDIS);
        List<String> seen = new ArrayList<>();
        String cursor = ScanPage.START;
        do {
            ScanPage<String> page = connect().scan(cursor, ScanOptions.all().withCount(40));
            seen.addAll(page.items());
            cursor = page.cursor();
        } while (!cursor.equals(ScanPage.START) && seen.size() <= KEYS.size());

        assertThat(seen).containsExactlyInAnyOrderElementsOf(KEYS);
    }

    @Test
    void aUserWithoutClusterNodesStillFindsTheKeysOfSlotsThatHaveMoved() {
        filled(Flavor.REDIS);
        cluster.version().assume("Redis 7.0", "Denying a subcommand");
        cluster.servers()
                .forEach(node ->
                        node.command("ACL", "SETUSER", "narrow", "on", ">secret", "~*", "+@all", "-cluster|nodes"));
        ConnectOptions narrow =
                target(cluster).username("narrow").password("secret").build();
        RedisCommands<String, String> redis =
                clients.connect(narrow, options -> {}).sync();

        Set<String> seen = scan(redis, page -> {
            if (page < TAGS) {
                cluster.moveSlot(slotOfTag(page), nextPrimary(slotOfTag(page), 2));
            }
        });

        assertThat(seen).hasSameElementsAs(KEYS);
        assertThat(clients.connect(narrow, options -> {}).sync().dbsize()).isEqualTo(KEYS.size());
    }

    @Test
    void aThreadsLaterWritesComeAfterItsFlush() {
        filled(Flavor.REDIS);
        RedisClient client = clients.connect(target(cluster).build(), options -> {});

        var flush = client.async().flushall();
        client.async().set("kept", "v").join();
        flush.join();

        assertThat(client.sync().keys("*")).containsExactly("kept");
    }

    @Test
    void aFlushComesAfterItsThreadsWriteThatIsBeingRedirected() {
        filled(Flavor.REDIS);
        RedisClient client = clients.connect(target(cluster).build(), options -> {});
        AtomicInteger redirects = new AtomicInteger();
        client.addListener(new RedisListener() {
            @Override
            public void onRedirect(String kind) {
                redirects.incrementAndGet();
            }
        });
        SlotMove move = cluster.beginMove(slotOfTag(0), nextPrimary(slotOfTag(0), 1));
        move.moveKey("{0}0");

        var refusedMeanwhile = client.async().mset(Map.of("{0}0", "again", "{0}12", "again"));
        var flush = client.async().flushall();
        await().until(() -> flush.isDone() || redirects.get() > 5);
        move.finish();
        refusedMeanwhile.join();
        flush.join();

        assertThat(client.sync().dbsize()).isZero();
    }

    @Test
    void broadcastsAndScansReachANewPrimaryFromItsFirstKeyOn() throws IOException {
        redisCluster.version().assume("Redis 7.0", "cluster-port");
        String bus = freePort();
        try (RedisCluster grown = threePrimaries(Flavor.REDIS).start();
                RedisServer added = RedisServer.builder()
                        .config("cluster-enabled", "yes")
                        .config("cluster-port", bus)
                        .start()) {
            cluster = grown;
            RedisServer source = grown.primaryOf("k");
            String slot = Integer.toString(RedisCluster.slot("k"));
            String id = (String) added.command("CLUSTER", "MYID");
            List<RedisCommands<String, String>> unaware =
                    IntStream.range(0, 8).mapToObj(i -> connect()).toList();
            grown.servers().forEach(server -> server.command("CLUSTER", "MEET", added.host(), "" + added.port(), bus));
            await().until(() -> added.command("CLUSTER", "INFO").toString().contains("cluster_state:ok")
                    && source.command("CLUSTER", "NODES").toString().contains(id));
            source.command("MSET", "{k}1", "v", "{k}2", "v");

            added.command("CLUSTER", "SETSLOT", slot, "IMPORTING", (String) source.command("CLUSTER", "MYID"));
            source.command("CLUSTER", "SETSLOT", slot, "MIGRATING", id);
            source.command("MIGRATE", added.host(), "" + added.port(), "{k}1", "0", "5000");
            assertEachReaches(added, unaware.subList(0, 4));

            added.command("CLUSTER", "SETSLOT", slot, "NODE", id);
            source.command("CLUSTER", "SETSLOT", slot, "NODE", id);
            added.command("MSET", "{k}1", "v", "{k}2", "v");
            assertEachReaches(added, unaware.subList(4, 8));
        }
    }

    private static void assertEachReaches(RedisServer added, List<RedisCommands<String, String>> unaware) {
        assertThat(unaware.get(0).keys("*")).containsExactlyInAnyOrder("{k}1", "{k}2");
        assertThat(unaware.get(1).dbsize()).isEqualTo(2);
        assertThat(scan(unaware.get(2), page -> {})).containsExactlyInAnyOrder("{k}1", "{k}2");
        unaware.get(3).flushall();
        assertThat(added.command("DBSIZE")).isEqualTo(0L);
    }

    private static String freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return Integer.toString(socket.getLocalPort());
        }
    }
}
