package io.arknet.redis.internal.connection;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLException;

/** A {@link BlockingChannel} over TLS. Unlike an {@code SSLSocket}, it reads a record with one system call. */
final class BlockingTlsChannel extends BlockingChannel {
    private static final byte[] NOTHING = {};

    private final SSLEngine engine;
    private final ByteBuffer records = ByteBuffer.allocateDirect(BUFFER_SIZE).limit(0);
    private final ByteBuffer plain;

    /** Returns once the peer is verified. */
    BlockingTlsChannel(SocketChannel channel, SSLEngine engine) throws IOException {
        super(channel);
        this.engine = engine;
        this.plain = ByteBuffer.allocate(engine.getSession().getApplicationBufferSize());
        engine.beginHandshake();
        for (answerPeer(); engine.getHandshakeStatus() != HandshakeStatus.NOT_HANDSHAKING; answerPeer()) {
            unwrap();
        }
    }

    @Override
    void write(byte[] bytes, int offset, int length) throws IOException {
        ByteBuffer source = ByteBuffer.wrap(bytes, offset, length);
        do {
            SSLEngineResult result = engine.wrap(source, wire);
            if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
                send();
            } else if (result.bytesProduced() == 0 && source.hasRemaining()) {
                throw new SSLException("The TLS session takes no more data: " + result);
            }
        } while (source.hasRemaining());
    }

    @Override
    ByteBuffer read() throws IOException {
        for (plain.clear(); plain.position() == 0; answerPeer()) {
            unwrap();
        }
        return plain.flip();
    }

    @Override
    boolean hasUnreadInput() {
        return records.hasRemaining();
    }

    private void unwrap() throws IOException {
        SSLEngineResult.Status status = records.hasRemaining()
                ? engine.unwrap(records, plain).getStatus()
                : SSLEngineResult.Status.BUFFER_UNDERFLOW;
        switch (status) {
            case OK -> {}
            case BUFFER_UNDERFLOW -> {
                receive(records.compact());
                records.flip();
            }
            case BUFFER_OVERFLOW -> throw new SSLException("A TLS record is larger than the protocol allows");
            case CLOSED -> throw new EOFException("the server closed it");
        }
    }

    /** Does the engine's share of a handshake or key update, until it is the peer's turn. */
    private void answerPeer() throws IOException {
        while (true) {
            HandshakeStatus status = engine.getHandshakeStatus();
            if (status == HandshakeStatus.NEED_TASK) {
                engine.getDelegatedTask().run();
            } else if (status == HandshakeStatus.NEED_WRAP) {
                write(NOTHING, 0, 0);
                send();
            } else {
                return;
            }
        }
    }
}
