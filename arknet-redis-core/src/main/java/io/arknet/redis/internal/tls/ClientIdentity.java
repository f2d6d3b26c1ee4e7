package io.arknet.redis.internal.tls;

import io.arknet.redis.ClientCertificate;
import io.arknet.redis.TlsFile;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Loads the client's certificate and key from their files, and checks that they belong together. */
final class ClientIdentity {
    private ClientIdentity() {}

    static ClientCertificate load(TlsFile certificateFile, TlsFile keyFile, @Nullable String password) {
        List<X509Certificate> chain =
                new ArrayList<>(new PemFile("tls_certificate_file", certificateFile).certificates());
        PemFile keyPem = new PemFile("tls_private_key_file", keyFile);
        PrivateKey key = PrivateKeys.read(keyPem, password);
        try {
            for (int i = 0; i < chain.size(); i++) {
                if (arePair(key, chain.get(i).getPublicKey())) {
                    // TLS wants the client's own certificate first, wherever the file has it.
                    Collections.rotate(chain.subList(0, i + 1), 1);
                    return new ClientCertificate(chain, key);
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
}
