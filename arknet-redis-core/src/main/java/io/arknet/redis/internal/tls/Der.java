package io.arknet.redis.internal.tls;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** One ASN.1 value: just enough DER to take key files apart and rewrap them, which the JDK has no public API for. */
final class Der {
    static final int INTEGER = 0x02;
    static final int OCTET_STRING = 0x04;
    static final int NULL = 0x05;
    static final int OBJECT_IDENTIFIER = 0x06;
    static final int SEQUENCE = 0x30;

    private final int tag;
    private final byte[] content;

    private Der(int tag, byte[] content) {
        this.tag = tag;
        this.content = content;
    }

    static Der parse(byte[] encoded) throws IOException {
        return next(ByteBuffer.wrap(encoded));
    }

    static byte[] encode(int tag, byte[]... parts) {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            content.writeBytes(part);
        }
        int length = content.size();
        int lengthBytes = length < 0x80 ? 0 : Integer.BYTES - Integer.numberOfLeadingZeros(length) / 8;
        ByteBuffer out = ByteBuffer.allocate(2 + lengthBytes + length);
        out.put((byte) tag).put((byte) (lengthBytes == 0 ? length : 0x80 | lengthBytes));
        for (int i = lengthBytes - 1; i >= 0; i--) {
            out.put((byte) (length >>> (8 * i)));
        }
        return out.put(content.toByteArray()).array();
    }

    private static Der next(ByteBuffer in) throws IOException {
        try {
            int tag = in.get() & 0xFF;
            int length = in.get() & 0xFF;
            if (length >= 0x80) {
                int lengthBytes = length & 0x7F;
                length = 0;
                for (int i = 0; i < lengthBytes; i++) {
                    length = (length << 8) | (in.get() & 0xFF);
                }
            }
            if (length < 0 || length > in.remaining()) {
                throw new BufferUnderflowException();
            }
            byte[] content = new byte[length];
            in.get(content);
            return new Der(tag, content);
        } catch (BufferUnderflowException e) {
            throw new IOException("a DER value is cut short", e);
        }
    }

    int tag() {
        return tag;
    }

    byte[] content() {
        return content;
    }

    /** The content in hexadecimal, which is how object identifiers are compared here. */
    String hex() {
        return HexFormat.of().formatHex(content);
    }

    int intValue() {
        return new BigInteger(1, content).intValue();
    }

    List<Der> children() throws IOException {
        List<Der> children = new ArrayList<>();
        ByteBuffer in = ByteBuffer.wrap(content);
        while (in.hasRemaining()) {
            children.add(next(in));
        }
        return children;
    }

    Der child(int index) throws IOException {
        List<Der> children = children();
        if (index >= children.size()) {
            throw new IOException("a DER value lacks a field");
        }
        return children.get(index);
    }
}
