package io.arknet.redis.testkit;

import java.util.Locale;

/** Which server program to run. */
public enum Flavor {
    /** Redis 6.0 or later. */
    REDIS("redis", 7),
    /** Valkey. */
    VALKEY("valkey/valkey", 8);

    private final String repository;
    private final int imageMajor;

    Flavor(String repository, int imageMajor) {
        this.repository = repository;
        this.imageMajor = imageMajor;
    }

    String image() {
        return repository + ":" + imageMajor + ".0";
    }

    ServerVersion imageVersion() {
        return new ServerVersion(this, imageMajor, 0);
    }

    String program() {
        return name().toLowerCase(Locale.ROOT) + "-server";
    }

    /** The system property or environment variable that says where the program is. */
    String variable() {
        return "ARKNET_" + name() + "_SERVER";
    }
}
