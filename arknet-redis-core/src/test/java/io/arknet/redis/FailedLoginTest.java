package io.arknet.redis;

import static io.arknet.redis.ErrorCode.NOT_CONNECTED;
import static io.arknet.redis.ErrorCode.UNSUPPORTED_COMMAND;
import static io.arknet.redis.support.Failures.mayHaveRun;
import static io.arknet.redis.support.Failures.notRun;
import static io.arknet.redis.support.Replies.bulk;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.testkit.Flavor;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Valkey 8.0 does not answer a failed login while another reply is pending. */
class FailedLoginTest extends FaultScenario {
    private volatile String password = "old";

    @BeforeEach
    void startValkey() {
        server(settings -> settings.flavor(Flavor.VALKEY).password("secret").user("app", "old", "~*", "+@all"));
        server().command("MSET", "a", "A", "b", "B");
    }

    @ParameterizedTest
    @EnumSource
    void oneInAPipelineShiftsNoReply(Protocol protocol) {
        List<Reply> replies =
                clients.acquire(appPool(protocol)).callAll(commands("ECHO first", "AUTH app wrong", "GET a", "GET b"));

        assertThat(replies).hasSize(4).startsWith(bulk("first")).endsWith(bulk("A"), bulk("B"));
        assertThat(replies.get(1).isError()).isTrue();
    }

    @ParameterizedTest
    @EnumSource
    void oneAmongAsyncCallsShiftsNoReply(Protocol protocol) {
        Lease lease = clients.acquire(appPool(protocol));
        List<RedisFuture<Reply>> calls = new ArrayList<>();

        io.whileHeld(() ->
                commands("GET a", "AUTH app wrong", "GET b").forEach(command -> calls.add(lease.callAsync(command))));

        assertThat(calls.get(1).join().isError()).isTrue();
        assertThat(List.of(calls.get(0).join(), calls.get(2).join())).containsExactly(bulk("A"), bulk("B"));
    }

    @Test
    void aLoginCannotJoinATransaction() {
        Lease lease = clients.acquire(appPool(Protocol.RESP3));
        var transaction = lease.transaction();
        transaction.call(command("AUTH app wrong"));
        notRun(UNSUPPORTED_COMMAND, transaction::execute);

        lease.call("MULTI");
        mayHaveRun(UNSUPPORTED_COMMAND, () -> lease.call("AUTH", "app", "wrong"));

        notRun(NOT_CONNECTED, () -> lease.call("EXEC"));
    }

    @ParameterizedTest
    @EnumSource
    void aPoolWhoseLoginFailsAfterResetDropsTheConnectionAndTakesTheNewPassword(Protocol protocol) {
        RedisPool pool = appPool(protocol);
        Lease lease = clients.acquire(pool);
        server().command("ACL", "SETUSER", "app", "resetpass", ">new");

        lease.release();
        await().until(() -> errors("WRONGPASS") > 0 && server().connectedClients() == 0);
        password = "new";

        assertThat(clients.acquire(pool).sync().get("a")).isEqualTo("A");
    }

    private RedisPool appPool(Protocol protocol) {
        return pool(
                ConnectOptions.builder()
                        .host(server().host())
                        .port(server().port())
                        .protocol(protocol)
                        .credentials(() -> new Credentials("app", password)),
                poolOptions().maxConnections(1));
    }
}
