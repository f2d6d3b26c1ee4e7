package io.arknet.redis.testkit;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.util.ArrayDeque;
import java.util.Queue;

/** One direction of a relayed connection: what was read from one socket and is not yet written to the other. */
final class RelayFlow {
    static final long NEVER = Long.MAX_VALUE;

    private static final int MAX_HELD_BYTES = 32 * 1024 * 1024;
    private static final int CHUNK_OVERHEAD_BYTES = 128;

    /** What is done to one direction of all connections. */
    static final class Faults {
        private static final long NO_CUT = -1;

        long delayNanos;
        int maxWriteBytes = Integer.MAX_VALUE;
        long bytesUntilCut = NO_CUT;
    }

    /** An empty chunk is the end of the stream, which is delayed like data. */
    private record Chunk(ByteBuffer data, long readAt) {}

    private final SocketChannel source;
    private final SocketChannel destination;
    private final Faults faults;
    private final Queue<Chunk> held = new ArrayDeque<>();
    private long heldBytes;
    private boolean sourceEnded;
    private boolean finished;
    private boolean swallowing;

    RelayFlow(SocketChannel source, SocketChannel destination, Faults faults) {
        this.source = source;
        this.destination = destination;
        this.faults = faults;
    }

    void read(ByteBuffer scratch) {
        scratch.clear();
        try {
            sourceEnded = source.read(scratch) < 0;
        } catch (IOException reset) {
            sourceEnded = true;
        }
        scratch.flip();
        if (!swallowing && (sourceEnded || scratch.hasRemaining())) {
            ByteBuffer data = ByteBuffer.allocate(scratch.remaining()).put(scratch);
            held.add(new Chunk(data.flip(), System.nanoTime()));
            heldBytes += data.capacity() + CHUNK_OVERHEAD_BYTES;
        }
    }

    /** Writes what is due, and returns whether that reached the byte at which to cut. */
    boolean write() {
        try {
            while (nanosUntilDue() == 0) {
                ByteBuffer data = held.element().data();
                if (data.capacity() == 0) {
                    destination.shutdownOutput();
                    finish();
                    break;
                }
                if (writePiece(data)) {
                    return true;
                }
                if (data.hasRemaining()) {
                    break;
                }
                held.remove();
                heldBytes -= data.capacity() + CHUNK_OVERHEAD_BYTES;
            }
        } catch (IOException destinationGone) {
            finish();
        }
        return false;
    }

    private boolean writePiece(ByteBuffer data) throws IOException {
        boolean armed = faults.bytesUntilCut != Faults.NO_CUT;
        long allowed = armed ? Math.min(faults.bytesUntilCut, faults.maxWriteBytes) : faults.maxWriteBytes;
        int written = destination.write(data.slice(data.position(), (int) Math.min(allowed, data.remaining())));
        data.position(data.position() + written);
        if (!armed) {
            return false;
        }
        boolean reached = written == faults.bytesUntilCut;
        faults.bytesUntilCut = reached ? Faults.NO_CUT : faults.bytesUntilCut - written;
        return reached;
    }

    private void finish() {
        finished = true;
        held.clear();
    }

    /** Drops what is held and all that is read from now on. Reading goes on, since only that shows a close. */
    void swallow() {
        swallowing = true;
        held.clear();
    }

    /** Zero if data is due, and {@link #NEVER} if none is held. */
    long nanosUntilDue() {
        Chunk next = held.peek();
        return next == null ? NEVER : Math.max(0, faults.delayNanos - (System.nanoTime() - next.readAt()));
    }

    /** Not while due data is waiting: a slow reader must slow the sender, as it would without a relay. */
    boolean wantsInput() {
        return !sourceEnded && (swallowing || (!finished && heldBytes < MAX_HELD_BYTES && nanosUntilDue() > 0));
    }

    boolean sourceEnded() {
        return sourceEnded;
    }

    /** Whether the end of the stream was passed on, or the destination takes no more. */
    boolean finished() {
        return finished;
    }
}
