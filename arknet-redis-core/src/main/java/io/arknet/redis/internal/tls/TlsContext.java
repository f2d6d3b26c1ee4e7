package io.arknet.redis.internal.tls;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.TlsFile;
import java.security.GeneralSecurityException;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SNIHostName;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedKeyManager;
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
    private final String[] protocols;
    private final String[] cipherSuites;

    private TlsContext(ClientOptions options) {
        authorities = authorities(options);
        identities = identities(options);
        serverName = options.tlsServerName();
        context = newContext(identities, authorities);
        SSLParameters enabled = context.getDefaultSSLParameters();
        protocols = narrow(enabled.getProtocols(), options.tlsProtocols(), "protocols");
        cipherSuites = narrow(enabled.getCipherSuites(), options.tlsCipherSuites(), "cipher suites");
    }

    /**
     * Reads the files and asks the suppliers now. Without anything to trust, the JVM's trust store is used.
     *
     * @throws InvalidOptionException if a file does not load; the message gives the option, the file and the reason
     */
    public static TlsContext load(ClientOptions options) {
        return new TlsContext(options);
    }

    /** A client engine that verifies the server's chain, and its identity as the server name or else {@code host}. */
    public SSLEngine newEngine(String host, int port) {
        String peer = ZONE_OR_FINAL_DOT
                .matcher(serverName == null ? host : serverName)
                .replaceFirst("");
        SSLParameters parameters = new SSLParameters(cipherSuites, protocols);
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

    private static X509TrustManager authorities(ClientOptions options) {
        TlsFile file = options.tlsCertificateAuthority();
        if (file != null) {
            return Authorities.of(new PemFile("tls_certificate_authority", file).certificates());
        }
        Supplier<X509TrustManager> users = options.tlsTrustManager();
        return users == null ? Authorities.in(null) : Authorities.acceptedBy(users.get());
    }

    private static KeyManager[] identities(ClientOptions options) {
        TlsFile certificate = options.tlsCertificateFile();
        TlsFile key = options.tlsPrivateKeyFile();
        if (certificate != null && key != null) {
            return new KeyManager[] {ClientIdentity.load(certificate, key, options.tlsPrivateKeyPassword())};
        }
        Supplier<List<KeyManager>> users = options.tlsKeyManagers();
        List<KeyManager> managers = users == null ? List.of() : users.get();
        if (!managers.isEmpty() && managers.stream().noneMatch(X509ExtendedKeyManager.class::isInstance)) {
            throw new InvalidOptionException(
                    "tls",
                    "has no X509ExtendedKeyManager among its key managers, and the JDK asks no other kind",
                    null);
        }
        return managers.stream()
                .filter(X509ExtendedKeyManager.class::isInstance)
                .toArray(KeyManager[]::new);
    }

    /** Nothing is added to what the JVM enables, because an anonymous cipher suite would skip verification. */
    private static String[] narrow(String[] enabled, List<String> wanted, String kind) {
        if (wanted.isEmpty()) {
            return enabled;
        }
        String[] usable = wanted.stream().filter(List.of(enabled)::contains).toArray(String[]::new);
        if (usable.length == 0) {
            throw new InvalidOptionException(
                    "tls", "is limited to the " + kind + " " + wanted + ", of which the JVM enables none", null);
        }
        return usable;
    }

    private static SSLContext newContext(KeyManager[] identities, TrustManager trust) {
        try {
            SSLContext context = SSLContext.getInstance("TLS");
            context.init(identities, new TrustManager[] {trust}, null);
            return context;
        } catch (GeneralSecurityException e) {
            throw new InvalidOptionException("tls", "is on, but the JVM cannot provide it: " + e, e);
        }
    }
}
