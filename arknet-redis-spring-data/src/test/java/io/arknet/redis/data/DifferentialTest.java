package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisClient;
import io.arknet.redis.testkit.RedisServer;
import io.lettuce.core.resource.ClientResources;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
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
import org.springframework.data.redis.connection.RedisCommands;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisServerCommands.ShutdownOption;
import org.springframework.data.redis.connection.Subscription;

/**
 * Every method of every command group, through us and through Lettuce, in each {@link Mode}: the same results, exception
 * types and data. The cases made with {@link Cases#differs} are the deliberate exceptions, each with its reason.
 */
class DifferentialTest {
    // The timer ends blocking commands and background saves.
    @RegisterExtension
    static final RedisServer SERVER = RedisServer.builder().config("hz", "200").build();

    @RegisterExtension
    static final RedisServer OTHER =
            RedisServer.builder().config("repl-diskless-sync-delay", "600").build();

    private static ClientResources resources;
    private static RedisClient admin;
    private static Dataset dataset;
    private static Drivers drivers;
    private static ArknetConnectionFactory oursOnResp2;

    @BeforeAll
    static void connect() {
        ConnectOptions target = ConnectOptions.fromUrl(SERVER.url());
        resources = ClientResources.create();
        admin = RedisClient.connect(target.toBuilder().clientName("admin").build());
        admin.sync().scriptLoad(ScriptAndRawCases.LOADED);
        dataset = new Dataset(admin);
        drivers = new Drivers(SERVER.host(), SERVER.port(), resources);
        oursOnResp2 =
                Drivers.factory(target.toBuilder().protocol(Protocol.RESP2).build(), ClientOptions.defaults());
    }

    @AfterAll
    static void disconnect() throws Exception {
        drivers.close();
        Drivers.close(oursOnResp2);
        admin.closeAndWait();
        resources.shutdown(0, 1, TimeUnit.SECONDS).get();
    }

    @Test
    void everyMethodHasACase() {
        Set<Method> covered = Stream.of(
                        dataCases(),
                        new ServerCases(OTHER).list(),
                        new NewerCases().list(),
                        shutdowns(),
                        subscriptions())
                .flatMap(List::stream)
                .map(call -> call.method)
                .collect(Collectors.toSet());

        assertThat(RedisCommands.class.getMethods())
                .hasSizeGreaterThan(350)
                .filteredOn(method -> !covered.contains(method))
                .isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> commandsOnDataBehaveAlike() {
        return tests(dataCases(), DifferentialTest::compareOnServer);
    }

    @TestFactory
    Stream<DynamicTest> administrationBehavesAlike() {
        admin.sync().configResetstat();
        return tests(new ServerCases(OTHER).list(), DifferentialTest::compareOnServer);
    }

    @TestFactory
    Stream<DynamicTest> newerCommandsBehaveAlikeHereAndOnANewerServer() {
        NewerServer newer = new NewerServer();
        Drivers onNewer = new Drivers(newer.socket.host(), newer.socket.port(), resources);
        return tests(new NewerCases().list(), call -> {
                    for (Mode mode : Mode.values()) {
                        Case real = NewerCases.onDataset(call);
                        assertThat(outcome(real, () -> drivers.onOurs(real, mode)))
                                .as("%s", mode)
                                .isEqualTo(outcome(real, () -> drivers.onLettuce(real, mode)));
                        newer.willAnswer(call.options.reply);
                        String ours = onNewer.onOurs(call, mode) + " from " + sameOrder(newer.received());
                        assertThat(newer.received()).isEqualTo(call.options.wire);
                        assertThat(ours).doesNotContain("Exception");
                        newer.willAnswer(call.options.reply);
                        compare(
                                call,
                                mode,
                                ours,
                                onNewer.onLettuce(call, mode) + " from " + sameOrder(newer.received()));
                    }
                })
                .onClose(onNewer::close)
                .onClose(newer::close);
    }

    @Test
    void aNullThatLettuceRefusesIsAnIllegalArgumentHereToo() {
        Map<Method, Case> onePerMethod = new LinkedHashMap<>();
        Stream.concat(dataCases().stream(), new NewerCases().list().stream())
                .filter(call -> !call.options.leavesState)
                .forEach(call -> onePerMethod.putIfAbsent(call.method, call));
        Map<String, String> outcomes = new TreeMap<>();
        for (Case call : onePerMethod.values()) {
            dataset.load();
            for (int i = 0; i < call.arguments.length; i++) {
                Case withNull = call.with(i, null);
                if (!call.method.getParameterTypes()[i].isPrimitive()
                        && drivers.onLettuce(withNull, Mode.PLAIN).equals("IllegalArgumentException")) {
                    outcomes.put(withNull.toString(), drivers.onOurs(withNull, Mode.PLAIN));
                }
            }
        }

        assertThat(outcomes).hasSizeGreaterThan(400);
        assertThat(outcomes.entrySet())
                .filteredOn(outcome -> !outcome.getValue().equals("IllegalArgumentException"))
                .isEmpty();
    }

    @TestFactory
    Stream<DynamicTest> shuttingDownBehavesAlike() {
        return tests(shutdowns(), call -> {
            for (Mode mode : List.of(Mode.PLAIN, Mode.PIPELINED)) {
                assertThat(shutDown(call, mode, both -> both.ours))
                        .as("%s", mode)
                        .isEqualTo(shutDown(call, mode, both -> both.lettuce));
            }
            // From Redis 7 the server refuses it there, and lives.
            if (SERVER.version().isAtLeast("Redis 7.0")) {
                assertThat(drivers.onOurs(call, Mode.IN_MULTI)).isEqualTo(drivers.onLettuce(call, Mode.IN_MULTI));
            }
        });
    }

    @TestFactory
    Stream<DynamicTest> subscribingBehavesAlike() {
        return subscriptions().stream()
                .map(call -> dynamicTest(call.method.getName(), () -> {
                    assertThat(subscribe(call, drivers.ours)).isEqualTo(subscribe(call, drivers.lettuce));
                    for (Mode mode : List.of(Mode.PIPELINED, Mode.IN_MULTI)) {
                        assertThat(drivers.onOurs(call, mode)).isEqualTo(drivers.onLettuce(call, mode));
                    }
                }));
    }

    @Test
    void killingAClientEndsItsConnectionAlike() throws IOException {
        for (Mode mode : Mode.values()) {
            assertThat(kill(drivers.ours, mode)).isEqualTo(kill(drivers.lettuce, mode));
        }
    }

    @Test
    void aChangedWatchedKeyAbortsAlike() {
        Function<RedisConnectionFactory, String> abort = factory -> {
            try (RedisConnection connection = factory.getConnection()) {
                connection.watch(Dataset.NUMBER);
                admin.sync().incr("number");
                connection.multi();
                connection.keyCommands().del(Dataset.NUMBER);
                return Shown.of(connection.exec()) + admin.sync().exists("number");
            }
        };

        assertThat(abort.apply(drivers.ours))
                .isEqualTo(abort.apply(drivers.lettuce))
                .isEqualTo("null1");
    }

    private static List<Case> dataCases() {
        dataset.load();
        return dataCases(admin);
    }

    static List<Case> dataCases(RedisClient loaded) {
        return Stream.of(
                        new KeyAndStringCases(loaded.sync().dump("hash")),
                        new CollectionCases(),
                        new SortedSetCases(),
                        new StreamCases(),
                        new ScriptAndRawCases())
                .flatMap(cases -> cases.list().stream())
                .toList();
    }

    private static List<Case> shutdowns() {
        Cases cases = new Cases() {};
        cases.leavingState().shutdown();
        cases.leavingState().shutdown(ShutdownOption.NOSAVE);
        return cases.list();
    }

    private static List<Case> subscriptions() {
        Cases cases = new Cases() {};
        cases.leavingState().subscribe(new RecordingListener(), b("a"), b("ÿ"));
        cases.leavingState().pSubscribe(new RecordingListener(), b("a*"), b("ÿ"));
        return cases.list();
    }

    private static Stream<DynamicTest> tests(List<Case> cases, Consumer<Case> check) {
        return cases.stream().map(call -> dynamicTest(call.toString(), () -> check.accept(call)));
    }

    private static void compareOnServer(Case original) {
        if (original.toString().matches("x(Rev)?Range.*[()].*")) {
            SERVER.version().assume("Redis 6.2", "Lettuce's way to exclude a stream ID");
        }
        for (Case call : original.variants()) {
            // On other keys only the reply is different, so one kind of batch is enough.
            for (Mode mode : call.equals(original) ? List.of(Mode.values()) : List.of(Mode.PLAIN, Mode.PIPELINED)) {
                String ours = outcome(call, () -> drivers.onOurs(call, mode));
                compare(call, mode, ours, outcome(call, () -> drivers.onLettuce(call, mode)));
                if (mode == Mode.PLAIN) {
                    assertThat(outcome(call, () -> Drivers.run(oursOnResp2, call, mode)))
                            .as("%s on RESP2", call)
                            .isEqualTo(ours);
                }
            }
        }
    }

    private static String outcome(Case call, Supplier<String> run) {
        dataset.load();
        String result = run.get();
        Object effect = call.options.effect.apply(admin);
        return result + " " + dataset.changes() + " " + effect;
    }

    private static void compare(Case call, Mode mode, String ours, String lettuce) {
        if (!call.options.differsIn.contains(mode)) {
            assertThat(ours).as("%s %s", call, mode).isEqualTo(lettuce);
        } else {
            assertThat(ours)
                    .as("%s %s: %s", call, mode, call.options.difference)
                    .contains(call.options.ours)
                    .isNotEqualTo(lettuce);
        }
    }

    /** Options may come in any order, and "=" is the default way to trim. */
    private static List<String> sameOrder(String command) {
        return Stream.of(command.split(" ", -1))
                .filter(word -> !word.equals("="))
                .sorted()
                .toList();
    }

    private static String shutDown(Case call, Mode mode, Function<Drivers, RedisConnectionFactory> driver) {
        try (RedisServer doomed = RedisServer.builder().start();
                Drivers both = new Drivers(doomed.host(), doomed.port(), resources);
                RedisConnection connection = driver.apply(both).getConnection()) {
            if (mode == Mode.PIPELINED) {
                connection.openPipeline();
            }
            call.callOn(connection);
            List<Object> results = connection.closePipeline();
            await().pollInterval(Duration.ofMillis(5)).until(() -> doomed.log().contains("ready to exit"));
            return results + " saved: " + doomed.log().contains("DB saved on disk");
        }
    }

    private static List<Object> subscribe(Case call, RedisConnectionFactory factory) throws Exception {
        RecordingListener listener = new RecordingListener();
        List<Object> seen = new ArrayList<>();
        try (RedisConnection connection = factory.getConnection()) {
            CompletableFuture<Object> subscribing =
                    CompletableFuture.supplyAsync(() -> call.with(0, listener).callOn(connection));
            seen.addAll(List.of(listener.next(), listener.next(), connection.isSubscribed()));
            seen.add(Mode.PLAIN.run(call, connection));
            seen.addAll(List.of(admin.sync().publish("a", "hello"), listener.next()));

            Subscription subscription = connection.getSubscription();
            subscription.subscribe(b("c"));
            seen.addAll(List.of(
                    listener.next(), Shown.of(subscription.getChannels()), Shown.of(subscription.getPatterns())));
            subscription.unsubscribe(b("c"));
            seen.addAll(List.of(listener.next(), admin.sync().publish("c", "unheard")));
            subscription.unsubscribe(b("a"));
            subscription.pUnsubscribe(b("a*"));
            seen.addAll(List.of(listener.next(), listener.next(), subscription.isAlive()));

            subscription.close();
            subscribing.get(10, TimeUnit.SECONDS);
            seen.add(connection.isSubscribed());
        }
        return seen;
    }

    private static String kill(RedisConnectionFactory factory, Mode mode) throws IOException {
        try (Socket victim = new Socket(SERVER.host(), SERVER.port())) {
            victim.setSoTimeout(10_000);
            victim.getOutputStream().write(b("CLIENT ID\r\n"));
            var replies = new BufferedReader(new InputStreamReader(victim.getInputStream(), ISO_8859_1));
            // The server may see another address than the socket's own, in a container for one.
            String id = replies.readLine().substring(1);
            String address = admin.sync().clientList().stream()
                    .filter(client -> id.equals(client.get("id")))
                    .findFirst()
                    .orElseThrow()
                    .get("addr");
            int colon = address.lastIndexOf(':');
            Cases cases = new Cases() {};
            cases.call().killClient(address.substring(0, colon), Integer.parseInt(address.substring(colon + 1)));

            String result = Drivers.run(factory, cases.list().get(0), mode);
            assertThat(replies.readLine()).isNull();
            return result;
        }
    }
}
