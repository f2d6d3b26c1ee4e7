package io.arknet.redis.benchmarks;

/** How a workload uses a client. It lets each peer be set up its fastest way. */
enum Style {
    /** Many calls in flight and no thread waiting for them. */
    ASYNC(31),
    /** The same on a cluster. */
    CLUSTER(31),
    /** Blocking calls from several threads that share the client. */
    SHARED(7),
    /** The same from virtual threads. */
    VIRTUAL(7),
    /** Blocking calls from {@link Traffic#THREADS_TAKING_TURNS} threads, of which only a few call at once. */
    TURNS(3),
    /** Blocking calls from one thread. */
    ALONE(3),
    /** Blocking pipelines from one thread. */
    PIPELINED(1),
    /** One thread borrows a connection from a pool, makes one call and returns it. */
    LEASED(3),
    /** Blocking calls from several threads that share a Spring template. */
    TEMPLATE(7),
    /** Many calls in flight through a reactive Spring template. */
    REACTIVE(31),
    /** HTTP requests to a {@link WebApplication}, each of which uses its session and the cache. */
    WEB(1),
    /** One thread calls a {@code @Cacheable} method, and every call is a hit. */
    CACHEABLE(31),
    /** A new JVM connects and makes one call. */
    FIRST_REPLY(1);

    private final int timeOneCallIn;

    Style(int timeOneCallIn) {
        this.timeOneCallIn = timeOneCallIn;
    }

    boolean usesSpring() {
        return this == TEMPLATE || this == REACTIVE || this == WEB || this == CACHEABLE;
    }

    /**
     * The cheaper a call, the fewer are timed, so that reading the clock stays a small part of it. The numbers are odd
     * to keep out of step with whatever a client does every power of two.
     */
    int timeOneCallIn() {
        return timeOneCallIn;
    }
}
