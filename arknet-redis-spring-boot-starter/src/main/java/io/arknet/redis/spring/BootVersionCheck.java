package io.arknet.redis.spring;

import org.springframework.boot.SpringBootVersion;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;

/** Stops start-up on an older Boot before any of our classes fails to link. It uses only what Boot 2 and 3 have too. */
final class BootVersionCheck implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    @Override
    public void initialize(ConfigurableApplicationContext context) {
        String version = String.valueOf(SpringBootVersion.getVersion());
        if (version.matches("[1-3]\\..*")) {
            throw new IllegalStateException("arknet-redis needs Spring Boot 4.0 or later, and this application runs on "
                    + version + ". Upgrade Spring Boot, or depend on arknet-redis-core alone.");
        }
    }
}
