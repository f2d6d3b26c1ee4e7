package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.expect;
import static io.arknet.redis.internal.command.Decoders.list;

import io.arknet.redis.internal.command.Decoders;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.LcsMatches;
import java.util.List;

/** The reply to {@code LCS IDX}. */
final class LcsDecoder {
    private LcsDecoder() {}

    static LcsMatches matches(ReplyReader in) {
        List<LcsMatches.Match> matches = List.of();
        long length = 0;
        for (int fields = in.count() / 2; fields > 0; fields--) {
            switch (in.text()) {
                case "matches" -> matches = Decoders.next(list(LcsDecoder::match), in);
                case "len" -> length = in.integer();
                default -> in.skip();
            }
        }
        return new LcsMatches(matches, length);
    }

    /** The first and last offset in each string. The length follows from those, so {@code WITHMATCHLEN} is not needed. */
    private static LcsMatches.Match match(ReplyReader in) {
        expect(2, in);
        expect(2, in);
        long firstOffset = in.integer();
        long length = in.integer() - firstOffset + 1;
        expect(2, in);
        long secondOffset = in.integer();
        in.skip();
        return new LcsMatches.Match(firstOffset, secondOffset, length);
    }
}
