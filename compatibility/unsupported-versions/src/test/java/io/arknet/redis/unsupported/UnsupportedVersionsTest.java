package io.arknet.redis.unsupported;

import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;

/** This module's class path is that of an application on Boot 3, which also means Netty 4.1. */
@Timeout(60)
class UnsupportedVersionsTest {
    @RegisterExtension
    static RedisServer redis = RedisServer.builder().tls().build();

    @EnableAutoConfiguration
    static class Application {}

    @Test
    void startUpOnBoot3StopsAndSaysWhy() {
        assertThatIllegalStateException()
                .isThrownBy(() -> SpringApplication.run(
                        Application.class, "--arknet.redis.url=" + redis.url(), "--logging.level.root=off"))
                .withMessageContaining("needs Spring Boot 4.0 or later, and this application runs on 3.5.");
    }

    @Test
    void everyWayToConnectOnNetty41FailsWithTheCure() {
        ConnectOptions target = ConnectOptions.fromUrl(redis.url());
        ClientOptions options = ClientOptions.builder()
                .tlsCertificateAuthority(redis.certificates().certificateAuthority())
                .build();
        List<ThrowingCallable> ways = List.of(
                () -> RedisClient.connect(target, options),
                () -> RedisClient.connectAsync(target, options).join(),
                () -> RedisClient.start(target, options),
                () -> RedisPool.create(target, options, PoolOptions.defaults()));

        for (ThrowingCallable way : ways) {
            assertThatIllegalStateException()
                    .isThrownBy(way)
                    .withMessageContainingAll("needs Netty 4.2", "io.netty:netty-bom");
        }
    }
}
