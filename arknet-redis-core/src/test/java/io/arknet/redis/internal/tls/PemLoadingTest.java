package io.arknet.redis.internal.tls;

import static io.arknet.redis.internal.tls.Credential.file;
import static io.arknet.redis.internal.tls.Credential.pem;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.arknet.redis.ClientOptions;
import java.nio.file.Path;
import java.security.Provider;
import java.security.cert.Certificate;
import java.util.Arrays;
import java.util.stream.Stream;
import org.bouncycastle.asn1.ASN1ObjectIdentifier;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.sec.ECPrivateKey;
import org.bouncycastle.asn1.sec.SECObjectIdentifiers;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PKCS8Generator;
import org.bouncycastle.openssl.jcajce.JcaMiscPEMGenerator;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8EncryptorBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMEncryptorBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class PemLoadingTest {
    private static final Provider WRITER = new BouncyCastleProvider();
    private static final String PASSWORD = "s3cret pass#";
    private static final Credential ROOT = Credential.root("root");
    private static final Credential SERVER = ROOT.issue("server", "EC", "localhost");
    private static final Credential RSA = ROOT.issue("rsa", "RSA");
    private static final Credential EC = ROOT.issue("ec", "EC");
    private static final Credential ED25519 = ROOT.issue("ed25519", "Ed25519");

    static Stream<Arguments> plainKeys() throws Exception {
        String curve = pem(new PemObject("EC PARAMETERS", SECObjectIdentifiers.secp256r1.getEncoded()));
        return Stream.of(
                arguments("PKCS#8 RSA", RSA, RSA.keyPem()),
                arguments("PKCS#8 EC", EC, EC.keyPem()),
                arguments("PKCS#8 Ed25519", ED25519, ED25519.keyPem()),
                arguments("PKCS#1", RSA, pem(RSA.keys().getPrivate())),
                arguments("SEC1 after its parameters", EC, curve + pem(sec1())));
    }

    static Stream<Arguments> encryptedKeys() throws Exception {
        return Stream.of(
                arguments("AES-256", RSA, pkcs8(RSA, PKCS8Generator.AES_256_CBC, PKCS8Generator.PRF_HMACSHA256)),
                arguments("AES-192", EC, pkcs8(EC, PKCS8Generator.AES_192_CBC, PKCS8Generator.PRF_HMACSHA512)),
                arguments("AES-128", ED25519, pkcs8(ED25519, PKCS8Generator.AES_128_CBC, PKCS8Generator.PRF_HMACSHA1)),
                arguments("3DES", RSA, pkcs8(RSA, PKCS8Generator.DES3_CBC, PKCS8Generator.PRF_HMACSHA256)),
                arguments("before PBES2", EC, pkcs8(EC, PKCS8Generator.PBE_SHA1_3DES, PKCS8Generator.PRF_HMACSHA1)),
                arguments("traditional 3DES", RSA, traditional(RSA.keys().getPrivate(), "DES-EDE3-CBC")),
                arguments("traditional AES", EC, traditional(sec1(), "AES-256-CBC")));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource({"plainKeys", "encryptedKeys"})
    void provesItsIdentityWithAKeyInAnyCommonFormat(String format, Credential client, String key) throws Exception {
        assertThat(presented(client.certificatePem(), key)).as(format).containsExactly(client.certificate());
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("encryptedKeys")
    void saysWhenThePasswordIsWrongOrMissing(String format, Credential client, String key) {
        ClientOptions.Builder options = options(client.certificatePem(), key);

        assertRefused(
                options.tlsPrivateKeyPassword("s3cret " + format),
                "tls_private_key_file 'client.key' cannot be decrypted: tls_private_key_password is wrong");
        assertRefused(
                options.tlsPrivateKeyPassword(null),
                "tls_private_key_file 'client.key' holds an encrypted key, but tls_private_key_password is not set");
    }

    @Test
    void readsOneFileAsToolsAndEditorsLeaveIt() throws Exception {
        String both = "\ufeff" + RSA.certificatePem() + "Bag Attributes\n    friendlyName: Zoë\n"
                + traditional(RSA.keys().getPrivate(), "AES-128-CBC").indent(2).stripTrailing();
        String windows = both.replace("\n", " \r\n");

        assertThat(presented(windows, windows)).containsExactly(RSA.certificate());
    }

    @Test
    void sendsItsChainWithItsOwnCertificateFirst() throws Exception {
        Credential intermediate = ROOT.intermediate("intermediate");
        Credential client = intermediate.issue("client", "EC");
        Certificate[] chain = {client.certificate(), intermediate.certificate()};

        assertThat(presented(client.certificatePem() + intermediate.certificatePem(), client.keyPem()))
                .isEqualTo(chain);
        assertThat(presented(intermediate.certificatePem() + client.certificatePem(), client.keyPem()))
                .isEqualTo(chain);
    }

    static Stream<Arguments> badKeys() throws Exception {
        byte[] der = EC.keys().getPrivate().getEncoded();
        String mismatch = "holds a key that does not match the certificate in 'client.pem'";
        String unsupported = "must hold an RSA, EC or Ed25519 key";
        return Stream.of(
                arguments(" \n", "is empty"),
                arguments("s3cret", "is not PEM"),
                arguments(EC.keyPem().substring(0, 80), "is cut short"),
                arguments(EC.keyPem().replaceFirst("\n", "\n*"), "is damaged: its PRIVATE KEY block is not Base64"),
                arguments(pem(new PemObject("PRIVATE KEY", Arrays.copyOf(der, 40))), "holds a key that is damaged"),
                arguments(pem(EC.keys().getPublic()), "has no private key in it, only PUBLIC KEY"),
                arguments(
                        EC.certificatePem(),
                        "has no private key in it, only CERTIFICATE; are the certificate and key files swapped?"),
                arguments(SERVER.keyPem(), mismatch),
                arguments(RSA.keyPem(), mismatch),
                arguments(ED25519.keyPem(), mismatch),
                arguments(pem(new PemObject("OPENSSH PRIVATE KEY", der)), unsupported),
                arguments(ROOT.issue("ed448", "Ed448").keyPem(), unsupported),
                arguments(
                        traditional(sec1(), "BF-CBC"),
                        "holds a key whose encryption is unsupported or damaged; convert it with: openssl pkcs8 -topk8"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("badKeys")
    void namesAKeyFileThatDoesNotLoad(String key, String reason) {
        assertRefused(options(EC.certificatePem(), key), "tls_private_key_file 'client.key' " + reason);
    }

    @Test
    void noticesAnotherRsaKey() {
        assertRefused(
                options(RSA.certificatePem(), ROOT.issue("other", "RSA").keyPem()),
                "tls_private_key_file 'client.key' holds a key that does not match");
    }

    @Test
    void noticesSwappedFiles() {
        assertRefused(
                options(EC.keyPem(), EC.certificatePem()),
                "tls_certificate_file 'client.pem' has no certificate in it, only PRIVATE KEY; are the certificate and key files swapped?");
    }

    @Test
    void neverSkipsADamagedCertificateOfABundle() {
        String good = ROOT.certificatePem();
        ClientOptions.Builder options = ClientOptions.builder();

        assertRefused(
                options.tlsCertificateAuthority(file("ca.pem", good.substring(0, 200) + "\n" + good)),
                "tls_certificate_authority 'ca.pem' is cut short");
        assertRefused(
                options.tlsCertificateAuthority(file("ca.pem", good + pem(new PemObject("CERTIFICATE", new byte[9])))),
                "tls_certificate_authority 'ca.pem' cannot be read at certificate 2");
    }

    @Test
    void namesAFileThatIsMissingOrUnreadable(@TempDir Path directory) {
        Path missing = directory.resolve("missing.pem");
        ClientOptions.Builder options = ClientOptions.builder();

        assertRefused(
                options.tlsCertificateAuthority(missing), "tls_certificate_authority '" + missing + "' does not exist");
        assertRefused(
                options.tlsCertificateAuthority(directory),
                "tls_certificate_authority '" + directory + "' cannot be read");
    }

    /** The EC key with its curve named inside it, as OpenSSL writes it and the JDK does not. */
    private static Object sec1() throws Exception {
        PrivateKeyInfo info = PrivateKeyInfo.getInstance(EC.keys().getPrivate().getEncoded());
        var key = ECPrivateKey.getInstance(info.parsePrivateKey());
        var named = new ECPrivateKey(
                384, key.getKey(), info.getPrivateKeyAlgorithm().getParameters());
        return new PrivateKeyInfo(info.getPrivateKeyAlgorithm(), named);
    }

    private static String pkcs8(Credential client, ASN1ObjectIdentifier cipher, AlgorithmIdentifier prf)
            throws Exception {
        var encryptor = new JceOpenSSLPKCS8EncryptorBuilder(cipher)
                .setPRF(prf)
                .setPassword(PASSWORD.toCharArray())
                .setIterationCount(2048)
                .setProvider(WRITER)
                .build();
        return pem(new JcaPKCS8Generator(client.keys().getPrivate(), encryptor));
    }

    private static String traditional(Object key, String cipher) throws Exception {
        return pem(new JcaMiscPEMGenerator(
                key, new JcePEMEncryptorBuilder(cipher).setProvider(WRITER).build(PASSWORD.toCharArray())));
    }

    private static ClientOptions.Builder options(String certificate, String key) {
        return ROOT.trusted()
                .tlsCertificateFile(file("client.pem", certificate))
                .tlsPrivateKeyFile(file("client.key", key))
                .tlsPrivateKeyPassword(PASSWORD);
    }

    private static Certificate[] presented(String certificate, String key) throws Exception {
        TlsContext context = TlsContext.load(options(certificate, key).build());
        return new MemoryServer(SERVER, ROOT)
                .accept(context.newEngine("localhost", 6379))
                .getPeerCertificates();
    }

    private static void assertRefused(ClientOptions.Builder options, String message) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> TlsContext.load(options.build()))
                .withMessageStartingWith(message)
                .withMessageNotContaining("s3cret");
    }
}
