package io.arknet.redis.fuzz;

import static io.arknet.redis.fuzz.Transcript.check;

import io.arknet.redis.ResponseLimits;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Random;

/**
 * Jazzer's target for the RESP parser. An input's first six bytes choose the limits, the seventh the pieces, the
 * eighth how often the second half is repeated, and the rest is what the server sends.
 */
public final class ReplyFuzzer {
    static final int HEADER_BYTES = 8;

    private static final int FIRST_REPEATING = 250;
    private static final int LONG_INPUT = 12_000;

    private ReplyFuzzer() {}

    public static void fuzzerTestOneInput(byte[] input) {
        run(input);
    }

    static Transcript run(byte[] input) {
        ByteBuffer data =
                ByteBuffer.allocate(Math.max(input.length, HEADER_BYTES)).put(0, input);
        ResponseLimits limits = limits(data);
        int pieces = Byte.toUnsignedInt(data.get());
        boolean repeat = Byte.toUnsignedInt(data.get()) >= FIRST_REPEATING;
        byte[] stream = stream(data, repeat);

        Random random = new Random(pieces);
        Transcript whole = Transcript.of(stream, limits, () -> stream.length);
        Transcript split = Transcript.of(stream, limits, () -> 1 + random.nextInt(1 + pieces / 4));
        checkAgreement(whole, split);
        return whole;
    }

    private static ResponseLimits limits(ByteBuffer data) {
        ResponseLimits usual = ResponseLimits.defaults();
        return ResponseLimits.builder()
                .maxBufferBytes(limit(data.get(), usual.maxBufferBytes()))
                .maxMessageBytes(limit(data.get(), usual.maxMessageBytes()))
                .maxBulkBytes(limit(data.get(), usual.maxBulkBytes()))
                .maxLineBytes(limit(data.get(), usual.maxLineBytes()))
                .maxValues(limit(data.get(), usual.maxValues()))
                .maxDepth(limit(data.get(), usual.maxDepth()))
                .build();
    }

    private static int limit(byte choice, int usual) {
        return choice > 0 ? choice : usual;
    }

    /** Repeating lets a short input outgrow the parser's first buffer. */
    private static byte[] stream(ByteBuffer data, boolean repeat) {
        int length = data.remaining();
        byte[] stream = new byte[repeat && length > 0 ? Math.max(length, LONG_INPUT) : length];
        data.get(stream, 0, length);
        for (int i = length; i < stream.length; i++) {
            stream[i] = stream[i - (length + 1) / 2];
        }
        return stream;
    }

    /**
     * A line can be at fault in two ways, say too long and of no known type, and which shows first depends on the
     * pieces. So the reason for giving up may differ, and so may a last report that a reply is oversized.
     */
    private static void checkAgreement(Transcript whole, Transcript split) {
        if (whole.failure() == null && split.failure() == null) {
            check(whole.events().equals(split.events()), "whole and split input read differently");
            return;
        }
        List<Object> first = settled(whole);
        List<Object> second = settled(split);
        if (split.failure() != null && split.failure().getMessage().contains("max_buffer_bytes")) {
            // Part of a line can fill the buffer, where all of it shows at once that its reply is to be dropped.
            boolean droppedInstead =
                    whole.events().size() > second.size() && whole.events().get(second.size()) == Transcript.Drop.BEGAN;
            if (droppedInstead) {
                check(whole.events().subList(0, second.size()).equals(second), "the earlier messages differ");
                return;
            }
        }
        check(whole.failure() != null && split.failure() != null, "only one of whole and split input was refused");
        check(first.equals(second), "whole and split input read differently before they were refused");
    }

    private static List<Object> settled(Transcript transcript) {
        List<Object> events = transcript.events();
        int last = events.size() - 1;
        return last >= 0 && events.get(last) == Transcript.Drop.BEGAN ? events.subList(0, last) : events;
    }
}
