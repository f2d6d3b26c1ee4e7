package io.arknet.redis.internal.tls;

import io.arknet.redis.TlsFile;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.Principal;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.X509ExtendedKeyManager;
import org.jspecify.annotations.Nullable;

/**
 * The client's certificate and key, presented whenever the server asks for one. The JDK's key managers withhold a
 * certificate whose issuer the server does not list, although the server may well be able to verify it.
 */
final class ClientIdentity extends X509ExtendedKeyManager {
    private static final String ALIAS = "client";

    private final List<X509Certificate> chain;
    private final PrivateKey key;

    private ClientIdentity(List<X509Certificate> chain, PrivateKey key) {
        this.chain = chain;
        this.key = key;
    }

    static ClientIdentity load(TlsFile certificateFile, TlsFile keyFile, @Nullable String password) {
        List<X509Certificate> chain =
                new ArrayList<>(new PemFile("tls_certificate_file", certificateFile).certificates());
        PemFile keyPem = new PemFile("tls_private_key_file", keyFile);
        PrivateKey key = PrivateKeys.read(keyPem, password);
        try {
            for (int i = 0; i < chain.size(); i++) {
                if (arePair(key, chain.get(i).getPublicKey())) {
                    // TLS wants the client's own certificate first, wherever the file has it.
                    Collections.rotate(chain.subList(0, i + 1), 1);
                    return new ClientIdentity(chain, key);
                }
            }
        } catch (GeneralSecurityException e) {
            throw keyPem.refusal("holds a key that this JVM cannot sign with: " + e.getMessage(), e);
        }
        throw keyPem.refusal("holds a key that does not match the certificate in '" + certificateFile.name() + "'");
    }

    private static boolean arePair(PrivateKey key, PublicKey candidate) throws GeneralSecurityException {
        if (key instanceof RSAKey rsa) {
            return candidate instanceof RSAKey other && rsa.getModulus().equals(other.getModulus());
        }
        if (!key.getAlgorithm().equals(candidate.getAlgorithm())) {
            return false;
        }
        Signature signature = Signature.getInstance(key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "EdDSA");
        signature.initSign(key);
        signature.update((byte) 0);
        byte[] signed = signature.sign();
        signature.initVerify(candidate);
        signature.update((byte) 0);
        try {
            return signature.verify(signed);
        } catch (SignatureException differentCurve) {
            return false;
        }
    }

    @Override
    public String chooseEngineClientAlias(String[] keyTypes, Principal @Nullable [] issuers, SSLEngine engine) {
        return ALIAS;
    }

    @Override
    public String chooseClientAlias(String[] keyTypes, Principal @Nullable [] issuers, Socket socket) {
        return ALIAS;
    }

    @Override
    public String[] getClientAliases(String keyType, Principal @Nullable [] issuers) {
        return new String[] {ALIAS};
    }

    @Override
    public X509Certificate[] getCertificateChain(String alias) {
        return chain.toArray(X509Certificate[]::new);
    }

    @Override
    public PrivateKey getPrivateKey(String alias) {
        return key;
    }

    @Override
    public @Nullable String chooseServerAlias(String keyType, Principal @Nullable [] issuers, Socket socket) {
        return null;
    }

    @Override
    public String @Nullable [] getServerAliases(String keyType, Principal @Nullable [] issuers) {
        return null;
    }
}
