package io.arknet.redis.result;

import java.util.List;

/**
 * One step of a scan. It may be empty without being the last.
 *
 * @param cursor where the next step starts; text, because it is an unsigned 64-bit number
 */
public record ScanPage<T>(String cursor, List<T> items) {
    /** The cursor at which a scan starts, and at which it has ended. */
    public static final String START = "0";

    public boolean isLast() {
        return cursor.equals(START);
    }
}
