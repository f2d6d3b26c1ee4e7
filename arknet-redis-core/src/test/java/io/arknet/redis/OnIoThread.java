package io.arknet.redis;

import io.arknet.redis.internal.loop.IoThread;
import java.net.InetAddress;

/** Lets tests in other packages choose the IO thread of a client or a pool. */
public final class OnIoThread {
    private OnIoThread() {}

    public static RedisClient startClient(IoThread io, ConnectOptions target, ClientOptions options) {
        return RedisClient.start(target, options, () -> io, InetAddress::getAllByName);
    }

    public static RedisPool createPool(IoThread io, ConnectOptions target, ClientOptions client, PoolOptions options) {
        return RedisPool.create(target, client, options, () -> io);
    }
}
