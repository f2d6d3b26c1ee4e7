package io.arknet.redis;

import static io.arknet.redis.ReadFrom.REPLICA;
import static io.arknet.redis.ReadFrom.REPLICA_PREFERRED;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@code read_from} on a real primary with two replicas. Each test leaves the group whole, in whatever roles. */
class SentinelReadFromTest extends SentinelScenario {
    @RegisterExtension
    static final SentinelGroup group = SentinelGroup.builder()
            .replicas(2)
            .sentinelUser("blinkered", "secret", "+ping +sentinel|master +sentinel|get-master-addr-by-name")
            .start();

    /** A read whose reply names the server that ran it. */
    private static final Command<Integer> PORT = Command.builder("CONFIG")
            .arg("GET")
            .arg("port")
            .readOnly()
            .build(reply -> Integer.valueOf(reply.asList().get(1).asString()));

    private RedisServer primary;
    private List<RedisServer> replicas;

    @BeforeEach
    void awaitWholeGroup() {
        group.awaitStable();
        primary = group.primary();
        replicas = group.replicas();
        primary.command("SET", "k", "v");
        group.awaitReplication();
    }

    @AfterEach
    void mend() {
        RedisServer now = group.primary();
        for (RedisServer replica : group.replicas()) {
            replica.thaw();
            replica.start();
            follow(replica, now.port());
            replica.command("CONFIG", "SET", "replica-serve-stale-data", "yes");
            replica.command("CONFIG", "SET", "key-load-delay", "0");
        }
    }

    @ParameterizedTest
    @EnumSource
    void onlyReadsGoToAReplica(Protocol protocol) {
        RedisClient client = settled(reading(REPLICA).protocol(protocol), options());
        RedisServer replica = readerOf(client);

        assertThat(replica).isIn(replicas);
        assertThat(client.sync().get("k")).isEqualTo("v");
        assertThat(portAfter(client.pipeline(), reads -> reads.get("k"))).isEqualTo(replica.port());
        assertThat(portAfter(client.pipeline(), mixed -> mixed.incr("n"))).isEqualTo(primary.port());
        assertThat(portAfter(client.transaction(), reads -> reads.get("k"))).isEqualTo(primary.port());
        assertThat(isOn(primary, client)).as("a raw command").isTrue();
        var pool = RedisPool.create(reading(REPLICA).build(), ClientOptions.defaults(), PoolOptions.defaults());
        assertThat(clients.acquire(clients.track(pool)).call(PORT)).isEqualTo(primary.port());
    }

    @Test
    void aPipelineLargerThanTheBudgetStaysOnOneServer() {
        RedisClient client = settled(reading(REPLICA), options().maxPendingCommands(16));
        Consumer<RedisBatch<String, String>> manyReads =
                batch -> IntStream.range(0, 100).forEach(i -> batch.get("k"));

        assertThat(portAfter(client.pipeline(), manyReads))
                .isEqualTo(readerOf(client).port());
        var mixed = client.pipeline();
        mixed.incr("n");
        assertThat(portAfter(mixed, manyReads)).isEqualTo(primary.port());
    }

    @Test
    void theCacheAndSubscriptionsStayOnThePrimary() {
        RedisClient client = connect(reading(REPLICA).clientName("cacher"));

        client.pubSub().subscribe(message -> {}, "news");
        assertThat(client.cached().sync().get("k")).isEqualTo("v");

        assertThat((String) primary.command("CLIENT", "LIST"))
                .containsPattern("name=cacher .* sub=1 ")
                .containsPattern("name=cacher .* flags=t ");
    }

    @Test
    void clientsSpreadOverTheReplicas() {
        Set<RedisServer> used = new HashSet<>();

        await().until(() -> {
            try (RedisClient client = settled(reading(REPLICA), options())) {
                used.add(readerOf(client));
            }
            return used.containsAll(replicas);
        });
    }

    @Test
    void readsCountAsPendingAndAGracefulShutdownWaitsForThem() throws Exception {
        RedisClient client = settled(reading(REPLICA).clientName("leaver"), options());
        RedisServer replica = readerOf(client);
        replica.freeze();
        var read = written(client.async().get("k"));

        assertThat(client.status().pendingCommands()).isOne();
        assertThat(client.status().pendingBytes()).isPositive();
        var closing = CompletableFuture.runAsync(client::closeAndWait);
        await().until(() -> client.async().ping().isCompletedExceptionally());
        replica.thaw();

        assertThat(read.join()).isEqualTo("v");
        closing.get();
        assertThat(failureOfRead(client).code()).isEqualTo(ErrorCode.CLOSED);
        await().until(() -> !((String) replica.command("CLIENT", "LIST")).contains("name=leaver "));
    }

    @Test
    void withTheReplicasGoneReadsUseThePrimaryOrFailAndThenMoveBackWithoutAFailure() throws Exception {
        RedisClient strict = connect(reading(REPLICA), options().commandTimeout(ofSeconds(1)));
        RedisClient lenient = connect(reading(REPLICA_PREFERRED));
        RedisServer first = awaitReplica(lenient);
        RedisServer second = replicas.get(1 - replicas.indexOf(first));

        first.stop();
        awaitReadsOn(second, lenient);
        awaitReadsOn(second, strict);
        second.freeze();
        var stuck = written(lenient.async().get("k"));

        assertThat(stuck.join()).as("sent again to the primary").isEqualTo("v");
        assertThat(readerOf(lenient)).isEqualTo(primary);
        await().until(() -> failureOfRead(strict).code() == ErrorCode.NOT_CONNECTED);
        assertThat(failureOfRead(strict)).hasMessageContaining("no replica is available");
        assertThat(failureOfRead(strict).mayHaveRun()).isFalse();
        assertThat(strict.sync().incr("n")).isPositive();

        second.thaw();
        readInBurstsUntil(lenient, second::equals);
        awaitReadsOn(second, strict);
    }

    @Test
    void aReplicaThatHasLostItsPrimaryAndSaysSoFailsNoRead() {
        group.version().assume("Redis 6.2", "INFO errorstats");
        RedisClient client = settled(reading(REPLICA_PREFERRED), options());
        RedisServer replica = awaitReplica(client);
        FaultRelay nowhere = own(FaultRelay.to(primary));
        nowhere.blackhole();
        replica.command("CONFIG", "SET", "replica-serve-stale-data", "no");

        follow(replica, nowhere.port());

        readInBurstsUntil(client, server -> !server.equals(replica));
        assertThat((String) replica.command("INFO", "errorstats")).contains("MASTERDOWN");
    }

    @Test
    void aReplicaThatIsLoadingFailsNoRead() throws Exception {
        group.version().assume("Redis 7.0", "CONFIG SET with several settings");
        RedisClient client = settled(reading(REPLICA_PREFERRED), options());
        primary.command("EVAL", "for i = 1, 50 do redis.call('SET', 'big' .. i, ARGV[1]) end", "0", "x".repeat(2000));
        group.awaitReplication();
        RedisServer replica = awaitReplica(client);
        replica.command("CONFIG", "SET", "key-load-delay", "10000", "rdbcompression", "no");
        replica.command("CONFIG", "SET", "loading-process-events-interval-bytes", "1024");

        var reload = CompletableFuture.runAsync(() -> replica.command("DEBUG", "RELOAD"));

        readInBurstsUntil(client, server -> !server.equals(replica));
        reload.get();
        assertThat((String) replica.command("INFO", "errorstats")).contains("LOADING");
    }

    @Test
    void readsLeaveAReplicaThatIsPromoted() {
        RedisClient client = connect(reading(REPLICA));
        RedisServer promoted = readerOf(client);
        RedisServer other = replicas.get(1 - replicas.indexOf(promoted));
        other.command("CONFIG", "SET", "replica-priority", "1000");
        promoted.command("CONFIG", "SET", "replica-priority", "10");
        await().until(() -> group.sentinels().stream()
                .allMatch(sentinel -> sentinel.command("SENTINEL", "REPLICAS", group.masterName())
                        .toString()
                        .contains("priority, 10,")));

        assertThat(group.failover()).isEqualTo(promoted);

        awaitOn(promoted, client);
        assertThat(awaitReplica(client)).isNotEqualTo(promoted);
    }

    @Test
    void sentinelsThatWillNotListReplicasAreNamedAsTheCause() {
        group.version().assume("Redis 6.2", "A user on a sentinel");
        var blinkered = through(sentinelsOf(group).username("blinkered").password("secret"));

        assertThat(readerOf(connect(blinkered.readFrom(REPLICA_PREFERRED)))).isEqualTo(primary);
        assertThat(log.lines()).anyMatch(line -> line.startsWith("WARN read_from finds no replica"));
        assertThat(failureOfRead(connect(blinkered.readFrom(REPLICA), options().commandTimeout(ofSeconds(1)))))
                .hasMessageContainingAll("no replica is available", "SENTINEL REPLICAS", "NOPERM");
    }

    @Test
    void replicasAreNotAskedForUnlessTheyAreReadFrom() {
        group.version().assume("Redis 6.2", "A user on a sentinel");
        RedisClient client =
                connect(through(sentinelsOf(group).username("blinkered").password("secret")));

        assertThat(readerOf(client)).isEqualTo(primary);
        assertThat(log.lines()).noneMatch(line -> line.contains("REPLICAS"));
    }

    private static ConnectOptions.Builder reading(ReadFrom readFrom) {
        return through(sentinelsOf(group)).readFrom(readFrom);
    }

    /** A client that has reached both replicas, so that its choice between them is final. */
    private RedisClient settled(ConnectOptions.Builder target, ClientOptions.Builder options) {
        String name = Objects.requireNonNullElse(target.build().clientName(), "reader" + System.nanoTime());
        RedisClient client = connect(target.clientName(name), options);
        await().until(() -> replicas.stream()
                .allMatch(replica -> ((String) replica.command("CLIENT", "LIST")).contains("name=" + name + " ")));
        client.call("PING");
        client.sync().get("k");
        return client;
    }

    private static int portAfter(RedisBatch<String, String> batch, Consumer<RedisBatch<String, String>> commands) {
        commands.accept(batch);
        Queued<Integer> port = batch.call(PORT);
        batch.execute();
        return port.get();
    }

    private RedisServer readerOf(RedisClient client) {
        int port = client.call(PORT);
        return replicas.stream()
                .filter(replica -> replica.port() == port)
                .findFirst()
                .orElse(primary);
    }

    private RedisServer awaitReplica(RedisClient client) {
        return await().atMost(ofSeconds(30))
                .ignoreExceptionsInstanceOf(RedisException.class)
                .until(() -> readerOf(client), server -> group.replicas().contains(server));
    }

    private void awaitReadsOn(RedisServer server, RedisClient client) {
        await().ignoreExceptionsInstanceOf(RedisException.class)
                .until(() -> readerOf(client).equals(server));
    }

    /** No read may fail. Among them are some that a server answers even while it refuses the others. */
    private void readInBurstsUntil(RedisClient client, Predicate<RedisServer> arrived) {
        await().until(() -> {
            List<RedisFuture<String>> reads = new ArrayList<>();
            for (int i = 0; i < 50; i++) {
                reads.add(client.async().get("k"));
                var unused = client.callAsync(PORT);
            }
            assertThat(reads.stream().map(RedisFuture::join)).containsOnly("v");
            return arrived.test(readerOf(client));
        });
    }

    private static RedisException failureOfRead(RedisClient client) {
        return catchThrowableOfType(RedisException.class, () -> client.sync().get("k"));
    }

    private static void follow(RedisServer replica, int port) {
        await().ignoreExceptions() // Sentinels that correct a server kill its clients.
                .until(() -> replica.command("REPLICAOF", replica.host(), Integer.toString(port)) != null);
    }
}
