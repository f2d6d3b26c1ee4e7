package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.spring.internal.StartupException;

/** Reports that stop start-up. They name a setting and never quote its value, which could be a secret. */
final class StartupFailures {
    private StartupFailures() {}

    static StartupException unsupported(String setting, String advice) {
        return new StartupException(
                "arknet-redis cannot honour " + setting + ".",
                advice + " To stay on Lettuce or Jedis, keep that driver and set arknet.redis.enabled: false.");
    }

    static StartupException invalid(String setting, String problem) {
        return new StartupException(setting + " " + problem + ".", "Correct " + setting + ".");
    }
}
