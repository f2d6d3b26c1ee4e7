package io.arknet.redis;

import static io.arknet.redis.Owner.connectionId;
import static io.arknet.redis.support.Failures.notRun;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ScriptedServer;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.slf4j.LoggerFactory;

/** What the next borrower finds. Every pool here has one connection, so an equal id means that it was reused. */
class PoolResetTest {
    @RegisterExtension
    final Clients clients = new Clients();

    private RedisServer server;

    @AfterEach
    void stopServer() {
        if (server != null) {
            server.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"REDIS, RESP3", "REDIS, RESP2", "VALKEY, RESP3", "VALKEY, RESP2"})
    void theNextBorrowerGetsTheConfiguredProtocolLoginNameAndDatabase(Flavor flavor, Protocol protocol) {
        start(builder -> builder.flavor(flavor).user("app", "a", "~*", "+@all").user("other", "b", "~*", "+@all"));
        ConnectOptions target = ConnectOptions.fromUrl(server.url()).toBuilder()
                .username("app")
                .password("a")
                .clientName("shop")
                .database(3)
                .protocol(protocol)
                .build();
        PoolOptions one = PoolOptions.builder().maxConnections(1).build();
        RedisPool pool = clients.track(RedisPool.create(target, Owner.PATIENT, one));

        long id = borrow(pool, "AUTH other b", "SELECT 5", "CLIENT SETNAME mine", "CLIENT TRACKING on", "MULTI");

        assertThat(info(clients.acquire(pool)))
                .contains("id=" + id, "user=app", "name=shop", "db=3", "flags=N", "redir=-1")
                .contains(protocol == Protocol.RESP3 ? "resp=3" : "resp=2");
    }

    @ParameterizedTest
    @EnumSource
    void whatIsNotConfiguredGoesBackToTheServersDefault(ResetPolicy policy) {
        start(builder -> builder.user("other", "b", "~*", "+@all"));
        RedisPool pool = pool(options -> options.resetPolicy(policy));

        long id = borrow(pool, "AUTH other b", "SELECT 5", "CLIENT SETNAME mine");

        assertThat(info(clients.acquire(pool))).contains("id=" + id, "user=default", "name=", "db=0", "resp=3");
    }

    @ParameterizedTest
    @EnumSource
    void anOpenTransactionIsDroppedAndAWatchedKeyForgotten(ResetPolicy policy) {
        start(builder -> {});
        RedisPool pool = pool(options -> options.resetPolicy(policy));
        long id = borrow(pool, "WATCH watched", "MULTI", "INCR n");
        Lease next = clients.acquire(pool);
        server.command("SET", "watched", "changed");

        var transaction = next.transaction();
        Queued<Long> count = transaction.incr("n");

        assertThat(transaction.execute().aborted()).isFalse();
        assertThat(count.get()).isOne();
        assertThat(connectionId(next)).isEqualTo(id);
    }

    /** Valkey, unlike Redis, takes {@code READONLY} outside a cluster. */
    @Test
    void readOnlyModeIsCleared() {
        start(builder -> builder.flavor(Flavor.VALKEY));
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        Lease lease = clients.acquire(pool);
        long id = connectionId(lease);
        lease.call("READONLY");
        assertThat(info(lease)).contains("flags=r");

        lease.release();

        assertThat(info(clients.acquire(pool))).contains("id=" + id, "flags=N");
    }

    @Test
    void aLeaseCannotLeaveASubscriptionBehind() {
        start(builder -> {});
        Lease lease = clients.acquire(pool(options -> {}));

        notRun(ErrorCode.UNSUPPORTED_COMMAND, () -> lease.call("SUBSCRIBE", "news"));
        assertThat(info(lease)).contains("sub=0");
    }

    @Test
    void aBorrowerWhoBecameAUserWithNoRightsIsStillReset() {
        start(builder -> builder.password("secret").user("nobody", "n"));
        RedisPool pool = Owner.pool(clients, server.url().replace("//", "//:secret@"), options -> {});

        long id = borrow(pool, "AUTH nobody n");

        assertThat(info(clients.acquire(pool))).contains("id=" + id, "user=default");
    }

    @Test
    void aBorrowersOwnResetIsMadeGood() {
        start(builder -> {});
        RedisPool pool =
                Owner.pool(clients, server.url() + "/2", options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));

        long id = borrow(pool, "RESET");

        assertThat(info(clients.acquire(pool))).contains("id=" + id, "db=2", "resp=3");
    }

    @ParameterizedTest
    @ValueSource(strings = {"CLIENT NO-EVICT on", "QUIT"})
    void aConnectionWithStateThatResetKeepsIsNotReused(String command) {
        start(builder -> {});
        RedisPool pool = pool(options -> {});

        long id = borrow(pool, command);

        assertThat(info(clients.acquire(pool))).contains("flags=N").doesNotContain("id=" + id);
    }

    @Test
    void byDefaultEvenAnUnusedLeaseIsReset() {
        start(builder -> {});
        RedisPool pool = pool(options -> {});

        clients.acquire(pool).release();
        clients.acquire(pool);

        assertThat(resets()).isOne();
    }

    @Test
    void whenDirtySkipsTheResetAfterKnownStatelessCommands() {
        start(builder -> {});
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        try (Lease lease = clients.acquire(pool)) {
            lease.sync().set("k", "v");
            lease.call("get", "k");
            var transaction = lease.transaction();
            transaction.incr("n");
            transaction.execute();
        }

        clients.acquire(pool);

        assertThat(resets()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"WATCH k", "select 1", "MODULE.COMMAND k", "CLIENT UNHEARD-OF"})
    void whenDirtyResetsAfterAStatefulOrUnknownCommandAnywhereInAPipeline(String command) {
        start(builder -> {});
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        try (Lease lease = clients.acquire(pool)) {
            lease.callAll(List.of(Command.of("PING"), Command.of(command.split(" "))));
        }

        clients.acquire(pool).release();
        clients.acquire(pool);

        assertThat(resets())
                .as("one for the dirty lease, none for the clean one")
                .isOne();
    }

    @Test
    void withoutResetEachDirtyConnectionIsReplacedAndThatIsLoggedOnce() {
        start(builder -> builder.config("rename-command", "RESET", ""));
        RedisPool pool = pool(options -> {});
        Logger logger = (Logger) LoggerFactory.getLogger(RedisPool.class);
        ListAppender<ILoggingEvent> log = new ListAppender<>();
        log.start();
        logger.addAppender(log);
        try {
            long first = borrow(pool, "SELECT 5", "MULTI", "INCR n");
            long second = borrow(pool, "SELECT 5");

            assertThat(second).isNotEqualTo(first);
            assertThat(info(clients.acquire(pool))).contains("db=0").doesNotContain("id=" + second);
            assertThat(server.command("INFO", "keyspace")).asString().doesNotContain("keys=");
            await().until(() -> server.connectedClients() == 1);
            assertThat(log.list).singleElement().asString().contains("RESET", "clean");
        } finally {
            logger.detachAppender(log);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "GET k, true",
        "WATCH k;MULTI;INCR n;EXEC, true",
        "WATCH k;MULTI;NONSENSE;EXEC, false",
        "WATCH k;MULTI;GET;EXEC, true",
        "WATCH k;MULTI;DISCARD, true",
        "WATCH k;UNWATCH, true",
        "WATCH k, false",
        "WATCH k;EXEC, false",
        "WATCH k;DISCARD, false",
        "MULTI;UNWATCH, false",
        "MULTI;SELECT 1;EXEC, false"
    })
    void withoutResetExactlyTheCleanConnectionsAreReused(String commands, boolean reused) {
        start(builder -> builder.config("rename-command", "RESET", ""));
        RedisPool pool = pool(options -> {});
        borrow(pool); // Finds out that there is no RESET.
        long id;
        try (Lease lease = clients.acquire(pool)) {
            id = connectionId(lease);
            for (String command : commands.split(";", -1)) {
                lease.call(command.split(" "));
            }
        }

        assertThat(borrow(pool) == id).isEqualTo(reused);
    }

    @Test
    void aLeaseThatWasReturnedCleanHasNoWayToTheConnection() {
        start(builder -> {});
        RedisPool pool = pool(options -> options.resetPolicy(ResetPolicy.WHEN_DIRTY));
        Lease old = clients.acquire(pool);
        long id = connectionId(old);
        old.release();
        Lease next = clients.acquire(pool);

        notRun(ErrorCode.CLOSED, () -> old.call("SELECT", "5"));
        old.discard();

        assertThat(info(next)).contains("id=" + id, "db=0");
    }

    @Test
    void aConnectionWhoseLoginFailsAfterTheResetIsNeverLentAsTheDefaultUser() {
        start(builder -> builder.user("app", "old", "~*", "+@all"));
        RedisPool pool = Owner.pool(clients, server.url().replace("//", "//app:old@"), options -> {});
        Lease lease = clients.acquire(pool);
        server.command("ACL", "SETUSER", "app", "resetpass", ">new");

        lease.release();

        notRun(ErrorCode.HANDSHAKE_FAILED, pool::acquire);
        await().until(() -> server.connectedClients() == 0);
    }

    @Test
    void aConnectionWhoseSelectFailsAfterTheResetIsNeverLentInDatabaseZero() {
        start(builder -> {});
        RedisPool pool = Owner.pool(clients, server.url() + "/2", options -> {});
        Lease lease = clients.acquire(pool);
        server.command("ACL", "SETUSER", "default", "-select");

        lease.release();

        notRun(ErrorCode.HANDSHAKE_FAILED, pool::acquire);
    }

    @Test
    void resetTimeoutCoversResetItself() {
        start(builder -> {});
        RedisPool pool = pool(options -> options.resetTimeout(ofMillis(20)));
        Lease lease = clients.acquire(pool);
        long id = connectionId(lease);
        server.freeze();

        lease.release();
        await().until(() -> pool.diagnostics().leased() + pool.diagnostics().resetting() == 0);
        server.thaw();

        assertThat(connectionId(clients.acquire(pool))).isNotEqualTo(id);
    }

    @Test
    void resetTimeoutCoversTheNewHandshake() {
        assertReplacedAfter("+RESET\r\n", false, options -> options.resetTimeout(ofMillis(50)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"+OK\r\n", "+QUEUED\r\n", "$5\r\nRESET\r\n"})
    void onlyTheStatusResetConfirmsAReset(String reply) {
        assertReplacedAfter(reply, true, options -> {});
    }

    private void assertReplacedAfter(String replyToReset, boolean greetsAgain, Consumer<PoolOptions.Builder> settings) {
        try (ScriptedServer proxy = ScriptedServer.start(session -> {
            session.answerHello();
            assertThat(session.readCommand()).containsExactly("RESET");
            session.write(replyToReset);
            if (greetsAgain) {
                session.answerHello();
            }
            session.awaitClose();
        })) {
            RedisPool pool = Owner.pool(clients, proxy.url(), settings);

            clients.acquire(pool).release();
            clients.acquire(pool);

            assertThat(proxy.connections()).isEqualTo(2);
        }
    }

    private void start(Consumer<RedisServer.Builder> settings) {
        RedisServer.Builder builder = RedisServer.builder();
        settings.accept(builder);
        server = builder.start();
    }

    private RedisPool pool(Consumer<PoolOptions.Builder> settings) {
        return Owner.pool(clients, server.url(), settings);
    }

    /** Runs commands on a lease, returns it, and gives its connection's id. */
    private long borrow(RedisPool pool, String... commands) {
        try (Lease lease = clients.acquire(pool)) {
            long id = connectionId(lease);
            for (String command : commands) {
                assertThat(lease.call(command.split(" "))).as(command).isNotInstanceOf(Reply.ErrorReply.class);
            }
            return id;
        }
    }

    private static String[] info(Lease lease) {
        return lease.call("CLIENT", "INFO").asString().strip().split(" ");
    }

    private int resets() {
        String statistics = (String) server.command("INFO", "commandstats");
        Matcher calls = Pattern.compile("cmdstat_reset:calls=(\\d+)").matcher(statistics);
        return calls.find() ? Integer.parseInt(calls.group(1)) : 0;
    }
}
