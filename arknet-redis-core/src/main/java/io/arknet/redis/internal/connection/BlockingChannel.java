package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.loop.Stacks;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** A connected JDK channel in blocking mode, and its buffers. For one thread at a time. */
class BlockingChannel {
    static final int BUFFER_SIZE = 64 * 1024;

    /** More than the JDK needs to read from a channel. */
    private static final int FRAMES_TO_READ = 128;

    final SocketChannel channel;
    /** Direct, or the JDK would copy through a buffer that it keeps for each thread. */
    final ByteBuffer wire = ByteBuffer.allocateDirect(BUFFER_SIZE);

    private boolean sent;

    BlockingChannel(SocketChannel channel) {
        this.channel = channel;
    }

    /** Begins a request. Its replies come only after it, so one buffer serves both ways. */
    void begin() {
        wire.clear();
        sent = false;
    }

    /** Whether any of the request has been handed to the kernel. */
    final boolean hasSent() {
        return sent;
    }

    void write(byte[] bytes, int offset, int length) throws IOException {
        for (int done = 0; done < length; ) {
            if (!wire.hasRemaining()) {
                send();
            }
            int part = Math.min(length - done, wire.remaining());
            wire.put(bytes, offset + done, part);
            done += part;
        }
    }

    void flush() throws IOException {
        send();
    }

    final void send() throws IOException {
        for (wire.flip(); wire.hasRemaining(); sent = true) {
            channel.write(wire);
        }
        wire.clear();
    }

    /** Waits for input. The buffer is valid until the next call. */
    ByteBuffer read() throws IOException {
        receive(wire.clear());
        return wire.flip();
    }

    final void receive(ByteBuffer into) throws IOException {
        if (channel.read(into) < 0) {
            throw new EOFException("the server closed it");
        }
    }

    /** Whether it holds input that {@link #read} has not returned. */
    boolean hasUnreadInput() {
        return false;
    }

    /** Whether the server has closed it or sent anything unasked. It does not wait. */
    final boolean hasInputOrEnded() throws IOException {
        // Closing a channel in non-blocking mode waits for its read lock, which an overflow could leave held.
        Stacks.require(FRAMES_TO_READ);
        channel.configureBlocking(false);
        int read = channel.read(wire.clear());
        channel.configureBlocking(true);
        return read != 0;
    }
}
