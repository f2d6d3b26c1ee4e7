package io.arknet.redis.cluster;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.HANDSHAKE_FAILED;
import static io.arknet.redis.ErrorCode.SERVER_ERROR;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.cluster.FakeNode.array;
import static io.arknet.redis.cluster.FakeNode.node;
import static io.arknet.redis.cluster.FakeNode.range;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import io.arknet.redis.RedisPool;
import io.arknet.redis.Reply;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisCluster;
import java.time.Duration;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Slot maps and redirects that are unusual, broken or endless. */
class ClusterOddRepliesTest {
    /** The loopback address, written as IPv6. */
    private static final String IPV6 = "::ffff:127.0.0.1";

    @AutoClose
    private final FakeNode first = new FakeNode();

    @AutoClose
    private final FakeNode second = new FakeNode();

    @RegisterExtension
    final Clients clients = new Clients();

    private RedisClient connect() {
        return clients.connect(first.target(), options -> {});
    }

    @Test
    void aMalformedMapIsRefusedWithItsNode() {
        String self = first.self();
        for (String map : List.of(
                "+OK\r\n",
                "_\r\n",
                array(":1\r\n"),
                array(range(0, 16_383)),
                array(range(0, 16_384, self)),
                array(range(-1, 5, self)),
                array(range(9, 5, self)),
                array(range(0, 5, array())),
                array(range(0, 5, node("127.0.0.1", 65_536))),
                array(range(0, 5, node("127.0.0.1", (1L << 32) + first.port()))),
                array(range(0, 5, node("not a host", first.port()))))) {
            first.slots = () -> map;

            assertThat(notRun(HANDSHAKE_FAILED, this::connect))
                    .as(map)
                    .hasMessageContainingAll(first.endpoint(), "CLUSTER SLOTS");
        }
    }

    @Test
    void aMalformedMapLeavesTheLastOneInUse() {
        RedisClient client = refreshingEvery(Duration.ofMillis(20));
        first.slots = () -> array(range(0, 9, second.self()), range(10, 16_383, node("not a host", 1)));
        long before = first.received("CLUSTER");

        await().until(() -> first.received("CLUSTER") >= before + 2);

        assertThat(client.call("SET", "", "v").asString()).isEqualTo("OK");
        assertThat(second.received("SET")).isZero();
        assertThat(client.status().connected()).isTrue();
    }

    /** A server lists a primary so once another has taken over its address, until it is told to forget it. */
    @Test
    void aNodeWithoutAnAddressIsLeftOutOfTheMap() {
        first.slots = () ->
                array(range(0, 16_000, first.self(), node("", 0)), range(16_001, 16_383, node("", 0), second.self()));

        ClusterStatus status = connect().status().cluster();

        assertThat(status.nodes()).extracting(ClusterStatus.Node::endpoint).containsExactly(first.endpoint());
        assertThat(status.coveredSlots()).isEqualTo(16_001);
    }

    @ParameterizedTest
    @ValueSource(strings = {IPV6, "", "?"})
    void anAddressMayLackBracketsOrAHost(String host) {
        first.slots = () -> array(range(0, 16_383, node(host, first.port())));
        RedisClient client = connect();
        first.slots = () -> array(range(0, 16_383, node(host, second.port())));
        first.answer = command -> "-MOVED 15495 " + host + ":" + second.port() + "\r\n";

        assertThat(client.call("SET", "a", "v").asString()).isEqualTo("OK");

        assertThat(second.received("SET")).isOne();
        assertThat(client.status().cluster().nodes())
                .allSatisfy(node ->
                        assertThat(client.node(node.endpoint()).sync().ping()).isEqualTo("PONG"));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MOVED",
                "MOVED 1",
                "MOVED x 127.0.0.1:PORT",
                "MOVED 16384 127.0.0.1:PORT",
                "ASK -1 127.0.0.1:PORT",
                "ASK 15495 127.0.0.1"
            })
    void aMalformedRedirectIsTheCallsError(String redirect) {
        String error = redirect.replace("PORT", "" + second.port());
        first.answer = command -> "-" + error + "\r\n";

        assertThat(connect().call("SET", "a", "v")).isEqualTo(new Reply.SimpleError(error));
        assertThat(first.received("SET")).isOne();
        assertThat(second.received("HELLO")).isZero();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "MOVED 15495 127.0.0.1:OTHER",
                "ASK 15495 127.0.0.1:OTHER",
                "MOVED 15495 127.0.0.1:SELF",
                "MOVED 15495 :0",
                "ASK 15495 127.0.0.1:99999",
                "TRYAGAIN later"
            })
    void endlessRedirectsEndByTheDeadlineWithoutSpinning(String redirect) {
        RedisClient client = connect();
        for (FakeNode node : List.of(first, second)) {
            String error = redirect.replace("SELF", "" + node.port())
                    .replace("OTHER", "" + (node == first ? second : first).port());
            node.answer = command -> command.get(0).equals("ASKING") ? "+OK\r\n" : "-" + error + "\r\n";
        }
        second.slots = first.slots;

        assertThatThrownBy(
                        () -> client.sync().withTimeout(Duration.ofMillis(750)).set("a", "v"))
                .isInstanceOfSatisfying(
                        RedisException.class,
                        failure -> assertThat(failure.code()).isIn(SERVER_ERROR, TIMEOUT));

        assertThat(first.received("SET") + second.received("SET")).isBetween(1L, 25L);
        ClusterScenario.awaitEmptyBudget(client);
    }

    @Test
    void aStormOfRedirectsAsksForTheMapOnceAtATime() {
        RedisClient client = connect();
        first.answer = command -> "-MOVED " + RedisCluster.slot(command.get(1)) + " " + second.endpoint() + "\r\n";
        first.slots = second.slots = () -> array(range(0, 16_383, second.self()));
        long start = System.nanoTime();

        IntStream.range(0, 500)
                .mapToObj(i -> client.callAsync("SET", "key:" + i, "v"))
                .toList()
                .forEach(RedisFuture::join);
        await().until(() -> client.status().cluster().nodes().stream()
                        .filter(ClusterStatus.Node::isPrimary)
                        .count()
                == 1);

        long tenthsOfASecond = (System.nanoTime() - start) / 100_000_000;
        assertThat(second.received("SET")).isEqualTo(500);
        assertThat(first.received("CLUSTER") + second.received("CLUSTER")).isBetween(2L, 3 + tenthsOfASecond);
    }

    @Test
    void readsLeaveAReplicaThatRefusesThemForAnother() {
        try (FakeNode loading = new FakeNode()) {
            first.slots = second.slots =
                    loading.slots = () -> array(range(0, 16_383, first.self(), loading.self(), second.self()));
            loading.answer = command -> command.get(0).equals("GET") ? "-LOADING Redis is loading\r\n" : "+OK\r\n";
            second.answer = command -> command.get(0).equals("GET") ? "$1\r\nv\r\n" : "+OK\r\n";
            RedisClient client = clients.connect(
                    first.target().toBuilder().readFrom(ReadFrom.REPLICA).build(), options -> {});

            var reads = Stream.generate(() -> client.async().get("k")).limit(40).toList();

            assertThat(reads).map(RedisFuture::join).containsOnly("v");
            assertThat(loading.received("GET")).isPositive();
            client.closeAndWait();
        }
    }

    @Test
    void theTimerFindsAChangeThatNoCallHasMet() {
        RedisClient client = refreshingEvery(Duration.ofMillis(20));

        first.slots = second.slots = () -> array(range(0, 99, first.self()), range(100, 16_383, second.self()));

        await().atMost(Duration.ofSeconds(7))
                .until(() -> client.status().cluster().nodes().size() == 2);
        client.sync().set("a", "v");
        assertThat(first.received("SET")).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "LOADING the dataset, CONNECTION_FAILED, try again",
        "NOAUTH Authentication required, HANDSHAKE_FAILED, username and password"
    })
    void anErrorInPlaceOfTheMapGetsItsOwnCure(String error, ErrorCode code, String cure) {
        first.slots = () -> "-" + error + "\r\n";

        assertThat(notRun(code, this::connect)).hasMessageContainingAll(error, cure);
    }

    @Test
    void aSeedsOldFailureDoesNotCountAgainstItsNextAnswer() {
        Supplier<String> map = first.slots;
        first.slots = second.slots = () -> "-LOADING the dataset\r\n";
        ConnectOptions both = ConnectOptions.builder()
                .cluster(ClusterOptions.of(first.endpoint(), second.endpoint()))
                .build();
        RedisPool pool = clients.track(RedisPool.create(both, ClientOptions.defaults(), PoolOptions.defaults()));
        notRun(CONNECTION_FAILED, pool::acquire);

        long asked = second.received("CLUSTER");
        first.slots = () -> {
            await().until(() -> second.received("CLUSTER") >= asked + 2);
            return map.get();
        };

        assertThat(pool.acquire().sync().ping()).isEqualTo("PONG");
    }

    private RedisClient refreshingEvery(Duration interval) {
        ClusterOptions cluster = ClusterOptions.builder()
                .nodes(List.of(first.endpoint()))
                .refreshInterval(interval)
                .build();
        return clients.connect(ConnectOptions.builder().cluster(cluster).build(), options -> {});
    }
}
