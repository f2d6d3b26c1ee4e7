package io.arknet.redis.data;

import static io.arknet.redis.data.ReactiveCases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.lettuce.core.resource.ClientResources;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.ReactiveRedisClusterConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnectionFactory;
import org.springframework.data.redis.connection.ReactiveSubscription;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterNode.SlotRange;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;

/** Every reactive method, through us and through Lettuce, on one server and on a cluster: the same signals and data. */
class ReactiveDifferentialTest {
    /** What a newer server answers to the methods that the test servers refuse, "|" for CRLF. */
    private static final Map<String, String> NEWER = Map.of(
            "digest",
            "$4|abcd|",
            "delex|hSetEx",
            ":1|",
            "hp?(Expire(At)?|Ttl|Persist)|applyHashFieldExpiration",
            "*1|:1|",
            "hGet(Del|Ex)",
            "*1|$1|v|",
            "xDelEx|xAckDel",
            "*2|:1|:-1|");

    /** These are given arguments that the server refuses, since success would harm the other cases. */
    private static final String ONLY_REFUSED = "scriptKill|killClient|cluster(Add|Delete|Forget|Replicate).*";

    /** Calls that differ on a cluster only, and part of what ours gives. */
    private static final Map<String, String> DIFFERS_ON_CLUSTER = Map.of(
            // Lettuce drops the expiry.
            "rename(NX)?.buffer'expiring', buffer'newÿ'.", "newÿ 1550000",
            // Lettuce says OK though no script was running.
            "scriptKill.*", "RedisSystemException",
            // A value that all nodes agree on is also under its plain name.
            "getConfig.\".*", " maxmemory-samples=5",
            // No connection carries all of a caller's commands; client_name names them all.
            "setClientName.*", "InvalidDataAccessApiUsageException");

    /** Across slots, Lettuce adds the result to the target's old members. Ours must give what one server does. */
    private static final String AS_ON_ONE_SERVER = "s(Diff|Inter|Union)Store";

    /** Calls where Lettuce's driver is at fault, and part of what ours gives instead. */
    private static final Map<String, String> DIFFERS = Map.of(
            // It fails with a ClassCastException on any range that has bounds.
            "xPending.*1-1-3-1.*", "[1-1, group:ann");

    /** Calls that an older server refuses on Lettuce, and that we may serve in another way. */
    private static final Map<String, String> NEEDS =
            Map.of("geoSearch\\[.*|xPending.*PT1H.", "Redis 6.2", "sInterCard.*", "Redis 7.0");

    /** What a cluster cannot do, one driver may refuse itself and the other leave to the server. */
    private static final String REFUSED = "\\w+Exception now \\[] was \\[]";

    @RegisterExtension
    static final RedisServer SERVER = RedisServer.builder().config("hz", "200").build();

    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).config("hz", "200").build();

    private static ClientResources resources;
    private static Drivers drivers;
    private static ArknetConnectionFactory oursOnCluster;
    private static LettuceConnectionFactory lettuceOnCluster;
    private static ReactiveRedisConnection lettuceConnection;
    private static RedisClusterNode node;
    private static Dataset dataset;
    private static List<Command<Reply>> restores;

    @BeforeAll
    static void connect() {
        resources = ClientResources.create();
        drivers = new Drivers(SERVER.host(), SERVER.port(), resources);
        lettuceConnection = drivers.lettuce.getReactiveConnection();
        oursOnCluster = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
        lettuceOnCluster = new LettuceConnectionFactory(
                new RedisClusterConfiguration(CLUSTER.nodes()),
                LettuceClientConfiguration.builder()
                        .clientResources(resources)
                        .shutdownTimeout(Duration.ZERO)
                        .build());
        lettuceOnCluster.start();
        RedisServer owner = CLUSTER.primaryOf(0);
        node = new RedisClusterNode(owner.host(), owner.port());
        dataset = new Dataset(drivers.ours.client());
        restores = restoresOf(drivers.ours.client(), false);
    }

    @AfterAll
    static void disconnect() throws Exception {
        lettuceConnection.close();
        drivers.close();
        lettuceOnCluster.destroy();
        Drivers.close(oursOnCluster);
        resources.shutdown(0, 1, TimeUnit.SECONDS).get();
    }

    @Test
    void everyMethodHasACase() {
        for (Class<?> connection : List.of(ReactiveRedisConnection.class, ReactiveRedisClusterConnection.class)) {
            Set<Method> reached = new ReactiveCases(node)
                    .of(connection).stream()
                            .flatMap(call -> call.reaches().stream())
                            .collect(Collectors.toSet());
            assertThat(ReactiveCases.methods(connection))
                    .hasSizeGreaterThan(450)
                    .filteredOn(method -> !reached.contains(method))
                    .isEmpty();
        }
    }

    @TestFactory
    Stream<DynamicTest> everyMethodBehavesAlikeOnOneServer() {
        return byMethod(new ReactiveCases(null).of(ReactiveRedisConnection.class), calls -> {
            List<String> outcomes = new ArrayList<>();
            for (ReactiveCase call : calls) {
                String ours = onServer(call, drivers.ours);
                String lettuce = onServer(call, drivers.lettuce);
                outcomes.add(ours);
                String instead = lookUp(DIFFERS, call.toString());
                if (instead == null) {
                    assertThat(ours).as("%s", call).isEqualTo(lettuce);
                } else {
                    assertThat(ours).as("%s", call).contains(instead).isNotEqualTo(lettuce);
                }
            }
            String name = calls.get(0).name();
            boolean isOnServer = lookUp(NEWER, name) == null && SERVER.version().isAtLeast("Redis 7.0");
            if (isOnServer && !name.matches(ONLY_REFUSED)) {
                assertThat(outcomes).anyMatch(outcome -> outcome.startsWith("flux"));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> newerCommandsAreSentAndReadAlike() {
        NewerServer newer = new NewerServer();
        Drivers onNewer = new Drivers(newer.socket.host(), newer.socket.port(), resources);
        List<ReactiveCase> cases = new ReactiveCases(null)
                .of(ReactiveRedisConnection.class).stream()
                        .filter(call -> lookUp(NEWER, call.name()) != null)
                        .toList();
        return byMethod(cases, calls -> {
                    List<String> outcomes = new ArrayList<>();
                    for (ReactiveCase call : calls) {
                        for (ReactiveRedisConnectionFactory factory : List.of(onNewer.ours, onNewer.lettuce)) {
                            newer.willAnswer(lookUp(NEWER, call.name()).replace("|", "\r\n"));
                            outcomes.add(run(call, factory) + " from "
                                    + Stream.of(newer.received().split(" ", -1))
                                            .sorted()
                                            .toList());
                        }
                        assertThat(outcomes.get(0))
                                .as("%s", call)
                                .startsWith("flux")
                                .isEqualTo(outcomes.get(1));
                        outcomes.clear();
                    }
                })
                .onClose(onNewer::close)
                .onClose(newer::close);
    }

    @TestFactory
    Stream<DynamicTest> everyMethodBehavesAlikeOnACluster() {
        return byMethod(new ReactiveCases(node).of(ReactiveRedisClusterConnection.class), calls -> {
            for (ReactiveCase call : calls) {
                String ours = onCluster(call, oursOnCluster);
                String lettuce = onCluster(call, lettuceOnCluster);
                String instead = lookUp(DIFFERS_ON_CLUSTER, call.toString());
                if (instead != null) {
                    assertThat(ours).as("%s", call).contains(instead).isNotEqualTo(lettuce);
                } else if (call.name().matches(AS_ON_ONE_SERVER)) {
                    assertThat(ours).as("%s", call).isEqualTo(onServer(call, drivers.lettuce));
                } else if (lettuce.startsWith("flux")) {
                    assertThat(ours).as("%s", call).isEqualTo(lettuce);
                } else if (!ours.equals(lettuce) && !(ours.matches(REFUSED) && lettuce.matches(REFUSED))) {
                    assertThat(ours)
                            .as("%s, which on Lettuce gives %s", call, lettuce)
                            .isEqualTo(onServer(call, drivers.ours));
                }
            }
        });
    }

    @Test
    void slotsCanBeTakenFromANodeAndGivenBack() {
        try (ReactiveRedisClusterConnection connection = oursOnCluster.getReactiveClusterConnection()) {
            RedisServer server = CLUSTER.primaryOf(0);
            connection
                    .clusterDeleteSlotsInRange(node, new SlotRange(0, 1))
                    .then(connection.clusterDeleteSlots(node, 2))
                    .block();
            assertThat((String) server.command("CLUSTER", "INFO")).contains("cluster_slots_assigned:16381");
            connection
                    .clusterAddSlots(node, 0)
                    .then(connection.clusterAddSlots(node, new SlotRange(1, 2)))
                    .block();
            await().until(() -> CLUSTER.servers().stream()
                    .allMatch(each -> ((String) each.command("CLUSTER", "INFO")).contains("cluster_slots_ok:16384")));
        }
    }

    @Test
    void scriptsOfEveryReturnTypeAnswerAlike() {
        for (ReturnType type : List.of(ReturnType.BOOLEAN, ReturnType.INTEGER, ReturnType.STATUS, ReturnType.VALUE)) {
            List<String> results = switch (type) {
                case BOOLEAN -> List.of("true", "false", "1", "0");
                case INTEGER -> List.of("7", "nil");
                case STATUS -> List.of("redis.status_reply('FINE')", "'text'", "nil");
                default -> List.of("'text'", "''", "nil", "{'a', 'b'}");
            };
            for (String result : results) {
                Function<ReactiveRedisConnection, String> eval = connection -> Shown.of(connection
                        .scriptingCommands()
                        .eval(b("return " + result), type, 0)
                        .collectList()
                        .block());
                assertThat(eval.apply(drivers.ours.getReactiveConnection()))
                        .as("%s as %s", result, type)
                        .isEqualTo(eval.apply(lettuceConnection));
            }
        }
    }

    @Test
    void subscriptionsBehaveAlike() throws Exception {
        assertThat(subscribe(drivers.ours, drivers.ours.client()))
                .isEqualTo(subscribe(drivers.lettuce, drivers.ours.client()));
        assertThat(subscribe(oursOnCluster, oursOnCluster.client()))
                .isEqualTo(subscribe(lettuceOnCluster, oursOnCluster.client()));
    }

    private static List<Object> subscribe(ReactiveRedisConnectionFactory factory, RedisClient publisher)
            throws InterruptedException {
        RecordingListener listener = new RecordingListener();
        BlockingQueue<String> received = new LinkedBlockingQueue<>();
        Set<Method> used = new HashSet<>();
        List<Object> seen = new ArrayList<>();
        try (ReactiveRedisConnection connection = factory.getReactiveConnection()) {
            ReactiveSubscription real =
                    connection.pubSubCommands().createSubscription(listener).block();
            var subscription = (ReactiveSubscription) Proxy.newProxyInstance(
                    ReactiveSubscription.class.getClassLoader(),
                    new Class<?>[] {ReactiveSubscription.class},
                    (proxy, method, arguments) -> {
                        used.add(method);
                        return ReactiveCase.invoke(method, real, arguments);
                    });
            subscription
                    .receive()
                    .subscribe(
                            message -> received.add(message.getClass().getSimpleName()
                                    + Shown.of(List.of(message.getChannel(), message.getMessage()))),
                            failure -> received.add(Shown.of(failure)));
            subscription
                    .subscribe(b("a"), b("b"))
                    .then(subscription.pSubscribe(b("p*"), b("q*")))
                    .block();
            seen.addAll(List.of(listener.next(), listener.next(), listener.next(), listener.next()));
            for (String channel : List.of("a", "p1")) {
                publisher.sync().publish(channel, "hello");
                seen.add(received.poll(10, TimeUnit.SECONDS));
            }
            subscription
                    .unsubscribe(b("a"))
                    .then(subscription.pUnsubscribe(b("p*")))
                    .block();
            seen.addAll(List.of(
                    listener.next(),
                    listener.next(),
                    Shown.of(subscription.getChannels()),
                    Shown.of(subscription.getPatterns())));
            for (String channel : List.of("a", "b")) {
                publisher.sync().publish(channel, "again");
            }
            seen.add(received.poll(10, TimeUnit.SECONDS));
            subscription.unsubscribe().then(subscription.pUnsubscribe()).block();
            seen.addAll(List.of(listener.next(), listener.next()));
            subscription.cancel().block();
            seen.add(received.poll(10, TimeUnit.SECONDS));
        }
        assertThat(used).containsExactlyInAnyOrder(ReactiveSubscription.class.getMethods());
        assertThat(seen).doesNotContainNull();
        return seen;
    }

    private static Stream<DynamicTest> byMethod(
            List<ReactiveCase> cases, java.util.function.Consumer<List<ReactiveCase>> check) {
        return cases.stream()
                .filter(call -> {
                    String release = lookUp(NEEDS, call.toString());
                    return release == null || SERVER.version().isAtLeast(release);
                })
                .collect(Collectors.groupingBy(call -> call.method, LinkedHashMap::new, Collectors.toList()))
                .values()
                .stream()
                .map(calls -> dynamicTest(calls.get(0).toString(), () -> check.accept(calls)));
    }

    private static String lookUp(Map<String, String> byPattern, String text) {
        return byPattern.keySet().stream()
                .filter(text::matches)
                .findAny()
                .map(byPattern::get)
                .orElse(null);
    }

    private static String onServer(ReactiveCase call, ReactiveRedisConnectionFactory factory) {
        dataset.load();
        prepare(call, drivers.ours.client(), List.of(SERVER));
        // Each of Lettuce's connections is a socket, so one serves wherever the call leaves it clean.
        boolean shared =
                factory instanceof LettuceConnectionFactory && !call.name().matches("setClientName|.*[sS]ubscri.*");
        return (shared ? call.run(factory, lettuceConnection) : run(call, factory)) + " " + dataset.changes();
    }

    /** The cluster's keys are then copied to the one server, where the dataset can describe them. */
    private static String onCluster(ReactiveCase call, ReactiveRedisConnectionFactory factory) {
        oursOnCluster.client().sync().flushall();
        restore(oursOnCluster.client(), restores);
        prepare(call, oursOnCluster.client(), CLUSTER.servers());
        String result = run(call, factory);
        dataset.load();
        drivers.ours.client().sync().flushdb();
        restore(
                drivers.ours.client(),
                restoresOf(oursOnCluster.client(), SERVER.version().isAtLeast("Redis 7.0")));
        return result + " " + dataset.changes();
    }

    private static void prepare(ReactiveCase call, RedisClient admin, List<RedisServer> servers) {
        if (call.name().matches("evalSha|scriptExists")) {
            admin.sync().scriptLoad(ScriptAndRawCases.LOADED);
        } else if (call.name().matches("bg.*|save")) {
            await().pollDelay(Duration.ZERO)
                    .pollInterval(Duration.ofMillis(5))
                    .until(() -> servers.stream()
                            .noneMatch(server ->
                                    ((String) server.command("INFO", "persistence")).contains("_in_progress:1")));
        }
    }

    private static String run(ReactiveCase call, ReactiveRedisConnectionFactory factory) {
        try (ReactiveRedisConnection connection = factory.getReactiveConnection()) {
            return call.run(factory, connection);
        }
    }

    private static void restore(RedisClient client, List<Command<Reply>> commands) {
        var batch = client.pipeline();
        commands.forEach(batch::call);
        assertThat(batch.execute().errors()).isEmpty();
    }

    /** Each key keeps the time at which it expires, or the time that it has left. */
    private static List<Command<Reply>> restoresOf(RedisClient client, boolean absolute) {
        var batch = client.pipeline(Codec.bytes(), Codec.bytes());
        List<Supplier<Command<Reply>>> commands = new ArrayList<>();
        for (byte[] key : client.sync(Codec.bytes(), Codec.bytes()).keys(Cases.b("*"))) {
            var expiry = batch.call(
                    Command.builder(absolute ? "PEXPIRETIME" : "PTTL").key(key).build(Reply::asLong));
            var dump = batch.dump(key);
            commands.add(() -> Command.builder("RESTORE")
                    .key(key)
                    .arg(Math.max(0, expiry.get()))
                    .arg(dump.get())
                    .arg(absolute ? "ABSTTL" : "REPLACE")
                    .build(reply -> reply));
        }
        batch.execute();
        return commands.stream().map(Supplier::get).toList();
    }
}
