package io.arknet.redis.testkit;

import java.util.Locale;

/** Which server program to run. */
public enum Flavor {
    /** Redis 7.0 or later. */
    REDIS("redis:7.0"),
    /** Valkey. */
    VALKEY("valkey/valkey:8.0");

    private final String image;

    Flavor(String image) {
        this.image = image;
    }

    String image() {
        return image;
    }

    String program() {
        return name().toLowerCase(Locale.ROOT) + "-server";
    }

    /** The system property or environment variable that says where the program is. */
    String variable() {
        return "ARKNET_" + name() + "_SERVER";
    }
}
