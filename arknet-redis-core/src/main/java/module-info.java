/**
 * A Redis and Valkey client. Start with {@link io.arknet.redis.RedisClient}.
 *
 * <p>An application that uses the reactive view also requires {@code reactor.core} and {@code org.reactivestreams}. One
 * that uses the local cache requires {@code com.github.benmanes.caffeine}.
 */
module io.arknet.redis {
    requires transitive org.jspecify;
    requires io.netty.buffer;
    requires io.netty.codec;
    requires io.netty.common;
    requires io.netty.handler;
    requires io.netty.transport;
    requires io.netty.transport.classes.epoll;
    requires io.netty.transport.classes.kqueue;
    requires io.netty.transport.unix.common;
    requires jdk.net;
    requires org.slf4j;

    // These hold only native libraries. Netty does not require them, and without them falls back to NIO in silence.
    requires io.netty.transport.epoll.linux.aarch_64;
    requires io.netty.transport.epoll.linux.riscv64;
    requires io.netty.transport.epoll.linux.x86_64;
    requires io.netty.transport.kqueue.osx.aarch_64;
    requires io.netty.transport.kqueue.osx.x86_64;

    // Optional.
    requires static com.github.benmanes.caffeine;
    requires static org.reactivestreams;
    requires static reactor.core;

    exports io.arknet.redis;
    exports io.arknet.redis.args;
    exports io.arknet.redis.result;
}
