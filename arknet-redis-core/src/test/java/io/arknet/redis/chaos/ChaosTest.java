package io.arknet.redis.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ConnectionEvent;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.support.Heap;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Many threads make random calls while faults strike, and every outcome is checked against what the server ran.
 * {@code -Dchaos.seconds} sets the length. {@code -Dchaos.seed} repeats the random choices, though not the timing.
 */
class ChaosTest {
    private static final long SEED = Long.getLong("chaos.seed", new SplittableRandom().nextLong());
    private static final int SECONDS = Integer.getInteger("chaos.seconds", 8);
    private static final int SOAK_SECONDS = 600;
    private static final int CROWD = 12;
    private static final int HEAP_SAMPLES = 10;
    private static final long HEAP_NOISE = 4 * Heap.MIB;

    /** Short, so that each fault is soon over and the deadlines race with everything else. */
    private static final Duration SHORT = ofMillis(250);

    private final SplittableRandom random = new SplittableRandom(SEED);
    private final Findings findings = new Findings();
    private final List<RedisClient> clients = new ArrayList<>();
    private final List<Actor> actors = new ArrayList<>();
    private final List<Long> heap = new ArrayList<>();
    private final long start = System.nanoTime();
    private Servers servers;
    private RedisPool pool;
    private int faults;

    @BeforeEach
    void startServers(@TempDir Path folder) throws IOException {
        System.out.printf("chaos: -Dchaos.seed=%d -Dchaos.seconds=%d%n", SEED, SECONDS);
        servers = new Servers(folder);
    }

    @AfterEach
    void stopEverything() {
        actors.forEach(Actor::stop);
        try {
            closeClients();
        } finally {
            servers.close();
        }
    }

    /** That no thread or buffer is left is checked after every test of this module. */
    @Test
    @Timeout(value = 7, unit = TimeUnit.DAYS) // Each wait in it has a limit of its own.
    void noFaultBreaksAPromise() throws InterruptedException {
        startActors();

        strikeUntilTheTimeIsUp();
        actors.forEach(Actor::stop);
        for (Actor actor : actors) {
            actor.awaitEnd();
        }

        assertNoViolation();
        assertEverythingIsGivenBackAndWorks();
        closeClients();
        actors.forEach(Actor::audit);
        assertNoViolation();
        assertFlatHeap();
        assertThat(findings.succeeded.sum())
                .as("commands that succeeded")
                .isGreaterThan(SECONDS < SOAK_SECONDS ? 1000 : 10_000_000);
        assertThat(faults).as("faults").isGreaterThan(SECONDS < SOAK_SECONDS ? 0 : 500);
    }

    private void startActors() {
        var pooling =
                PoolOptions.builder().maxConnections(3).acquireTimeout(SHORT).resetTimeout(SHORT);
        pool = RedisPool.create(target(Protocol.RESP3), options(), pooling.build());
        RedisClient resp3 = startClient(Protocol.RESP3);
        RedisClient resp2 = startClient(Protocol.RESP2);
        for (int i = 0; i < CROWD; i++) {
            RedisClient client = i % 3 == 0 ? resp2 : resp3;
            startActor("crowd-" + i, actor -> {
                if (isQuietPhase()) {
                    actor.rest(20);
                } else {
                    actor.mingle(client, pool);
                }
            });
        }
        List<Actor> crowd = List.copyOf(actors);
        startActor("heckler", actor -> actor.interruptOneOf(crowd));

        RedisClient lone = startClient(Protocol.RESP3);
        Actor loner = startActor("loner", actor -> actor.callAlone(lone));
        startActor("visitor", actor -> actor.visit(lone, loner));
    }

    /** One second in four the crowd rests, so that the loner's calls really are back to back and the cuts find it. */
    private boolean isQuietPhase() {
        return ofNanos(System.nanoTime() - start).toSeconds() % 4 == 3;
    }

    private Actor startActor(String name, Consumer<Actor> part) {
        Actor actor = new Actor(name, random.split(), findings, servers, part);
        actors.add(actor);
        return actor;
    }

    private RedisClient startClient(Protocol protocol) {
        RedisClient client = RedisClient.start(target(protocol), options());
        Thread owner = Thread.currentThread();
        client.addConnectionListener(event -> {
            findings.checkCallbackThread(owner);
            if (event instanceof ConnectionEvent.Lost lost && lost.cause().code() == ErrorCode.TIMEOUT) {
                findings.silences.incrementAndGet();
            }
            throw new Step.Sabotage();
        });
        clients.add(client);
        return client;
    }

    private ConnectOptions target(Protocol protocol) {
        return ConnectOptions.fromUrl(servers.relay().url()).toBuilder()
                .protocol(protocol)
                .build();
    }

    private static ClientOptions options() {
        return ClientOptions.builder()
                .maxPendingCommands(512)
                .connectTimeout(SHORT)
                .commandTimeout(SHORT)
                .drainTimeout(SHORT)
                .heartbeatInterval(SHORT)
                .build();
    }

    /** Each round has every kind of fault once, so that a short run misses none. */
    private void strikeUntilTheTimeIsUp() throws InterruptedException {
        long begun = System.nanoTime();
        long sampleInterval = ofSeconds(SECONDS).dividedBy(HEAP_SAMPLES).toNanos();
        List<Fault> round = new ArrayList<>();
        while ((heap.size() < HEAP_SAMPLES || faults < Fault.values().length)
                && findings.violations().isEmpty()) {
            Thread.sleep(random.nextInt(1000));
            if (round.isEmpty()) {
                round.addAll(List.of(Fault.values()));
            }
            round.remove(random.nextInt(round.size())).strike(servers, random);
            faults++;
            if (System.nanoTime() - begun >= (heap.size() + 1) * sampleInterval) {
                heap.add(Heap.afterGc());
                printProgress(ofNanos(System.nanoTime() - begun));
            }
        }
    }

    private void printProgress(Duration elapsed) {
        System.out.printf(
                "chaos: %4d s, commands: %,d succeeded, %,d not run, %,d may have run; %d faults; heap %.1f MiB%n",
                elapsed.toSeconds(),
                findings.succeeded.sum(),
                findings.notRun.sum(),
                findings.unsure.sum(),
                faults,
                (double) heap.get(heap.size() - 1) / Heap.MIB);
    }

    private void assertNoViolation() {
        assertThat(findings.violations())
                .as("violations with -Dchaos.seed=%d", SEED)
                .isEmpty();
    }

    private void assertEverythingIsGivenBackAndWorks() {
        await().atMost(ofSeconds(30))
                .ignoreExceptionsInstanceOf(RedisException.class)
                .untilAsserted(() -> {
                    for (RedisClient client : clients) {
                        assertThat(client.status().pendingCommands())
                                .as("pending commands")
                                .isZero();
                        assertThat(client.status().pendingBytes())
                                .as("pending bytes")
                                .isZero();
                        assertThat(client.call("INCR", "afterwards")).isInstanceOf(Reply.Int.class);
                    }
                    var counts = pool.diagnostics();
                    assertThat(List.of(
                                    counts.leased(), counts.resetting(), counts.awaitingDisposal(), counts.waiters()))
                            .as("%s", counts)
                            .containsOnly(0);
                    try (Lease lease = pool.acquire()) {
                        assertThat(lease.call("INCR", "afterwards")).isInstanceOf(Reply.Int.class);
                    }
                });
    }

    /** The least of three samples leaves out what happened to be in flight. */
    private void assertFlatHeap() {
        long early = Collections.min(heap.subList(1, 4));
        long late = Collections.min(heap.subList(heap.size() - 3, heap.size()));
        assertThat(late - early).as("growth of the heap, in bytes").isLessThan(HEAP_NOISE);
    }

    private void closeClients() {
        if (pool != null) {
            pool.closeAndWait();
        }
        clients.forEach(RedisClient::closeAndWait);
    }
}
