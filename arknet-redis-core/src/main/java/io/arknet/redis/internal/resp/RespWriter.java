package io.arknet.redis.internal.resp;

/** Encodes commands back to back into one reused array, and hands it on when it is full or flushed. */
public final class RespWriter {
    /** Takes encoded bytes, which it must copy before it returns. */
    public interface Sink {
        void write(byte[] bytes, int offset, int length);
    }

    private static final int CAPACITY = 16 * 1024;
    /** A type, ten digits and CRLF. */
    private static final int LONGEST_HEADER = 13;

    private final Sink sink;
    private final byte[] buffer = new byte[CAPACITY];
    private int size;

    public RespWriter(Sink sink) {
        this.sink = sink;
    }

    /** The bytes that {@link #write} produces for the first {@code count} arguments. */
    public static long encodedSize(byte[][] arguments, int count) {
        long size = 3L + digits(count);
        for (int i = 0; i < count; i++) {
            size += 5L + digits(arguments[i].length) + arguments[i].length;
        }
        return size;
    }

    public void write(byte[][] arguments, int count) {
        header('*', count);
        for (int i = 0; i < count; i++) {
            byte[] argument = arguments[i];
            header('$', argument.length);
            if (argument.length > CAPACITY - size - 2) {
                flush();
            }
            if (argument.length > CAPACITY / 2) {
                flush();
                sink.write(argument, 0, argument.length);
            } else {
                System.arraycopy(argument, 0, buffer, size, argument.length);
                size += argument.length;
            }
            endLine();
        }
    }

    public void flush() {
        if (size > 0) {
            int length = size;
            size = 0;
            sink.write(buffer, 0, length);
        }
    }

    private void header(char type, int number) {
        if (CAPACITY - size < LONGEST_HEADER) {
            flush();
        }
        buffer[size] = (byte) type;
        size += 1 + digits(number);
        int at = size;
        int rest = number;
        do {
            buffer[--at] = (byte) ('0' + rest % 10);
            rest /= 10;
        } while (rest > 0);
        endLine();
    }

    private void endLine() {
        buffer[size++] = '\r';
        buffer[size++] = '\n';
    }

    private static int digits(int number) {
        int digits = 1;
        for (int rest = number; rest >= 10; rest /= 10) {
            digits++;
        }
        return digits;
    }
}
