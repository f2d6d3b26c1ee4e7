package io.arknet.redis;

import static io.arknet.redis.ErrorCode.CONNECTION_FAILED;
import static io.arknet.redis.ErrorCode.TIMEOUT;
import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.IoThread;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Supplier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CredentialsRotationTest extends FaultScenario {
    private final List<Boolean> askedOnIoThread = new CopyOnWriteArrayList<>();
    private final CountDownLatch hanging = new CountDownLatch(1);
    private final CountDownLatch interrupted = new CountDownLatch(1);
    private volatile Supplier<Credentials> vault;

    @BeforeEach
    void createUser() {
        server(s -> s.password("not for the application").user("app", "first", "~*", "&*", "+@all"));
        rotateTo("first");
    }

    @ParameterizedTest
    @EnumSource
    void everyNewConnectionAsksTheSupplierOffTheIoThread(Protocol protocol) {
        RedisClient client = connect(supplied().protocol(protocol), patient());

        rotateTo("second");
        server().command("CLIENT", "KILL", "USER", "app");
        await().until(() -> relay().connections() == 2);
        client.sync().rpush("jobs", "job");
        rotateTo("third");
        assertThat(client.sync().blpop(Duration.ZERO, "jobs").value()).isEqualTo("job");
        rotateTo("fourth");
        subscribe(client, "news");

        assertThat(askedOnIoThread).containsExactly(false, false, false, false);
    }

    @ParameterizedTest
    @EnumSource
    void everyResetAsksTheSupplierOffTheIoThread(Protocol protocol) {
        RedisPool pool = pool(supplied().protocol(protocol), poolOptions().maxConnections(1));
        for (String password : List.of("second", "third")) {
            try (Lease lease = pool.acquire()) {
                assertThat(lease.call("ACL", "WHOAMI").asString()).isEqualTo("app");
                rotateTo(password);
            }
        }

        assertThat(clients.acquire(pool).call("ACL", "WHOAMI").asString()).isEqualTo("app");
        assertThat(relay().connections()).isOne();
        assertThat(askedOnIoThread).containsExactly(false, false, false);
    }

    @Test
    void whatASupplierThrowsIsTheCauseAndIsNotQuoted() {
        Error thrown = new NoClassDefFoundError("token hunter2");
        vault = () -> {
            throw thrown;
        };

        assertThat(failureToConnect(supplied(), patient()))
                .hasMessageContaining("credentials supplier")
                .hasMessageNotContaining("hunter2")
                .cause()
                .isSameAs(thrown);
    }

    @Test
    void aSuppliedPasswordThatIsRefusedIsNotShown() {
        vault = () -> new Credentials("app", "hunter2");

        assertThat(printed(refused(HandshakeException.Reason.LOGIN, supplied(), patient())))
                .doesNotContain("hunter2");
    }

    @Test
    void theClientKeepsAskingASupplierThatFails() {
        vault = () -> null;
        RedisClient client = start(supplied(), patient());
        notRun(CONNECTION_FAILED, client.firstConnection());

        rotateTo("second");

        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void aSupplierThatHangsIsInterruptedAfterConnectTimeoutAndAskedAgain() throws Exception {
        vault = this::hang;
        RedisClient client = start(supplied(), patient());
        hanging.await();
        rotateTo("second");

        io.skip(PATIENCE);

        assertThat(notRun(TIMEOUT, client.firstConnection())).hasMessageContaining("credentials supplier");
        interrupted.await();
        assertThat(client.sync().incr("n")).isOne();
    }

    @Test
    void closingInterruptsASupplierThatHangs() throws Exception {
        vault = this::hang;
        RedisClient client = start(supplied(), patient());
        hanging.await();

        client.close();

        interrupted.await();
    }

    @Test
    void aConnectionWhoseResetGetsNoCredentialsIsNotLentAgain() {
        RedisPool pool = pool(supplied(), poolOptions());
        Lease lease = clients.acquire(pool);
        vault = () -> null;

        lease.release();

        await().until(() -> relay().openConnections() == 0);
        rotateTo("second");
        assertThat(clients.acquire(pool).sync().incr("n")).isOne();
    }

    @Test
    void aSupplierThatHangsDuringAResetHoldsUpNoOtherLease() throws Exception {
        RedisPool pool = pool(supplied(), poolOptions().resetTimeout(PATIENCE));
        Lease returned = clients.acquire(pool);
        Lease other = clients.acquire(pool);
        vault = this::hang;

        returned.release();
        hanging.await();

        assertThat(other.sync().incr("n")).isOne();
        io.skip(PATIENCE);
        interrupted.await();
        await().until(() -> relay().openConnections() == 1);
    }

    private ConnectOptions.Builder supplied() {
        return relayed().credentials(() -> {
            askedOnIoThread.add(IoThread.isCurrent());
            return vault.get();
        });
    }

    private void rotateTo(String password) {
        server().command("ACL", "SETUSER", "app", "resetpass", ">" + password);
        vault = () -> new Credentials("app", password);
    }

    private Credentials hang() {
        hanging.countDown();
        try {
            new CountDownLatch(1).await();
        } catch (InterruptedException e) {
            interrupted.countDown();
        }
        return null;
    }
}
