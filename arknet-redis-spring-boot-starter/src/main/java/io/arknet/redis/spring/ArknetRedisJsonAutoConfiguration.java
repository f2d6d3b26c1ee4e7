package io.arknet.redis.spring;

import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Conditional;
import org.springframework.context.annotation.Lazy;
import tools.jackson.databind.json.JsonMapper;

/** Provides {@link JsonCodecs} on the application's mapper when Jackson 3 is present. */
@AutoConfiguration
@ConditionalOnClass(JsonMapper.class)
@Conditional(OnEnabled.class)
public final class ArknetRedisJsonAutoConfiguration {
    ArknetRedisJsonAutoConfiguration() {}

    /** Lazy, so that several mappers with no primary one stop only an application that uses this bean. */
    @Bean
    @Lazy
    @ConditionalOnMissingBean
    JsonCodecs arknetRedisJsonCodecs(ObjectProvider<JsonMapper> mapper) {
        return new JsonCodecs(mapper.getIfAvailable(JsonMapper::shared));
    }
}
