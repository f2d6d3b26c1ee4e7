package io.arknet.redis.spring;

import io.arknet.redis.ClientCertificate;
import io.arknet.redis.ClientOptions;
import io.arknet.redis.spring.internal.BaseOptions.Bundle;
import io.arknet.redis.spring.internal.StartupException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.PrivateKey;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.KeyManager;
import javax.net.ssl.X509KeyManager;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslOptions;
import org.springframework.util.StringUtils;

/** Hands an SSL bundle's key and trust managers to the client. A reloaded bundle serves the next connection. */
final class BundleManagers {
    private record Loaded(SslBundle bundle, List<KeyManager> keys, X509TrustManager trust) {}

    private final Bundle source;
    private @Nullable Loaded loaded;

    BundleManagers(Bundle source) {
        this.source = source;
    }

    void applyTo(ClientOptions.Builder client) {
        SslBundle bundle = current().bundle();
        SslOptions options = bundle.getOptions();
        client.tlsKeyManagers(() -> current().keys())
                .tlsTrustManager(() -> current().trust());
        if (options.getCiphers() != null) {
            client.tlsCipherSuites(List.of(options.getCiphers()));
        }
        if (options.getEnabledProtocols() != null) {
            client.tlsProtocols(List.of(options.getEnabledProtocols()));
        } else if (!bundle.getProtocol().equals(SslBundle.DEFAULT_PROTOCOL)) {
            client.tlsProtocols(
                    List.of(bundle.createSslContext().getDefaultSSLParameters().getProtocols()));
        }
    }

    /** A bundle makes new managers each time that it is asked, and with those the client could not resume a session. */
    private synchronized Loaded current() {
        SslBundle bundle = source.current().get();
        if (loaded == null || !loaded.bundle().equals(bundle)) {
            loaded = new Loaded(bundle, keys(bundle), trust(bundle));
        }
        return loaded;
    }

    private X509TrustManager trust(SslBundle bundle) {
        try {
            return (X509TrustManager) bundle.getManagers().getTrustManagers()[0];
        } catch (RuntimeException e) {
            throw unusable("truststore", e);
        }
    }

    private List<KeyManager> keys(SslBundle bundle) {
        try {
            String alias = keyAlias(bundle);
            List<KeyManager> managers = List.of(bundle.getManagers().getKeyManagers());
            // Boot's own managers apply key.alias to servers only.
            if (alias != null && managers.get(0) instanceof X509KeyManager manager) {
                PrivateKey key = manager.getPrivateKey(alias);
                X509Certificate[] chain = manager.getCertificateChain(alias);
                if (key != null && chain != null) {
                    return List.of(new ClientCertificate(List.of(chain), key));
                }
            }
            return managers;
        } catch (GeneralSecurityException | RuntimeException e) {
            throw unusable("keystore", e);
        }
    }

    /** The alias as the store spells it, which for most kinds of store is in lower case. */
    private static @Nullable String keyAlias(SslBundle bundle) throws KeyStoreException {
        KeyStore store = bundle.getStores().getKeyStore();
        if (store == null) {
            return null;
        }
        String chosen = bundle.getKey().getAlias();
        List<String> keys = new ArrayList<>();
        for (String alias : Collections.list(store.aliases())) {
            if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)
                    && (!StringUtils.hasLength(chosen) || alias.equalsIgnoreCase(chosen))) {
                keys.add(alias);
            }
        }
        if (keys.isEmpty() && StringUtils.hasLength(chosen)) {
            throw new KeyStoreException("it has no private key under key.alias");
        }
        if (keys.size() > 1) {
            throw new KeyStoreException("it has several private keys, so key.alias must choose one");
        }
        return keys.isEmpty() ? null : keys.get(0);
    }

    private StartupException unusable(String store, Exception cause) {
        return new StartupException(
                "Cannot use the " + store + " of " + source.name() + ": " + cause.getMessage() + ".",
                "Correct the bundle.");
    }
}
