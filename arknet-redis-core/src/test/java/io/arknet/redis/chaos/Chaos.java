package io.arknet.redis.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Lease;
import io.arknet.redis.OnIoThread;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.support.DirectCalls;
import io.arknet.redis.support.Heap;
import io.arknet.redis.support.ScarceHeapIoThread;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Many threads make random calls while faults strike, and every outcome is checked against what the server ran.
 * {@code -Dchaos.seconds} sets the length. {@code -Dchaos.seed} repeats the random choices, though not the timing.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class Chaos {
    private static final long SEED = Long.getLong("chaos.seed", new SplittableRandom().nextLong());
    static final int SOAK_SECONDS = 600;
    private static final int SHUTDOWNS = 10;
    private static final int FAULTS_PER_SHORTAGE = 4;
    private static final int HEAP_SAMPLES = 10;
    private static final long HEAP_NOISE = 4 * Heap.MIB;

    /** Short, so that each fault is soon over and the deadlines race with everything else. */
    static final Duration SHORT = ofMillis(250);

    private final SplittableRandom random = new SplittableRandom(SEED);
    final Findings findings = new Findings();
    final List<RedisClient> clients = new ArrayList<>();
    private final List<Actor> actors = new ArrayList<>();
    private final List<Long> heap = new ArrayList<>();
    private final List<ScarceHeapIoThread> ioThreads = new ArrayList<>();
    private final int seconds;
    Deployment servers;
    RedisPool pool;
    private int faults;

    Chaos(int defaultSeconds) {
        this.seconds = Integer.getInteger("chaos.seconds", defaultSeconds);
    }

    abstract Deployment deploy(Path folder) throws IOException;

    abstract void startActors();

    /** The time between two faults. */
    abstract void pause(SplittableRandom random, boolean firstRound) throws InterruptedException;

    /** What this topology must show besides, once the faults are over. */
    abstract void assertOwnPromises(boolean soaked, int faultsStruck);

    @BeforeAll
    void startServers(@TempDir Path folder) throws IOException {
        System.out.printf("%s: -Dchaos.seed=%d -Dchaos.seconds=%d%n", getClass().getSimpleName(), SEED, seconds);
        servers = deploy(folder);
    }

    @AfterEach
    void stopEverything() {
        actors.forEach(Actor::stop);
        closeClients();
    }

    @AfterAll
    void stopServers() {
        servers.close();
    }

    @ParameterizedTest
    @EnumSource
    @Timeout(120)
    void runningOutOfStackOrHeapBreaksNoPromise(ExhaustedJvm.Resource resource, @TempDir Path folder) throws Exception {
        ExhaustedJvm.assertSurvives(resource, servers, SEED, folder);
    }

    @Test
    void aGracefulShutdownLosesNoJob() throws Exception {
        SplittableRandom choices = new SplittableRandom(SEED);
        RedisClient producer = RedisClient.connect(servers.target());
        try {
            for (int i = 0; i < SHUTDOWNS; i++) {
                new GracefulShutdown(servers, choices).assertEveryJobIsDeliveredOrQueued(producer);
            }
        } finally {
            producer.closeAndWait();
        }
    }

    /** That no thread or buffer is left is checked after every test of this module. */
    @Test
    @Order(Integer.MAX_VALUE) // Last, since some faults lie in wait for the next connection.
    @Timeout(value = 7, unit = TimeUnit.DAYS) // Each wait in it has a limit of its own.
    void noFaultBreaksAPromise() throws InterruptedException {
        var pooling =
                PoolOptions.builder().maxConnections(3).acquireTimeout(SHORT).resetTimeout(SHORT);
        pool = OnIoThread.createPool(newIoThread(), servers.target(), options(SHORT), pooling.build());
        startActors();

        strikeUntilTheTimeIsUp();
        actors.forEach(Actor::stop);
        for (Actor actor : actors) {
            actor.awaitEnd();
        }

        assertNoViolation();
        assertOwnPromises(seconds >= SOAK_SECONDS, faults);
        assertEverythingIsGivenBackAndWorks(clients, pool, servers.tags());
        heap.add(Heap.afterGc());
        closeClients();
        actors.forEach(Actor::audit);
        assertNoViolation();
        assertFlatHeap();
        System.out.println("chaos: acknowledged writes lost, by fault: " + findings.lost);
        assertThat(heapErrors()).as("errors thrown on the IO threads").isPositive();
        assertThat(findings.succeeded.sum()).as("commands that succeeded").isGreaterThan(1000);
        assertThat(findings.kinds).as("calls that succeeded").contains("ECHO", "RPUSH", "EVAL", "BLMOVE", "lease");
    }

    /** Threads that make any call on these clients and the pool, and one that interrupts them. */
    final void startCrowd(int size, List<RedisClient> shared, BooleanSupplier resting) {
        List<Actor> crowd = new ArrayList<>();
        for (int i = 0; i < size; i++) {
            RedisClient client = shared.get(i % shared.size());
            crowd.add(startActor("crowd-" + i, actor -> {
                if (resting.getAsBoolean()) {
                    actor.rest(20);
                } else {
                    actor.mingle(client, pool);
                }
            }));
        }
        startActor("heckler", actor -> actor.interruptOneOf(crowd));
    }

    /** A thread that has a client nearly to itself, and so uses direct sockets. */
    final void startLoner(Duration timeout) {
        RedisClient lone = startClient(Protocol.RESP3, ReadFrom.PRIMARY, timeout);
        DirectCalls direct = new DirectCalls(lone);
        Actor loner = startActor("loner", actor -> actor.callAlone(lone));
        await().atMost(ofSeconds(30)).until(direct::any);
        startActor("visitor", actor -> actor.visit(lone, loner));
    }

    final Actor startActor(String name, Consumer<Actor> part) {
        Actor actor = new Actor(name, random.split(), findings, servers, part);
        actors.add(actor);
        return actor;
    }

    final RedisClient startClient(Protocol protocol, ReadFrom readFrom, Duration timeout) {
        var target = servers.target().toBuilder().protocol(protocol).readFrom(readFrom);
        RedisClient client = OnIoThread.startClient(newIoThread(), target.build(), options(timeout));
        Thread owner = Thread.currentThread();
        client.addConnectionListener(event -> {
            findings.checkCallbackThread(owner);
            throw new Step.Sabotage();
        });
        clients.add(client);
        return client;
    }

    private static ClientOptions options(Duration timeout) {
        return ClientOptions.builder()
                .maxPendingCommands(512)
                .connectTimeout(timeout)
                .commandTimeout(timeout)
                .drainTimeout(timeout)
                .heartbeatInterval(timeout)
                .build();
    }

    /** Even a short run has a whole round of faults. */
    private void strikeUntilTheTimeIsUp() throws InterruptedException {
        long begun = System.nanoTime();
        long sampleInterval = ofSeconds(seconds).dividedBy(HEAP_SAMPLES).toNanos();
        while ((heap.size() < HEAP_SAMPLES || faults < servers.faultsPerRound())
                && findings.violations().isEmpty()) {
            pause(random, faults < servers.faultsPerRound());
            if (faults % FAULTS_PER_SHORTAGE == 1) {
                runShortOfHeap();
            }
            servers.strike(random, findings);
            faults++;
            long due = (System.nanoTime() - begun) / sampleInterval - heap.size();
            if (due > 0) {
                heap.addAll(Collections.nCopies((int) due, Heap.afterGc()));
                printProgress(ofNanos(System.nanoTime() - begun));
            }
        }
    }

    /** Rare errors strike a client that is busy, and frequent ones also strike its recovery. */
    private void runShortOfHeap() throws InterruptedException {
        findings.noteFault("a heap shortage");
        for (int oneIn : List.of(500, 2 + random.nextInt(50))) {
            ioThreads.forEach(io -> io.beginShortage(random.split(), oneIn));
            Thread.sleep(50 + random.nextInt(100));
        }
        ioThreads.forEach(ScarceHeapIoThread::endShortage);
        pause(random, true);
    }

    private long heapErrors() {
        return ioThreads.stream().mapToLong(ScarceHeapIoThread::errorsThrown).sum();
    }

    private ScarceHeapIoThread newIoThread() {
        ScarceHeapIoThread io = new ScarceHeapIoThread();
        ioThreads.add(io);
        return io;
    }

    private void printProgress(Duration elapsed) {
        System.out.printf(
                "chaos: %4d s, commands: %,d succeeded, %,d not run, %,d may have run, lost: %s; %d faults, %,d heap errors; heap %.1f MiB%n",
                elapsed.toSeconds(),
                findings.succeeded.sum(),
                findings.notRun.sum(),
                findings.unsure.sum(),
                findings.lost,
                faults,
                heapErrors(),
                (double) heap.get(heap.size() - 1) / Heap.MIB);
    }

    private void assertNoViolation() {
        assertThat(findings.violations())
                .as("violations with -Dchaos.seed=%d", SEED)
                .isEmpty();
    }

    static void assertEverythingIsGivenBackAndWorks(List<RedisClient> clients, RedisPool pool, List<String> tags) {
        await().atMost(ofSeconds(30))
                .ignoreExceptionsInstanceOf(RedisException.class)
                .untilAsserted(() -> {
                    for (RedisClient client : clients) {
                        assertThat(client.status().pendingCommands())
                                .as("pending commands in %s", client.status())
                                .isZero();
                        assertThat(client.status().pendingBytes())
                                .as("pending bytes")
                                .isZero();
                        for (String tag : tags) {
                            assertThat(client.call("INCR", tag)).isInstanceOf(Reply.Int.class);
                        }
                    }
                    var counts = pool.diagnostics();
                    assertThat(List.of(
                                    counts.leased(), counts.resetting(), counts.awaitingDisposal(), counts.waiters()))
                            .as("%s", counts)
                            .containsOnly(0);
                    try (Lease lease = pool.acquire("afterwards")) {
                        assertThat(lease.call("INCR", "afterwards")).isInstanceOf(Reply.Int.class);
                    }
                });
    }

    /** The least of three samples leaves out what happened to be in flight or under audit. */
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
