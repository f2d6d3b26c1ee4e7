package io.arknet.redis.internal.tls;

import io.arknet.redis.InvalidOptionException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;
import org.jspecify.annotations.Nullable;

/** Makes the trust managers that verify a server's chain. Each of them uses the JDK's PKIX validation. */
final class Authorities {
    private Authorities() {}

    /** Those in the store, or without one the JVM's. */
    static X509TrustManager in(@Nullable KeyStore store) {
        try {
            TrustManagerFactory factory = TrustManagerFactory.getInstance("PKIX");
            factory.init(store);
            return (X509TrustManager) factory.getTrustManagers()[0];
        } catch (GeneralSecurityException e) {
            throw unloadable(e);
        }
    }

    static X509TrustManager of(List<X509Certificate> authorities) {
        try {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            for (X509Certificate authority : authorities) {
                store.setCertificateEntry("authority-" + store.size(), authority);
            }
            return in(store);
        } catch (GeneralSecurityException | IOException e) {
            throw unloadable(e);
        }
    }

    /** The issuers that the user's manager accepts. The chain is validated even if that manager accepts everything. */
    static X509TrustManager acceptedBy(X509TrustManager users) {
        X509Certificate[] issuers = users.getAcceptedIssuers();
        if (issuers == null || issuers.length == 0) {
            throw new InvalidOptionException(
                    "tls",
                    "has a trust store or trust manager with no certificate to trust, and verification cannot be turned off",
                    null);
        }
        return new Both(of(List.of(issuers)), users);
    }

    private static InvalidOptionException unloadable(Exception cause) {
        return new InvalidOptionException("tls", "is on, but the JVM cannot load its trust store: " + cause, cause);
    }

    /** It is not an {@code X509ExtendedTrustManager}, so the JDK adds the check of the server's identity. */
    private record Both(X509TrustManager own, X509TrustManager users) implements X509TrustManager {
        @Override
        public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            own.checkServerTrusted(chain, authType);
            users.checkServerTrusted(chain, authType);
        }

        @Override
        public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
            throw new CertificateException("Only servers are verified");
        }

        @Override
        public X509Certificate[] getAcceptedIssuers() {
            return own.getAcceptedIssuers();
        }
    }
}
