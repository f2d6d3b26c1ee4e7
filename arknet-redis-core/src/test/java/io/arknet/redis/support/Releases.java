package io.arknet.redis.support;

/** Releases of the servers that several tests name. */
public final class Releases {
    /** From these on, a server may list commands that the client's definitions and table do not have. */
    public static final String UNCHARTED = "Redis 8.7 or Valkey 9.2";

    private Releases() {}
}
