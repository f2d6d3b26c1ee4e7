package io.arknet.redis.internal.tls;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Collection;
import java.util.List;
import javax.net.ssl.X509TrustManager;

/**
 * Verifies a server whose name the JDK will not compare with any certificate, such as a container's {@code app_redis}.
 * The certificate must list exactly that name.
 */
record ExactNameTrustManager(X509TrustManager authorities, String name) implements X509TrustManager {
    private static final Integer DNS_NAME = 2;

    @Override
    public void checkServerTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        authorities.checkServerTrusted(chain, authType);
        Collection<List<?>> names = chain[0].getSubjectAlternativeNames();
        if (names == null || names.stream().noneMatch(this::isTheName)) {
            throw new CertificateException("No subject alternative DNS name matching " + name + " found.");
        }
    }

    private boolean isTheName(List<?> typeAndValue) {
        return DNS_NAME.equals(typeAndValue.get(0)) && name.equalsIgnoreCase((String) typeAndValue.get(1));
    }

    @Override
    public void checkClientTrusted(X509Certificate[] chain, String authType) throws CertificateException {
        throw new CertificateException("Only servers are verified");
    }

    @Override
    public X509Certificate[] getAcceptedIssuers() {
        return authorities.getAcceptedIssuers();
    }
}
