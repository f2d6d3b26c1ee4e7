package io.arknet.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ClientLog;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import org.junit.jupiter.api.extension.RegisterExtension;

/** For tests of a client that finds its server through sentinels. */
abstract class SentinelScenario extends ClientScenario {
    @RegisterExtension
    final ClientLog log = new ClientLog();

    static SentinelOptions.Builder sentinelsOf(SentinelGroup group) {
        return SentinelOptions.builder().nodes(group.sentinelAddresses()).master(group.masterName());
    }

    static ConnectOptions.Builder through(SentinelOptions.Builder sentinels) {
        return ConnectOptions.builder().sentinel(sentinels.build());
    }

    static String addressOf(RedisServer server) {
        return server.host() + ":" + server.port();
    }

    static boolean isOn(RedisServer server, CommandRunner runner) {
        return runner.call("INFO", "server").asString().contains("tcp_port:" + server.port() + "\r");
    }

    static void awaitOn(RedisServer server, CommandRunner runner) {
        await().ignoreExceptionsInstanceOf(RedisException.class).until(() -> isOn(server, runner));
    }

    RedisException failureOf(ConnectOptions.Builder target, ClientOptions.Builder options) {
        RedisException failure = catchThrowableOfType(
                RedisException.class, () -> clients.track(RedisClient.connect(target.build(), options.build())));
        assertThat(failure).as("the failure to connect").isNotNull();
        assertThat(failure.mayHaveRun()).isFalse();
        return failure;
    }

    RedisException refusalOf(
            HandshakeException.Reason reason, ConnectOptions.Builder target, ClientOptions.Builder options) {
        RedisException failure = failureOf(target, options);
        assertThat(failure)
                .isInstanceOfSatisfying(
                        HandshakeException.class,
                        refusal ->
                                assertThat(refusal.reason()).as("%s", refusal).isEqualTo(reason));
        return failure;
    }
}
