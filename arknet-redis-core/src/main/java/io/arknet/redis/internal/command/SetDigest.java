package io.arknet.redis.internal.command;

import java.util.HexFormat;
import java.util.stream.IntStream;

/** Checks the digest of {@code SET … IFDEQ} and {@code IFDNE}. Redis 8.6 can answer a malformed one twice. */
final class SetDigest {
    static final String MALFORMED =
            "the digest after IFDEQ or IFDNE must be 16 hexadecimal digits, as DIGEST returns it";

    private static final int FIRST_OPTION = 3;
    private static final int DIGITS = 16;

    private SetDigest() {}

    /** Walks the options as the server does, since a value to compare with may spell one. */
    static boolean isMalformedIn(CommandSpec<?> command) {
        for (int at = FIRST_OPTION; at < command.argumentCount() - 1; at++) {
            byte[] option = command.argument(at);
            if (spells(option, "IFDEQ") || spells(option, "IFDNE")) {
                if (!isDigest(command.argument(++at))) {
                    return true;
                }
            } else if (spells(option, "IFEQ") || spells(option, "IFNE")) {
                at++;
            }
        }
        return false;
    }

    /** In any letter case, and only up to a zero byte, where the server's comparison ends. */
    private static boolean spells(byte[] option, String keyword) {
        int length = keyword.length();
        boolean same = option.length == length || (option.length > length && option[length] == 0);
        for (int i = 0; same && i < length; i++) {
            same = Character.toUpperCase(option[i] & 0xff) == keyword.charAt(i);
        }
        return same;
    }

    private static boolean isDigest(byte[] text) {
        return text.length == DIGITS && IntStream.range(0, DIGITS).allMatch(i -> HexFormat.isHexDigit(text[i]));
    }
}
