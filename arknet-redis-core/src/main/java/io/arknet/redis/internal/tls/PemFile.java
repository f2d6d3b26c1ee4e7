package io.arknet.redis.internal.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.stream.Collectors.joining;

import io.arknet.redis.InvalidOptionException;
import io.arknet.redis.TlsFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The blocks of one PEM file, whatever text surrounds them, and the wording of what is wrong with it. */
final class PemFile {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");
    private static final Pattern HEADER_OR_SPACE = Pattern.compile("(Proc-Type|DEK-Info):\\s*\\S+|\\s+");

    /** The text between a BEGIN line and its END line. */
    record Block(String label, String body) {
        @Override
        public String toString() {
            return label;
        }
    }

    private final String option;
    private final TlsFile file;
    private final List<Block> blocks = new ArrayList<>();

    PemFile(String option, TlsFile file) {
        this.option = option;
        this.file = file;
        String text = read();
        Matcher begin = BEGIN.matcher(text);
        while (begin.find()) {
            String label = begin.group(1);
            int end = text.indexOf("-----", begin.end());
            if (!text.startsWith("-----END " + label + "-----", end)) {
                throw refusal("is cut short: its " + label + " block has no END line");
            }
            blocks.add(new Block(label, text.substring(begin.end(), end)));
        }
        if (blocks.isEmpty()) {
            throw refusal(
                    text.isBlank()
                            ? "is empty"
                            : "is not PEM: it has no '-----BEGIN' line; convert a DER, PKCS#12, JKS or UTF-16 file first");
        }
    }

    private String read() {
        try {
            return new String(file.read(), ISO_8859_1);
        } catch (NoSuchFileException e) {
            throw refusal("does not exist", e);
        } catch (AccessDeniedException e) {
            throw refusal("cannot be read: permission denied", e);
        } catch (IOException e) {
            throw refusal("cannot be read: " + e.getMessage(), e);
        }
    }

    /** Every certificate, in the file's order; at least one. */
    List<X509Certificate> certificates() {
        List<X509Certificate> certificates = new ArrayList<>();
        for (Block block : blocks) {
            if (block.label().equals("CERTIFICATE")) {
                try {
                    certificates.add((X509Certificate) CertificateFactory.getInstance("X.509")
                            .generateCertificate(new ByteArrayInputStream(decode(block))));
                } catch (CertificateException e) {
                    throw refusal(
                            "cannot be read at certificate " + (certificates.size() + 1) + ": " + e.getMessage(), e);
                }
            }
        }
        if (certificates.isEmpty()) {
            throw lacks("certificate", "PRIVATE KEY");
        }
        return certificates;
    }

    /** The first private key, in any format. */
    Block privateKey() {
        return blocks.stream()
                .filter(block -> block.label().endsWith("PRIVATE KEY"))
                .findFirst()
                .orElseThrow(() -> lacks("private key", "CERTIFICATE"));
    }

    byte[] decode(Block block) {
        try {
            return Base64.getDecoder()
                    .decode(HEADER_OR_SPACE.matcher(block.body()).replaceAll(""));
        } catch (IllegalArgumentException e) {
            throw refusal("is damaged: its " + block.label() + " block is not Base64", e);
        }
    }

    private IllegalArgumentException lacks(String wanted, String counterpart) {
        String found = blocks.stream().map(Block::label).distinct().collect(joining(", "));
        String hint = found.endsWith(counterpart) ? "; are the certificate and key files swapped?" : "";
        return refusal("has no " + wanted + " in it, only " + found + hint);
    }

    IllegalArgumentException refusal(String reason) {
        return refusal(reason, null);
    }

    IllegalArgumentException refusal(String reason, @Nullable Exception cause) {
        return new InvalidOptionException(option, "'" + file.name() + "' " + reason, cause);
    }
}
