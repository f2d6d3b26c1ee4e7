package io.arknet.redis.testkit;

import java.io.IOException;
import java.io.Writer;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.SecureRandom;
import java.security.cert.Certificate;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.Date;
import java.util.UUID;
import java.util.stream.Stream;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * A new certificate authority, with a server and a client certificate that it has signed, as PEM files in a temporary
 * folder. Keys are RSA, in unencrypted PKCS#8. No two instances trust each other.
 */
public final class TestCertificates implements AutoCloseable {
    private static final Duration VALIDITY = Duration.ofDays(30);
    private static final SecureRandom RANDOM = new SecureRandom();

    private final Path directory;
    private final SSLContext clientContext;

    private TestCertificates(Path directory, GeneralNames serverNames)
            throws GeneralSecurityException, IOException, OperatorCreationException {
        this.directory = directory;
        Authority authority = new Authority(new X500Name("CN=Testkit CA " + UUID.randomUUID()), newKeys());
        KeyPair serverKeys = newKeys();
        KeyPair clientKeys = newKeys();
        X509Certificate root = authority.sign(authority
                .draft(authority.name(), authority.keys())
                .addExtension(Extension.basicConstraints, true, new BasicConstraints(true))
                .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign)));
        // A server presents its own certificate when it connects to its primary or its cluster.
        KeyPurposeId[] serverPurposes = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
        X509Certificate server = authority.sign(authority
                .draft(new X500Name("CN=Testkit server"), serverKeys)
                .addExtension(Extension.subjectAlternativeName, false, serverNames)
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(serverPurposes)));
        X509Certificate client = authority.sign(authority
                .draft(new X500Name("CN=Testkit client"), clientKeys)
                .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(KeyPurposeId.id_kp_clientAuth)));

        write(certificateAuthority(), "CERTIFICATE", root.getEncoded());
        write(serverCertificate(), "CERTIFICATE", server.getEncoded());
        write(serverKey(), "PRIVATE KEY", serverKeys.getPrivate().getEncoded());
        write(clientCertificate(), "CERTIFICATE", client.getEncoded());
        write(clientKey(), "PRIVATE KEY", clientKeys.getPrivate().getEncoded());
        clientContext = newContext(root, client, clientKeys);
    }

    /** Makes certificates for a server at {@code localhost}, {@code 127.0.0.1} and {@code ::1}. */
    public static TestCertificates create() {
        return create("localhost", Loopback.HOST, "::1");
    }

    /** Makes certificates for a server with only these host names and IP addresses. */
    public static TestCertificates create(String... serverNames) {
        if (serverNames.length == 0) {
            throw new IllegalArgumentException("A server certificate needs at least one name");
        }
        GeneralNames names = new GeneralNames(
                Stream.of(serverNames).map(TestCertificates::generalName).toArray(GeneralName[]::new));
        Path directory = TempDirectories.create();
        directory.toFile().deleteOnExit();
        try {
            return new TestCertificates(directory, names);
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            TempDirectories.delete(directory);
            throw new IllegalStateException("Could not make test certificates", e);
        }
    }

    /** The certificate that both sides should trust. */
    public Path certificateAuthority() {
        return directory.resolve("ca.crt");
    }

    /** The certificate that the server presents. */
    public Path serverCertificate() {
        return directory.resolve("server.crt");
    }

    /** The private key of {@link #serverCertificate()}. */
    public Path serverKey() {
        return directory.resolve("server.key");
    }

    /** The certificate that a client presents for mutual TLS. */
    public Path clientCertificate() {
        return directory.resolve("client.crt");
    }

    /** The private key of {@link #clientCertificate()}. */
    public Path clientKey() {
        return directory.resolve("client.key");
    }

    /** Deletes the files. */
    @Override
    public void close() {
        TempDirectories.delete(directory);
    }

    /** Trusts the authority and presents the client certificate. */
    SSLContext clientContext() {
        return clientContext;
    }

    private static GeneralName generalName(String name) {
        if (IPAddress.isValid(name)) {
            return new GeneralName(GeneralName.iPAddress, name);
        }
        if (!name.matches("[\\w*.-]+")) {
            throw new IllegalArgumentException("'" + name + "' is neither an ASCII host name nor an IP address");
        }
        return new GeneralName(GeneralName.dNSName, name);
    }

    private static KeyPair newKeys() throws GeneralSecurityException {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
        generator.initialize(2048);
        return generator.generateKeyPair();
    }

    private static void write(Path file, String type, byte[] content) throws IOException {
        file.toFile().deleteOnExit();
        try (Writer out = Files.newBufferedWriter(file);
                PemWriter pem = new PemWriter(out)) {
            pem.writeObject(new PemObject(type, content));
        }
    }

    private static SSLContext newContext(Certificate trusted, Certificate own, KeyPair keys)
            throws GeneralSecurityException, IOException {
        char[] noPassword = {};
        KeyStore store = KeyStore.getInstance("JKS");
        store.load(null, null);
        store.setCertificateEntry("authority", trusted);
        store.setKeyEntry("client", keys.getPrivate(), noPassword, new Certificate[] {own});
        KeyManagerFactory identity = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
        identity.init(store, noPassword);
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(identity.getKeyManagers(), trust.getTrustManagers(), null);
        return context;
    }

    private record Authority(X500Name name, KeyPair keys) {
        X509v3CertificateBuilder draft(X500Name subject, KeyPair subjectKeys)
                throws GeneralSecurityException, IOException {
            Instant now = Instant.now();
            JcaX509ExtensionUtils identifiers = new JcaX509ExtensionUtils();
            return new JcaX509v3CertificateBuilder(
                            name,
                            new BigInteger(127, RANDOM),
                            // A container's clock can lag behind the host's.
                            Date.from(now.minus(Duration.ofDays(1))),
                            Date.from(now.plus(VALIDITY)),
                            subject,
                            subjectKeys.getPublic())
                    .addExtension(
                            Extension.subjectKeyIdentifier,
                            false,
                            identifiers.createSubjectKeyIdentifier(subjectKeys.getPublic()))
                    .addExtension(
                            Extension.authorityKeyIdentifier,
                            false,
                            identifiers.createAuthorityKeyIdentifier(keys.getPublic()));
        }

        X509Certificate sign(X509v3CertificateBuilder draft)
                throws GeneralSecurityException, OperatorCreationException {
            return new JcaX509CertificateConverter()
                    .getCertificate(draft.build(new JcaContentSignerBuilder("SHA256withRSA").build(keys.getPrivate())));
        }
    }
}
