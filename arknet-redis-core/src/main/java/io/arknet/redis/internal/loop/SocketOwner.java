package io.arknet.redis.internal.loop;

/** A connection or a dial, which cannot be trusted after an error on the IO thread. See {@link Recoverable}. */
public interface SocketOwner {
    /** Reads and writes nothing from now on. It must not allocate, since the heap may be full. */
    void markDead();

    /** Closes the socket and tells whoever waits on it. It is repeated if it throws. */
    void abort(Throwable cause);
}
