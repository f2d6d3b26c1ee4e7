package io.arknet.redis.internal.tls;

import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PrivateKey;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.HexFormat;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a PEM private key by bringing it to plain PKCS#8, the one form that the JDK takes. */
final class PrivateKeys {
    private static final String RSA = "2a864886f70d010101";
    private static final String EC = "2a8648ce3d0201";
    private static final Map<String, String> ALGORITHMS =
            Map.of(RSA, "RSA", "2a864886f70d01010a", "RSASSA-PSS", EC, "EC", "2b6570", "Ed25519");

    private static final Pattern TRADITIONAL_ENCRYPTION = Pattern.compile("DEK-Info:\\s*([\\w-]+),(\\p{XDigit}+)");

    private PrivateKeys() {}

    static PrivateKey read(PemFile file, @Nullable String password) {
        PemFile.Block block = file.privateKey();
        byte[] der = file.decode(block);
        Matcher traditional = TRADITIONAL_ENCRYPTION.matcher(block.body());
        boolean isTraditional = traditional.find();
        if (!isTraditional && !block.label().equals("ENCRYPTED PRIVATE KEY")) {
            try {
                return parse(file, block.label(), der);
            } catch (GeneralSecurityException | IOException e) {
                throw file.refusal("holds a key that is damaged or that this JVM cannot read: " + e.getMessage(), e);
            }
        }
        if (password == null) {
            throw file.refusal("holds an encrypted key, but tls_private_key_password is not set");
        }
        KeyDecryption.Locked locked;
        try {
            locked = isTraditional
                    ? KeyDecryption.traditional(traditional.group(1), traditional.group(2), der, password)
                    : KeyDecryption.pkcs8(der, password);
        } catch (GeneralSecurityException | IOException | IllegalArgumentException e) {
            throw file.refusal(
                    "holds a key whose encryption is unsupported or damaged;"
                            + " convert it with: openssl pkcs8 -topk8 -v2 aes-256-cbc -in OLD.pem -out NEW.pem",
                    e);
        }
        try {
            return parse(file, block.label(), locked.open());
        } catch (GeneralSecurityException | IOException e) {
            // Now and then a wrong password yields valid padding, so what fails may be the parsing.
            throw file.refusal("cannot be decrypted: tls_private_key_password is wrong, or the key is damaged", e);
        }
    }

    private static PrivateKey parse(PemFile file, String label, byte[] der)
            throws GeneralSecurityException, IOException {
        byte[] pkcs8 = switch (label) {
            case "PRIVATE KEY", "ENCRYPTED PRIVATE KEY" -> der;
            case "RSA PRIVATE KEY" -> wrap(RSA, Der.encode(Der.NULL), der);
            // SEC1 names its curve in its third field.
            case "EC PRIVATE KEY" -> wrap(EC, Der.parse(der).child(2).content(), der);
            default -> throw unsupported(file, "a key in the format " + label);
        };
        Der algorithm = Der.parse(pkcs8).child(1).child(0);
        if (algorithm.tag() != Der.OBJECT_IDENTIFIER) {
            throw new IOException("it names no algorithm");
        }
        String name = ALGORITHMS.get(algorithm.hex());
        if (name == null) {
            throw unsupported(file, "another type of key");
        }
        return KeyFactory.getInstance(name).generatePrivate(new PKCS8EncodedKeySpec(pkcs8));
    }

    private static byte[] wrap(String algorithm, byte[] parameters, byte[] key) {
        byte[] identifier = Der.encode(Der.OBJECT_IDENTIFIER, HexFormat.of().parseHex(algorithm));
        return Der.encode(
                Der.SEQUENCE,
                Der.encode(Der.INTEGER, new byte[] {0}),
                Der.encode(Der.SEQUENCE, identifier, parameters),
                Der.encode(Der.OCTET_STRING, key));
    }

    private static IllegalArgumentException unsupported(PemFile file, String found) {
        return file.refusal("must hold an RSA, EC or Ed25519 key as PKCS#8, PKCS#1 or SEC1, but holds " + found);
    }
}
