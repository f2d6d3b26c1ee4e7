package io.arknet.redis.data.autoconfigure;

import io.arknet.redis.ClientCertificate;
import java.math.BigInteger;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.KeyStore;
import java.security.NoSuchAlgorithmException;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.Signature;
import java.security.SignatureException;
import java.security.SignatureSpi;
import java.security.cert.X509Certificate;
import java.security.interfaces.RSAKey;
import java.security.spec.AlgorithmParameterSpec;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.KeyManager;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.KeyManagerFactorySpi;
import javax.net.ssl.ManagerFactoryParameters;

/** Acts as a hardware token's provider does: it signs with an RSA key that it never gives out. */
@SuppressWarnings("serial")
final class SigningToken extends Provider implements AutoCloseable {
    private static final String ALGORITHM = "RSASSA-PSS";

    private final PrivateKey secret;
    private final AtomicInteger signatures = new AtomicInteger();

    SigningToken(PrivateKey secret) {
        super("SigningToken", "1", "Signs with a key that cannot be exported");
        this.secret = secret;
        putService(new Service(this, "Signature", ALGORITHM, Signer.class.getName(), null, null) {
            @Override
            public boolean supportsParameter(Object key) {
                return key instanceof Handle;
            }

            @Override
            public Object newInstance(Object unused) throws NoSuchAlgorithmException {
                return new Signer();
            }
        });
        Security.addProvider(this);
    }

    KeyManagerFactory keyManagers(X509Certificate certificate) {
        KeyManagerFactorySpi fixed = new KeyManagerFactorySpi() {
            @Override
            protected void engineInit(KeyStore store, char[] password) {}

            @Override
            protected void engineInit(ManagerFactoryParameters parameters) {}

            @Override
            protected KeyManager[] engineGetKeyManagers() {
                return new KeyManager[] {new ClientCertificate(List.of(certificate), new Handle())};
            }
        };
        return new KeyManagerFactory(fixed, this, "token") {};
    }

    int signatures() {
        return signatures.get();
    }

    @Override
    public void close() {
        Security.removeProvider(getName());
    }

    private final class Handle implements PrivateKey, RSAKey {
        @Override
        public BigInteger getModulus() {
            return ((RSAKey) secret).getModulus();
        }

        @Override
        public String getAlgorithm() {
            return "RSA";
        }

        @Override
        public String getFormat() {
            return null;
        }

        @Override
        public byte[] getEncoded() {
            return null;
        }
    }

    private final class Signer extends SignatureSpi {
        private final Signature real;

        Signer() throws NoSuchAlgorithmException {
            real = Signature.getInstance(ALGORITHM, Security.getProvider("SunRsaSign"));
        }

        @Override
        protected void engineInitSign(PrivateKey handle) throws InvalidKeyException {
            real.initSign(secret);
        }

        @Override
        protected void engineSetParameter(AlgorithmParameterSpec spec) throws InvalidAlgorithmParameterException {
            real.setParameter(spec);
        }

        @Override
        protected void engineUpdate(byte next) throws SignatureException {
            real.update(next);
        }

        @Override
        protected void engineUpdate(byte[] bytes, int offset, int length) throws SignatureException {
            real.update(bytes, offset, length);
        }

        @Override
        protected byte[] engineSign() throws SignatureException {
            signatures.incrementAndGet();
            return real.sign();
        }

        @Override
        protected void engineInitVerify(PublicKey key) {
            throw new UnsupportedOperationException();
        }

        @Override
        protected boolean engineVerify(byte[] signature) {
            throw new UnsupportedOperationException();
        }

        @Override
        @Deprecated
        protected void engineSetParameter(String name, Object value) {
            throw new UnsupportedOperationException();
        }

        @Override
        @Deprecated
        protected Object engineGetParameter(String name) {
            throw new UnsupportedOperationException();
        }
    }
}
