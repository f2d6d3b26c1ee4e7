package io.arknet.redis.internal.tls;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import javax.crypto.Cipher;
import javax.crypto.EncryptedPrivateKeyInfo;
import javax.crypto.SecretKey;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The ways in which OpenSSL encrypts a private key with a password. */
final class KeyDecryption {
    private static final String PBES2 = "2a864886f70d01050d";
    private static final String PBKDF2 = "2a864886f70d01050c";
    private static final Map<String, String> KEY_DERIVATIONS = Map.of(
            "2a864886f70d0207", "PBKDF2WithHmacSHA1",
            "2a864886f70d0208", "PBKDF2WithHmacSHA224",
            "2a864886f70d0209", "PBKDF2WithHmacSHA256",
            "2a864886f70d020a", "PBKDF2WithHmacSHA384",
            "2a864886f70d020b", "PBKDF2WithHmacSHA512");
    private static final List<BlockCipher> CIPHERS = List.of(
            new BlockCipher("AES-128-CBC", "608648016503040102", "AES", 16),
            new BlockCipher("AES-192-CBC", "608648016503040116", "AES", 24),
            new BlockCipher("AES-256-CBC", "60864801650304012a", "AES", 32),
            new BlockCipher("DES-EDE3-CBC", "2a864886f70d0307", "DESede", 24));

    /** A key whose encryption is understood, so that a failure to open it points at the password. */
    interface Locked {
        byte[] open() throws GeneralSecurityException;
    }

    private record BlockCipher(String pemName, String identifier, String algorithm, int keyBytes) {
        static BlockCipher find(String pemNameOrIdentifier) throws NoSuchAlgorithmException {
            return CIPHERS.stream()
                    .filter(c -> c.pemName.equals(pemNameOrIdentifier) || c.identifier.equals(pemNameOrIdentifier))
                    .findFirst()
                    .orElseThrow(() -> new NoSuchAlgorithmException("the cipher is neither AES-CBC nor 3DES"));
        }

        Locked over(byte[] encrypted, byte[] key, byte[] iv) throws GeneralSecurityException {
            Cipher cipher = Cipher.getInstance(algorithm + "/CBC/PKCS5Padding");
            cipher.init(Cipher.DECRYPT_MODE, new SecretKeySpec(key, 0, keyBytes, algorithm), new IvParameterSpec(iv));
            return () -> cipher.doFinal(encrypted);
        }
    }

    private KeyDecryption() {}

    /**
     * An {@code ENCRYPTED PRIVATE KEY}. PBES2 (RFC 8018) is taken apart here because the JDK's own lacks 3DES, which
     * {@code openssl req -newkey} writes.
     */
    static Locked pkcs8(byte[] der, String password) throws GeneralSecurityException, IOException {
        Der info = Der.parse(der);
        if (!info.child(0).child(0).hex().equals(PBES2)) {
            return olderPkcs8(new EncryptedPrivateKeyInfo(der), password);
        }
        Der derivation = info.child(0).child(1).child(0);
        Der encryption = info.child(0).child(1).child(1);
        BlockCipher cipher = BlockCipher.find(encryption.child(0).hex());
        byte[] key = deriveKey(derivation, password, cipher.keyBytes());
        return cipher.over(info.child(1).content(), key, encryption.child(1).content());
    }

    private static byte[] deriveKey(Der derivation, String password, int keyBytes)
            throws GeneralSecurityException, IOException {
        Der parameters = derivation.child(1);
        String algorithm = "PBKDF2WithHmacSHA1";
        for (Der field : parameters.children()) {
            if (field.tag() == Der.SEQUENCE) {
                algorithm = KEY_DERIVATIONS.get(field.child(0).hex());
            }
        }
        if (algorithm == null || !derivation.child(0).hex().equals(PBKDF2)) {
            throw new NoSuchAlgorithmException("the key derivation is not PBKDF2 with SHA-1 or SHA-2");
        }
        byte[] salt = parameters.child(0).content();
        int iterations = parameters.child(1).intValue();
        return SecretKeyFactory.getInstance(algorithm)
                .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, keyBytes * 8))
                .getEncoded();
    }

    private static Locked olderPkcs8(EncryptedPrivateKeyInfo info, String password) throws GeneralSecurityException {
        SecretKey key =
                SecretKeyFactory.getInstance(info.getAlgName()).generateSecret(new PBEKeySpec(password.toCharArray()));
        Cipher cipher = Cipher.getInstance(info.getAlgName());
        cipher.init(Cipher.DECRYPT_MODE, key, info.getAlgParameters());
        return () -> cipher.doFinal(info.getEncryptedData());
    }

    /** A block with {@code DEK-Info}, whose key is a chain of MD5 digests salted with the IV's first eight bytes. */
    static Locked traditional(String cipherName, String hexIv, byte[] encrypted, String password)
            throws GeneralSecurityException {
        BlockCipher cipher = BlockCipher.find(cipherName);
        byte[] iv = HexFormat.of().parseHex(hexIv);
        MessageDigest md5 = MessageDigest.getInstance("MD5");
        ByteBuffer key = ByteBuffer.allocate(32);
        byte[] digest = {};
        while (key.hasRemaining()) {
            md5.update(digest);
            md5.update(password.getBytes(UTF_8));
            md5.update(iv, 0, 8);
            digest = md5.digest();
            key.put(digest);
        }
        return cipher.over(encrypted, key.array(), iv);
    }
}
