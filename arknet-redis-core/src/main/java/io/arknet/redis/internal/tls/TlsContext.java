package io.arknet.redis.internal.tls;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.TlsFile;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Loaded TLS material, from which each connection gets its engine. Thread-safe. */
public final class TlsContext {
    private static final Pattern IP_ADDRESS = Pattern.compile("[\\d.]+|.*:.*");

    /** An IPv6 zone and a name's final dot matter to the resolver, but certificates bear neither. */
    private static final Pattern ZONE_OR_FINAL_DOT = Pattern.compile("%.*|\\.$");

    private final X509TrustManager authorities;
    private final KeyManager[] identities;
    private final @Nullable String serverName;
    private final SSLContext context;

    private TlsContext(X509TrustManager authorities, KeyManager[] identities, @Nullable String serverName) {
        this.authorities = authorities;
        this.identities = identities;
        this.serverName = serverName;
        this.context = newContext(identities, authorities);
    }

    /**
     * Reads the files now. Without a certificate authority, the JVM's trust store is used.
     *
     * @throws IllegalArgumentException if a file does not load; the message gives the option, the file and the reason
     */
    public static TlsContext load(ClientOptions options) {
        X509TrustManager authorities = trust(options.tlsCertificateAuthority());
        TlsFile certificate = options.tlsCertificateFile();
        TlsFile key = options.tlsPrivateKeyFile();
        KeyManager[] identities = certificate == null || key == null
                ? new KeyManager[0]
                : new KeyManager[] {ClientIdentity.load(certificate, key, options.tlsPrivateKeyPassword())};
        return new TlsContext(authorities, identities, options.tlsServerName());
    }

    /** A client engine that verifies the server's chain, and its identity as the server name or else {@code host}. */
    public SSLEngine newEngine(String host, int port) {
        String peer = ZONE_OR_FINAL_DOT
                .matcher(serverName == null ? host : serverName)
                .replaceFirst("");
        SSLParameters parameters = new SSLParameters();
        SSLContext verifying = context;
        try {
            parameters.setServerNames(IP_ADDRESS.matcher(peer).matches() ? List.of() : List.of(new SNIHostName(peer)));
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
        } catch (IllegalArgumentException notAStrictHostName) {
            verifying = newContext(identities, new ExactNameTrustManager(authorities, peer));
        }
        // The JDK accepts a certificate for either the SNI name or the engine's peer, so both must be the identity.
        SSLEngine engine = verifying.createSSLEngine(peer, port);
        engine.setUseClientMode(true);
        engine.setSSLParameters(parameters);
        return engine;
    }

    private static X509TrustManager trust(@Nullable TlsFile file) {
        try {
            KeyStore store = null;
            if (file != null) {
                store = KeyStore.getInstance("PKCS12");
                store.load(null, null);
                for (X509Certificate authority : new PemFile("tls_certificate_authority", file).certificates()) {
                    store.setCertificateEntry("authority-" + store.size(), authority);
                }
            }
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException | IOException e) {
            throw new IllegalArgumentException("tls is on, but the JVM cannot load its trust store: " + e, e);
        }
    }

    private static SSLContext newContext(KeyManager[] identities, TrustManager trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identities, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new IllegalArgumentException("tls is on, but the JVM cannot provide it: " + e, e);
        }
    }
}
