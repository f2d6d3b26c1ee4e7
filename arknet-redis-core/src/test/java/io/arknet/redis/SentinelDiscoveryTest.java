package io.arknet.redis;

import static io.arknet.redis.HandshakeException.Reason.LOGIN;
import static io.arknet.redis.HandshakeException.Reason.SENTINEL;
import static io.arknet.redis.support.NothingLeaks.libraryThreads;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding the primary of a real group, whose sentinels and data servers have different logins. */
class SentinelDiscoveryTest extends SentinelScenario {
    @RegisterExtension
    static final SentinelGroup group = SentinelGroup.builder()
            .password("data-secret")
            .sentinelPassword("watch-secret")
            .user("app", "app-secret", "~*", "+get", "+set", "+select")
            .sentinelUser("idle", "idle-secret")
            .start();

    private final SentinelOptions.Builder sentinels = sentinelsOf(group).password("watch-secret");

    @AfterEach
    void thaw() {
        group.sentinels().forEach(RedisServer::thaw);
    }

    @ParameterizedTest
    @EnumSource
    void findsThePrimaryForAUserWithFewRights(Protocol protocol) {
        if (!group.version().isAtLeast("Redis 6.2")) {
            group.primary().command("ACL", "SETUSER", "app", "+hello");
        }
        RedisClient client = connect(through(sentinels)
                .username("app")
                .password("app-secret")
                .database(3)
                .protocol(protocol));

        client.sync().set("k", protocol.name());

        assertThat(group.primary().command("EVAL", "redis.call('SELECT', 3) return redis.call('GET', 'k')", "0"))
                .isEqualTo(protocol.name());
    }

    @Test
    void aWrongSentinelPasswordIsBlamedOnTheSentinels() {
        sentinels.password("wrong-secret");

        RedisException failure = refusalOf(SENTINEL, primary(), options());

        assertThat(failure)
                .hasMessageContainingAll("WRONGPASS", group.sentinelAddresses().get(0));
        assertThat(printed(failure)).doesNotContain("-secret");
    }

    @Test
    void thePrimarysPasswordIsNotTriedOnTheSentinels() {
        var target = through(sentinelsOf(group)).password("watch-secret");

        assertThat(refusalOf(SENTINEL, target, options())).hasMessageContaining("NOAUTH");
    }

    @Test
    void aWrongPasswordIsBlamedOnThePrimary() {
        RedisException failure = refusalOf(LOGIN, primary().password("watch-secret"), options());

        assertThat(failure).hasMessageContainingAll("WRONGPASS", addressOf(group.primary()) + " as the primary");
        assertThat(printed(failure)).doesNotContain("-secret");
    }

    @Test
    void aSentinelUserWhoMayNotAskIsTold() {
        group.version().assume("Redis 6.2", "A user on a sentinel");
        sentinels.username("idle").password("idle-secret");

        assertThat(refusalOf(SENTINEL, primary(), options())).hasMessageContaining("NOPERM");
    }

    @Test
    void anUnknownNameIsRefused() {
        sentinels.master("typo");

        assertThat(refusalOf(SENTINEL, primary(), options()))
                .hasMessageContainingAll("typo", "No such master", "sentinel.master");
    }

    @Test
    void aDataServerGivenAsASentinelIsRefused() {
        sentinels.nodes(List.of(addressOf(server()))).password(null);

        assertThat(refusalOf(SENTINEL, primary(), options())).hasMessageContaining("a sentinel's port");
    }

    @Test
    void oneSentinelIsEnoughBehindADeadOneAndAFrozenOne() {
        server().stop();
        group.sentinels().get(0).freeze();
        sentinels.nodes(List.of(
                addressOf(server()),
                group.sentinelAddresses().get(0),
                group.sentinelAddresses().get(1)));

        assertThat(isOn(group.primary(), connect(primary()))).isTrue();
    }

    @Test
    void deadSentinelsAreAPassingFaultThatNamesThem() {
        server().stop();
        sentinels.nodes(List.of(addressOf(server())));

        RedisException failure = failureOf(primary(), options());

        assertThat(failure.code()).isEqualTo(ErrorCode.CONNECTION_FAILED);
        assertThat(failure).hasMessageContainingAll("No sentinel", addressOf(server()));
    }

    @Test
    void frozenSentinelsCostOneConnectTimeoutAndAStartedClientOutlastsThem() {
        RedisServer primary = group.primary();
        group.sentinels().forEach(RedisServer::freeze);
        RedisClient started = start(primary(), options());

        RedisException failure = failureOf(primary(), options().connectTimeout(ofMillis(300)));

        assertThat(failure.code()).isEqualTo(ErrorCode.TIMEOUT);
        assertThat(failure).hasMessageContainingAll("No sentinel", "connect_timeout");
        thaw();
        assertThat(isOn(primary, started)).isTrue();
    }

    @Test
    void losingEverySentinelIsLoggedOnceAndCallsCarryOn() {
        RedisServer primary = group.primary();
        RedisClient client = connect(primary());
        group.sentinels().forEach(RedisServer::freeze);

        await().until(() -> {
            assertThat(isOn(primary, client)).isTrue();
            io.skip(PATIENCE.dividedBy(3));
            return log.lines().stream().anyMatch(line -> line.startsWith("WARN Staying with " + addressOf(primary)));
        });
        thaw();

        await().until(() -> log.lines().contains("INFO A sentinel answers again for sentinel:" + group.masterName()));
        assertThat(log.lines())
                .filteredOn(line -> line.startsWith("WARN Staying"))
                .hasSize(1);
    }

    @Test
    void aClientsPoolUsesTheClientsConnectionsToTheSentinels() {
        RedisClient client = connect(through(sentinels).password("data-secret").clientName("sharer"));

        try (Lease lease = client.pool().acquire()) {
            assertThat(lease.sync().ping()).isEqualTo("PONG");
        }

        await().until(() -> group.sentinels().stream().allMatch(one -> has(one, "name=sharer ")));
        assertThat(group.sentinels())
                .allSatisfy(one ->
                        assertThat(one.command("CLIENT", "LIST").toString()).containsOnlyOnce("name=sharer "));
    }

    @Test
    void closingLeavesNoThreadOrConnection() {
        group.version().assume("Redis 6.2", "RESET");
        ConnectOptions target = primary().clientName("leaver").build();
        RedisClient client = clients.track(RedisClient.connect(target));
        RedisPool pool = clients.track(RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults()));
        clients.acquire(pool).release();
        await().until(() -> group.sentinels().stream().allMatch(one -> has(one, "name=leaver .* sub=3 ")));

        client.closeAndWait();
        pool.closeAndWait();

        assertThat(libraryThreads()).isEmpty();
        assertThat(log.lines()).allMatch(line -> line.startsWith("INFO"));
        await().until(() -> group.sentinels().stream().noneMatch(one -> has(one, "name=leaver ")));
        await().until(() -> !has(group.primary(), "name=leaver "));
    }

    private static boolean has(RedisServer server, String client) {
        return ((String) server.command("CLIENT", "LIST")).lines().anyMatch(line -> line.matches(".*" + client + ".*"));
    }

    private ConnectOptions.Builder primary() {
        return through(sentinels).password("data-secret");
    }
}
