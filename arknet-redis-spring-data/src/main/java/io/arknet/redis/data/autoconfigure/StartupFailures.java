package io.arknet.redis.data.autoconfigure;

import org.springframework.boot.diagnostics.FailureAnalyzedException;

/** Reports that stop start-up. They name a setting and never quote its value, which could be a secret. */
final class StartupFailures {
    private StartupFailures() {}

    static FailureAnalyzedException unsupported(String setting, String advice) {
        return new FailureAnalyzedException(
                "arknet-redis cannot honour " + setting + ".",
                advice + " To stay on Lettuce or Jedis, keep that driver and set arknet.redis.enabled: false.");
    }

    static FailureAnalyzedException invalid(String setting, String problem) {
        return new FailureAnalyzedException(setting + " " + problem + ".", "Correct " + setting + ".");
    }
}
