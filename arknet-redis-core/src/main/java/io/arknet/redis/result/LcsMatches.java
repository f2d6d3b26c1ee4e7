package io.arknet.redis.result;

import java.util.List;

/**
 * Where two strings have their longest common subsequence.
 *
 * @param matches its unbroken runs, from the end of the strings to their start
 * @param length its whole length in bytes, including runs too short to be listed
 */
public record LcsMatches(List<LcsMatches.Match> matches, long length) {
    /** A run of bytes that both strings have, and the offset at which it starts in each. */
    public record Match(long firstOffset, long secondOffset, long length) {}
}
