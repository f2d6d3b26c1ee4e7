package io.arknet.redis;

import static io.arknet.redis.Gap.Reason.RECONNECTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.support.ScarceHeapIoThread;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ScriptedServer;
import io.arknet.redis.testkit.SentinelGroup;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOutboundHandlerAdapter;
import io.netty.channel.ChannelPromise;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each token is a user of its own, which is deleted when it expires. That closes the connections that still hold it. */
class ExpiringLoginTest extends FaultScenario {
    private static final Duration LIFE = ofSeconds(3);

    @RegisterExtension
    final ClientLog log = new ClientLog();

    private final class TokenService implements Supplier<Credentials>, AutoCloseable {
        private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
        private final AtomicInteger issued = new AtomicInteger();
        private final AtomicInteger expired = new AtomicInteger();
        private final List<RedisServer> servers;
        private volatile Credentials latest;

        @SuppressWarnings("FutureReturnValueIgnored") // A test fails if tokens stop expiring.
        TokenService(List<RedisServer> servers) {
            this.servers = servers;
            issue();
            timer.scheduleAtFixedRate(this::issue, 500, 500, TimeUnit.MILLISECONDS);
            own(this);
        }

        @SuppressWarnings("FutureReturnValueIgnored")
        private void issue() {
            String user = "token-" + issued.incrementAndGet();
            servers.forEach(server -> server.command("ACL", "SETUSER", user, "on", ">secret", "~*", "&*", "+@all"));
            latest = new Credentials(user, "secret", Instant.now().plus(LIFE));
            Runnable expire = () -> {
                servers.forEach(server -> server.command("ACL", "DELUSER", user));
                expired.incrementAndGet();
            };
            timer.schedule(expire, LIFE.toMillis(), TimeUnit.MILLISECONDS);
        }

        @Override
        public Credentials get() {
            return latest;
        }

        /** Holds once every token that has been issued so far has expired. */
        Callable<Boolean> allExpired() {
            int newest = issued.get();
            return () -> expired.get() >= newest;
        }

        @Override
        public void close() throws InterruptedException {
            timer.shutdownNow();
            timer.awaitTermination(10, TimeUnit.SECONDS);
        }
    }

    @ParameterizedTest
    @CsvSource({"REDIS, RESP2", "VALKEY, RESP3"})
    void everyKindOfConnectionOutlivesItsTokenUnderLoad(Flavor flavor, Protocol protocol) throws Exception {
        server(s -> s.flavor(flavor).password("not for the application"));

        survives(target().protocol(protocol), List.of(server()));
    }

    @Test
    void soDoThoseToAClustersNodes() throws Exception {
        RedisCluster cluster = own(RedisCluster.builder().replicasPerPrimary(0).start());

        survives(
                ConnectOptions.builder()
                        .cluster(ClusterOptions.builder().nodes(cluster.nodes()).build()),
                cluster.servers());
    }

    @Test
    void soDoThoseToAPrimaryAndAReplicaBehindSentinels() throws Exception {
        SentinelGroup group = own(SentinelGroup.builder().replicas(1).start());
        SentinelOptions sentinels = SentinelOptions.builder()
                .master(group.masterName())
                .nodes(group.sentinelAddresses())
                .build();

        survives(
                ConnectOptions.builder().sentinel(sentinels).readFrom(ReadFrom.REPLICA_PREFERRED),
                List.of(group.primary(), group.replica()));
    }

    private void survives(ConnectOptions.Builder target, List<RedisServer> servers) throws Exception {
        TokenService tokens = new TokenService(servers);
        RedisClient client = connect(target.credentials(tokens), patient());
        CachedClient cache = target.build().protocol() == Protocol.RESP3 ? client.cached() : null;
        CommandRunner reader = cache == null ? client : cache;
        client.sync().set("cached", "v");
        reader.sync().get("cached");
        // Not copied on each write, which would take minutes for so many messages.
        List<Object> heard = subscribe(client, "news", Collections.synchronizedList(new ArrayList<>()));
        var pop = client.async().blpop(Duration.ZERO, "jobs");
        var timedPop = client.async().blpop(LIFE, "never");
        Lease watching = clients.track(client.pool().acquire("watched"));
        watching.sync().watch("watched");
        Lease blocked = clients.track(client.pool().acquire("watched"));
        var leasedPop = blocked.async().blpop(Duration.ZERO, "{watched}jobs");
        long idle;
        try (Lease lease = client.pool().acquire("watched")) {
            idle = connectionId(lease);
        }

        List<Object> published = new ArrayList<>();
        Callable<Boolean> done = tokens.allExpired();
        while (!done.call()) {
            List<RedisFuture<Long>> calls = new ArrayList<>();
            for (int i = 0; i < 20; i++) {
                published.add("message " + published.size());
                calls.add(client.async().publish("news", "message " + (published.size() - 1)));
                calls.add(client.async().incr("n"));
            }
            calls.forEach(RedisFuture::join);
            client.sync().get("n");
        }

        assertThat(client.sync().incr("n")).isEqualTo(published.size() + 1);
        await().until(() -> heard.size() >= published.size());
        assertThat(heard.equals(published)).as("each message once, and no gap").isTrue();
        client.sync().rpush("jobs", "job");
        client.sync().rpush("{watched}jobs", "job");
        assertThat(pop.join().value()).isEqualTo("job");
        assertThat(leasedPop.join().value()).isEqualTo("job");
        assertThat(timedPop).succeedsWithin(ofSeconds(1)).isNull();
        client.sync().set("watched", "changed");
        var transaction = watching.transaction();
        transaction.set("watched", "mine");
        assertThat(transaction.execute().aborted()).isTrue();
        assertThat(connectionId(clients.track(client.pool().acquire("watched"))))
                .isEqualTo(idle);
        if (cache != null) {
            assertThat(cache.stats().bytes()).isPositive();
        }
        assertThat(log.lines()).noneMatch(line -> line.startsWith("WARN") || line.startsWith("ERROR"));
    }

    @Test
    void equalMessagesAreNeitherLostNorRepeatedWhenAResp2SubscriptionMoves() {
        RedisClient client = connect(supplied(() -> token("app", ofMillis(100))).protocol(Protocol.RESP2), patient());
        List<Object> heard = subscribe(client, "news");
        int wanted = figure("stats", "total_connections_received:") + 10;
        int published = 0;

        for (; figure("stats", "total_connections_received:") < wanted; published++) {
            server().command("PUBLISH", "news", "same");
            var unused = client.pubSub().subscribe(message -> {}, "other").unsubscribe();
            server().command("PUBLISH", "news", "same");
        }
        server().command("PUBLISH", "news", "end");

        await().until(() -> heard.contains("end"));
        assertThat(heard).hasSize(2 * published + 1).containsOnly("same", "end");
    }

    @Test
    void noMessageIsRepeatedAfterTheHeapRanOutWhileAResp2SubscriptionMoved() {
        ScarceHeapIoThread scarce = new ScarceHeapIoThread();
        ConnectOptions target = supplied(() -> token("app", ofMillis(100)))
                .protocol(Protocol.RESP2)
                .build();
        RedisClient client = clients.track(RedisClient.start(target, patient().build(), () -> scarce, resolver));
        List<Object> heard = subscribe(client, "news");

        // The first steps of a move lie between giving up the old connection and taking the new.
        for (int step = 1; step <= 12; step++) {
            scarce.failStep("moveTo", step);
            int errors = step;
            await().until(() -> scarce.errorsThrown() == errors && Collections.frequency(heard, RECONNECTED) == errors);
            server().command("PUBLISH", "news", "after " + step);
            server().command("PUBLISH", "news", "end " + step);
            await().until(() -> heard.contains("end " + errors));
            assertThat(heard).containsOnlyOnce("after " + step);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aReadOfNewEntriesMissesNoneWhileItIsInterrupted(boolean onCluster) {
        RedisServer server = onCluster
                ? own(RedisCluster.builder().primaries(1).replicasPerPrimary(0).start())
                        .primaryOf("s")
                : server();
        server.command("ACL", "SETUSER", "app", "on", ">secret", "~*", "+@all");
        server.command("XADD", "{s}old", "1-1", "field", "old");
        tap = () -> new ChannelInboundHandlerAdapter() {
            @Override
            public void channelRead(ChannelHandlerContext context, Object input) {
                if (((ByteBuf) input).toString(UTF_8).startsWith("-UNBLOCKED")) {
                    server.command("XADD", "{s}old", "2-1", "field", "new");
                    server.command("XADD", "{s}none", "1-1", "field", "new");
                }
                context.fireChannelRead(input);
            }
        };
        RedisClient client = connect(target(server.url()).credentials(() -> token("app", ofMillis(400))), patient());

        Reply read = client.call(command("XREAD BLOCK 0 STREAMS {s}old {s}none $ $"), ofSeconds(5));

        assertThat(read.asList().stream()
                        .filter(Reply.Array.class::isInstance)
                        .map(entries -> entries.asList().get(0).asList().get(0).asString()))
                .containsExactly("2-1", "1-1");
    }

    @Test
    void aSupplierThatIgnoresInterruptsHoldsOnlySoManyThreads() {
        AtomicInteger asked = new AtomicInteger();
        Semaphore answer = new Semaphore(1);
        Supplier<Credentials> stuck = () -> {
            asked.incrementAndGet();
            answer.acquireUninterruptibly();
            return token("app", ofSeconds(400));
        };
        RedisClient client = connect(supplied(stuck), patient().heartbeatInterval(LONG_WAIT.multipliedBy(10)));
        try {
            for (int i = 0; i < 400; i++) {
                int before = asked.get();
                io.skip(PATIENCE);
                await().until(() -> asked.get() > before || before > 250);
            }
            assertThat(asked).hasValueLessThan(300);
        } finally {
            answer.release(Integer.MAX_VALUE);
        }

        await().until(() -> {
            int before = asked.get();
            io.skip(ofSeconds(2));
            return asked.get() > before;
        });
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aLoginWaitsForTheEndOfMultiAndThenGoesAheadOfTheNextCall() {
        AtomicInteger asked = new AtomicInteger();
        Lease lease = lease(() -> token(asked.getAndIncrement() == 0 ? "app" : "next", ofSeconds(400)));
        lease.call("MULTI");
        lease.call("INCR", "n");

        io.skip(ofSeconds(201));
        await().until(() -> asked.get() == 2);
        lease.call("INCR", "n");

        assertThat(lease.call("EXEC").asList()).hasSize(2);
        await().until(() -> user(lease).equals("next"));
    }

    @Test
    void aBorrowersOwnLoginIsLeftAlone() {
        AtomicInteger asked = new AtomicInteger();
        Lease lease = lease(() -> token("app", ofSeconds(400L * asked.incrementAndGet())));
        lease.call("AUTH", "next", "secret");

        io.skip(ofSeconds(201));
        await().until(() -> asked.get() == 2);
        io.skip(ofSeconds(100));
        await().until(() -> asked.get() == 3);

        assertThat(user(lease)).isEqualTo("next");
    }

    enum Fault {
        THROWS,
        HANGS,
        IS_REFUSED
    }

    @ParameterizedTest
    @EnumSource
    void aSupplierThatFailsIsLoggedOnceAndAskedAgain(Fault fault) {
        server(s -> s.flavor(Flavor.VALKEY));
        AtomicInteger asked = new AtomicInteger();
        Supplier<Credentials> supplier = () -> switch (asked.getAndIncrement()) {
            case 0 -> token("app", ofSeconds(2));
            case 1, 2 -> fail(fault);
            default -> token("next", ofSeconds(400));
        };
        RedisClient client = connect(supplied(supplier), patient());
        long id = connectionId(client);

        for (long count = 1; !user(client).equals("next"); count++) {
            assertThat(client.async().incr("n").join()).isEqualTo(count);
        }

        assertThat(connectionId(client)).isEqualTo(id);
        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("WARN"))
                .singleElement()
                .asString()
                .contains("Renewing the login")
                .doesNotContain("hunter2");
    }

    private static Credentials fail(Fault fault) {
        while (fault == Fault.HANGS && !Thread.currentThread().isInterrupted()) {
            LockSupport.park();
        }
        if (fault == Fault.THROWS) {
            throw new IllegalStateException("hunter2");
        }
        return new Credentials("app", "hunter2", Instant.now().plusSeconds(400));
    }

    @Test
    void aRefusedLoginThatAPendingMessageLeavesUnansweredCostsNoSubscription() {
        server(s -> s.flavor(Flavor.VALKEY));
        AtomicReference<Credentials> token = new AtomicReference<>(token("app", ofSeconds(400)));
        CountDownLatch loginSent = new CountDownLatch(1);
        tap = () -> new ChannelOutboundHandlerAdapter() {
            @Override
            public void write(ChannelHandlerContext context, Object output, ChannelPromise promise) {
                boolean refused = ((ByteBuf) output).toString(UTF_8).contains("hunter2");
                var unused = context.writeAndFlush(output, promise);
                if (refused) {
                    loginSent.countDown();
                }
            }
        };
        RedisClient client = connect(supplied(token::get), patient());
        List<Object> heard = subscribe(client, "news");
        token.set(new Credentials("app", "hunter2", Instant.now().plusSeconds(400)));

        server().freeze();
        var published = written(client.async().publish("news", "ahead of the login"));
        io.skip(ofSeconds(201));
        await().until(() -> loginSent.getCount() == 0);
        server().thaw();

        var subscribed = CompletableFuture.supplyAsync(() -> subscribe(client, "other"));
        assertThat(subscribed).succeedsWithin(ofSeconds(10));
        assertThat(published.join()).isOne();
        client.sync().publish("news", "behind it");
        await().until(() -> heard.size() == 2);
        assertThat(heard).containsExactly("ahead of the login", "behind it");
    }

    @Test
    void noCallIsSentBehindALoginThatGetsNoAnswerAndItsConnectionIsReplaced() {
        ScriptedServer fake = answering();
        RedisClient client = connect(
                target(fake.url()).credentials(() -> token("app", ofSeconds(400))),
                patient().commandTimeout(ofSeconds(60)));
        io.skip(ofSeconds(201));
        await().until(() -> fake.received().size() == 3);
        var call = client.async().withTimeout(LONG_WAIT).incr("n");

        io.skip(ofSeconds(30));
        assertThat(call.mayHaveRun()).isFalse();
        io.skip(ofSeconds(31));

        await().until(() -> fake.received().size() == 5);
        assertThat(fake.received())
                .extracting(command -> command.get(0))
                .containsExactly("HELLO", "AUTH", "PING", "HELLO", "INCR");
    }

    private ConnectOptions.Builder supplied(Supplier<Credentials> supplier) {
        for (String user : List.of("app", "next")) {
            server().command("ACL", "SETUSER", user, "on", ">secret", "~*", "&*", "+@all");
        }
        return target().credentials(supplier);
    }

    private Lease lease(Supplier<Credentials> supplier) {
        return clients.acquire(pool(supplied(supplier), poolOptions()));
    }

    private static Credentials token(String user, Duration life) {
        return new Credentials(user, "secret", Instant.now().plus(life));
    }

    private static String user(CommandRunner runner) {
        return runner.call("ACL", "WHOAMI").asString();
    }
}
