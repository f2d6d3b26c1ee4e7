package io.arknet.redis.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.TlsFile;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.cert.X509Certificate;
import java.time.Instant;
import java.util.Date;
import java.util.stream.Stream;
import org.bouncycastle.asn1.x500.X500Name;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.IPAddress;
import org.bouncycastle.util.io.pem.PemObject;

/** A certificate and its keys, in the shapes that the testkit does not make: any key type, and intermediates. */
record Credential(X509Certificate certificate, KeyPair keys) {
    static Credential root(String name) {
        KeyPair keys = newKeys("EC");
        return sign(new X500Name("CN=" + name), keys, name, keys, true);
    }

    Credential intermediate(String name) {
        return sign(subject(), keys, name, newKeys("EC"), true);
    }

    Credential issue(String commonName, String keyType, String... names) {
        return sign(subject(), keys, commonName, newKeys(keyType), false, names);
    }

    String certificatePem() {
        return pem(certificate);
    }

    String keyPem() {
        return pem(new PemObject("PRIVATE KEY", keys.getPrivate().getEncoded()));
    }

    /** Options that trust this authority alone. */
    ClientOptions.Builder trusted() {
        return ClientOptions.builder().tlsCertificateAuthority(file("ca.pem", certificatePem()));
    }

    static String pem(Object content) {
        StringWriter text = new StringWriter();
        try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
            writer.writeObject(content);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    static TlsFile file(String name, String text) {
        record InMemory(String name, String text) implements TlsFile {
            @Override
            public byte[] read() {
                return text.getBytes(UTF_8);
            }
        }
        return new InMemory(name, text);
    }

    private X500Name subject() {
        return X500Name.getInstance(certificate.getSubjectX500Principal().getEncoded());
    }

    private static KeyPair newKeys(String type) {
        try {
            return KeyPairGenerator.getInstance(type).generateKeyPair();
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    private static Credential sign(
            X500Name issuer, KeyPair issuerKeys, String name, KeyPair keys, boolean authority, String... names) {
        var draft = new JcaX509v3CertificateBuilder(
                issuer,
                BigInteger.valueOf(System.nanoTime()).abs(),
                Date.from(Instant.now().minusSeconds(3600)),
                Date.from(Instant.now().plusSeconds(86_400)),
                new X500Name("CN=" + name),
                keys.getPublic());
        GeneralName[] alternatives = Stream.of(names)
                .map(n -> new GeneralName(IPAddress.isValid(n) ? GeneralName.iPAddress : GeneralName.dNSName, n))
                .toArray(GeneralName[]::new);
        try {
            draft.addExtension(Extension.basicConstraints, true, new BasicConstraints(authority));
            if (names.length > 0) {
                draft.addExtension(Extension.subjectAlternativeName, false, new GeneralNames(alternatives));
            }
            var signed = draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuerKeys.getPrivate()));
            return new Credential(new JcaX509CertificateConverter().getCertificate(signed), keys);
        } catch (GeneralSecurityException | IOException | OperatorCreationException e) {
            throw new IllegalStateException(e);
        }
    }
}
