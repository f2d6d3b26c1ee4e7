package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.testkit.FaultRelay;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.dao.QueryTimeoutException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;

class FailuresTest extends DriverTestBase {
    private static final ClientOptions IMPATIENT =
            ClientOptions.builder().commandTimeout(Duration.ofMillis(300)).build();

    @Test
    void aTimeoutMayHaveRun() {
        // Long enough for the IO thread to write the command. One that times out unwritten has not run.
        ClientOptions oneSecond =
                ClientOptions.builder().commandTimeout(Duration.ofSeconds(1)).build();
        StringRedisTemplate impatient = new StringRedisTemplate(factory(server.url(), oneSecond));
        server.freeze();

        Throwable thrown = catchThrowable(() -> impatient.opsForValue().increment("n"));

        assertThat(thrown).isInstanceOf(QueryTimeoutException.class);
        assertThat(clientFailureIn(thrown).mayHaveRun()).isTrue();
    }

    @Test
    void aLostReplyIsAConnectionFailureThatRanOnce() {
        try (FaultRelay relay = FaultRelay.to(server)) {
            StringRedisTemplate relayed = new StringRedisTemplate(factory(relay.url(), ClientOptions.defaults()));
            relay.cutRepliesAfter(1);

            Throwable thrown = catchThrowable(() -> relayed.opsForValue().increment("n"));

            assertThat(thrown).isInstanceOf(RedisConnectionFailureException.class);
            assertThat(clientFailureIn(thrown).mayHaveRun()).isTrue();
            assertThat(template.opsForValue().get("n")).isEqualTo("1");
        }
    }

    @Test
    void aServerThatIsDownIsAConnectionFailureThatDidNotRun() {
        ArknetConnectionFactory impatient = factory(server.url(), IMPATIENT);
        server.stop();
        await().until(() -> !impatient.client().status().connected());

        for (Throwable thrown : List.of(
                catchThrowable(() -> impatient.getConnection().ping()),
                catchThrowable(() -> impatient.getConnection().watch(b("k"))),
                catchThrowable(() -> impatient.getConnection().subscribe(new RecordingListener(), b("news"))))) {
            assertThat(thrown).isInstanceOf(RedisConnectionFailureException.class);
            assertThat(clientFailureIn(thrown).mayHaveRun()).isFalse();
        }
    }

    @Test
    void theCauseOfAServersErrorHasItsText() {
        template.opsForStream().createGroup("s", "g");

        Throwable thrown = catchThrowable(() -> template.opsForStream().createGroup("s", "g"));

        assertThat(thrown)
                .hasMessageContaining("XGROUP")
                .cause()
                .hasNoCause()
                .hasMessage("BUSYGROUP Consumer Group name already exists");
        RedisConnection connection = factory.getConnection();
        connection.openPipeline();
        connection.stringCommands().incr(b("s"));
        assertThatThrownBy(connection::closePipeline).rootCause().hasMessageStartingWith("WRONGTYPE");
        connection.multi();
        connection.stringCommands().incr(b("s"));
        assertThatThrownBy(connection::exec).rootCause().hasMessageStartingWith("WRONGTYPE");
    }

    @Test
    void closingAConnectionEndsAnotherThreadsBlockingPop() {
        RedisConnection connection = factory.getConnection();
        CompletableFuture<Boolean> leftInterrupted = CompletableFuture.supplyAsync(() -> {
            assertThatThrownBy(() -> connection.listCommands().bLPop(0, b("jobs")))
                    .isInstanceOf(RedisSystemException.class);
            return Thread.interrupted();
        });
        await().until(() -> factory.client().sync().info("clients").getLong("blocked_clients") == 1);

        connection.close();

        assertThat(leftInterrupted).succeedsWithin(Duration.ofSeconds(10)).isEqualTo(false);
        await().until(() -> factory.client().sync().info("clients").getLong("blocked_clients") == 0);
    }

    @Test
    void aPopThatComesJustAfterItsConnectionIsClosedIsRefusedAsOnLettuce() {
        server.command("RPUSH", "jobs", "job");
        RedisConnection connection = factory.getConnection();
        connection.close();

        assertThatThrownBy(() -> connection.listCommands().bLPop(0, b("jobs")))
                .isInstanceOf(RedisSystemException.class)
                .hasMessageContaining("closed");

        assertThat(template.opsForList().size("jobs")).isOne();
    }

    @Test
    void theScriptExecutorRecognisesAnUnknownDigest() {
        assertThat(template.execute(RedisScript.of("return 7", Long.class), List.of()))
                .isEqualTo(7);
    }

    @Test
    void aCommandThatWouldBreakTheConnectionIsAMisuse() {
        assertThatThrownBy(() -> factory.getConnection().execute("MONITOR"))
                .isInstanceOf(InvalidDataAccessApiUsageException.class);
    }

    @Test
    void theFactoryTranslatesOnlyTheClientsExceptions() {
        RedisException timeout = new RedisException(ErrorCode.TIMEOUT, true, "late", null);

        assertThat(factory.translateExceptionIfPossible(timeout))
                .isInstanceOf(QueryTimeoutException.class)
                .hasCause(timeout);
        assertThat(factory.translateExceptionIfPossible(new IllegalStateException()))
                .isNull();
    }
}
