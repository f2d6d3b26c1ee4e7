package io.arknet.redis.data.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.data.ArknetConnectionFactory;
import io.arknet.redis.testkit.RedisServer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.autoconfigure.AutoConfigurationPackage;
import org.springframework.boot.data.redis.test.autoconfigure.DataRedisTest;
import org.springframework.context.annotation.Configuration;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

/** A slice loads only the auto-configurations that are listed for it. */
@DataRedisTest
@DirtiesContext
class SliceTest {
    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    @Configuration(proxyBeanMethods = false)
    @AutoConfigurationPackage
    static class Application {}

    @DynamicPropertySource
    static void useTheTestServer(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.url", () -> redis.start().url());
    }

    @Test
    void anApplicationsSliceTestsRunOnUs(@Autowired RedisConnectionFactory factory, @Autowired People people) {
        people.save(new Person("1", "Ada", "London"));

        assertThat(factory).isInstanceOf(ArknetConnectionFactory.class);
        assertThat(redis.command("HGET", "people:1", "name")).isEqualTo("Ada");
    }
}
