package io.arknet.redis.internal.tls;

import static javax.net.ssl.SSLEngineResult.HandshakeStatus.NOT_HANDSHAKING;

import java.nio.ByteBuffer;
import java.security.KeyStore;
import java.security.cert.Certificate;
import javax.net.ssl.ExtendedSSLSession;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;
import javax.net.ssl.TrustManagerFactory;

/** The server's side of a handshake in memory, built with none of the code under test. */
final class MemoryServer {
    private final SSLEngine engine;

    /** Presents {@code identity}, and demands a client certificate if given authorities to check it with. */
    MemoryServer(Credential identity, Credential... clientAuthorities) throws Exception {
        char[] noPassword = {};
        KeyStore own = KeyStore.getInstance("JKS");
        own.load(null, null);
        own.setKeyEntry("server", identity.keys().getPrivate(), noPassword, new Certificate[] {identity.certificate()});
        KeyManagerFactory keys = KeyManagerFactory.getInstance("SunX509");
        keys.init(own, noPassword);
        KeyStore trusted = KeyStore.getInstance("JKS");
        trusted.load(null, null);
        for (Credential authority : clientAuthorities) {
            trusted.setCertificateEntry("authority" + trusted.size(), authority.certificate());
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
        trust.init(trusted);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
        engine = context.createSSLEngine();
        engine.setUseClientMode(false);
        engine.setNeedClientAuth(clientAuthorities.length > 0);
    }

    MemoryServer speaking(String protocol) {
        engine.setEnabledProtocols(new String[] {protocol});
        return this;
    }

    /** Runs the handshake to its end, and returns the session as the server sees it. */
    ExtendedSSLSession accept(SSLEngine client) throws SSLException {
        ByteBuffer toServer = ByteBuffer.allocate(1 << 16);
        ByteBuffer toClient = ByteBuffer.allocate(1 << 16);
        client.beginHandshake();
        engine.beginHandshake();
        for (int round = 0; round < 100; round++) {
            step(client, toClient, toServer);
            step(engine, toServer, toClient);
            if (client.getHandshakeStatus() == NOT_HANDSHAKING && engine.getHandshakeStatus() == NOT_HANDSHAKING) {
                return (ExtendedSSLSession) engine.getSession();
            }
        }
        throw new AssertionError("The handshake did not end");
    }

    private static void step(SSLEngine side, ByteBuffer in, ByteBuffer out) throws SSLException {
        side.wrap(ByteBuffer.allocate(0), out);
        side.unwrap(in.flip(), ByteBuffer.allocate(1 << 15));
        in.compact();
        for (Runnable task = side.getDelegatedTask(); task != null; task = side.getDelegatedTask()) {
            task.run();
        }
    }
}
