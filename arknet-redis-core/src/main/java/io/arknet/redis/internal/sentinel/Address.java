package io.arknet.redis.internal.sentinel;

/** A server as a sentinel names it. */
record Address(String host, int port) {
    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
