package io.arknet.redis.internal.resp;

/** RESP's numbers, read in place. */
final class Numbers {
    private Numbers() {}

    static long parseLong(byte[] bytes, int from, int to) {
        boolean negative = from < to && bytes[from] == '-';
        int at = afterSign(bytes, from, to);
        if (at == to) {
            throw RespException.malformed("an empty number");
        }
        // Summed below zero, where Long.MIN_VALUE fits.
        long limit = negative ? Long.MIN_VALUE : -Long.MAX_VALUE;
        long sum = 0;
        for (; at < to; at++) {
            int digit = bytes[at] - '0';
            if (digit < 0 || digit > 9 || sum < Long.MIN_VALUE / 10 || sum * 10 < limit + digit) {
                throw RespException.malformed("a number that is not a 64-bit integer");
            }
            sum = sum * 10 - digit;
        }
        return negative ? sum : -sum;
    }

    /** Checks the grammar without paying for the conversion, which the reader does once, if asked. */
    static boolean isReal(byte[] bytes, int from, int to) {
        int start = afterSign(bytes, from, to);
        if (spells(bytes, start, to, "inf") || (spells(bytes, start, to, "nan") && bytes[from] != '+')) {
            return true;
        }
        int at = afterDigits(bytes, start, to);
        if (at == start) {
            return false;
        }
        if (at < to && bytes[at] == '.') {
            at = afterDigits(bytes, at + 1, to);
        }
        if (at < to && (bytes[at] == 'e' || bytes[at] == 'E')) {
            int exponent = afterSign(bytes, at + 1, to);
            return exponent < to && afterDigits(bytes, exponent, to) == to;
        }
        return at == to;
    }

    private static boolean spells(byte[] bytes, int from, int to, String word) {
        return to - from == 3
                && bytes[from] == word.charAt(0)
                && bytes[from + 1] == word.charAt(1)
                && bytes[from + 2] == word.charAt(2);
    }

    private static int afterSign(byte[] bytes, int from, int to) {
        return from < to && (bytes[from] == '-' || bytes[from] == '+') ? from + 1 : from;
    }

    private static int afterDigits(byte[] bytes, int from, int to) {
        int at = from;
        while (at < to && bytes[at] >= '0' && bytes[at] <= '9') {
            at++;
        }
        return at;
    }
}
