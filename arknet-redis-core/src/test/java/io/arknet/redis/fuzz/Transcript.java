package io.arknet.redis.fuzz;

import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespException;
import io.arknet.redis.internal.resp.RespParser;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntSupplier;

/** What a parser made of some input. On the way it checks what must hold for any input at all. */
public final class Transcript implements RespParser.Listener {
    private static final int SMALLEST_BUFFER = 4096;

    /** The events that carry no message. The others are a {@link Reply} and a {@link Pushed}. */
    public enum Drop {
        BEGAN,
        ENDED
    }

    public record Pushed(Reply push) {}

    private final List<Object> events = new ArrayList<>();
    private RespException failure;
    private boolean dropping;

    private Transcript() {}

    public static Transcript of(byte[] input, ResponseLimits limits, IntSupplier pieceSizes) {
        Transcript transcript = new Transcript();
        RespParser parser = new RespParser(limits, transcript);
        long mostHeld = Math.min(limits.maxBufferBytes(), limits.maxMessageBytes()) + 3L + limits.maxLineBytes();
        int largestPiece = 0;
        for (int fed = 0; fed < input.length && transcript.failure == null; ) {
            int piece = Math.min(pieceSizes.getAsInt(), input.length - fed);
            try {
                parser.feed(ByteBuffer.wrap(input, fed, piece));
            } catch (RespException e) {
                transcript.failure = e;
            }
            fed += piece;
            largestPiece = Math.max(largestPiece, piece);
            long justified = Math.max(SMALLEST_BUFFER, 2 * Math.min(fed, mostHeld + largestPiece));
            check(Buffer.sizeIn(parser) <= justified, "the buffer is larger than the input and the limits justify");
        }
        return transcript;
    }

    public List<Object> events() {
        return events;
    }

    /** Null unless the parser gave up. */
    public RespException failure() {
        return failure;
    }

    @Override
    public void onReply(ReplyReader reply) {
        events.add(read(reply));
    }

    @Override
    public void onPush(ReplyReader push) {
        Reply message = read(push);
        check(message instanceof Reply.Push, "something else was delivered as a push");
        events.add(new Pushed(message));
    }

    @Override
    public void onOversized(String limit) {
        check(!dropping, "one reply was reported as oversized twice");
        dropping = true;
        events.add(Drop.BEGAN);
    }

    @Override
    public void onDropped() {
        check(dropping, "a reply was dropped without a report");
        dropping = false;
        events.add(Drop.ENDED);
    }

    private Reply read(ReplyReader reader) {
        check(!dropping, "a message was delivered from inside a dropped reply");
        try {
            Reply message = reader.reply();
            checkAtEnd(reader, "reading");
            reader.rewind().skip();
            checkAtEnd(reader, "skipping");
            check(reader.copy().reply().equals(message), "a copy reads differently");
            return message;
        } catch (RuntimeException e) {
            // A RespException from the reader would otherwise pass for the parser's own verdict.
            throw new AssertionError("a delivered message cannot be read", e);
        }
    }

    private static void checkAtEnd(ReplyReader reader, String after) {
        try {
            reader.skip();
        } catch (IllegalStateException atEnd) {
            return;
        }
        throw new AssertionError(after + " a message left some of it over");
    }

    /** Cheaper than AssertJ, which counts over millions of runs. */
    static void check(boolean condition, String otherwise) {
        if (!condition) {
            throw new AssertionError(otherwise);
        }
    }

    /** Looks at the parser's buffer, since a count of allocations would include the fuzzer's own. */
    private static final class Buffer {
        private static final Field FIELD = find();

        private static Field find() {
            try {
                Field field = RespParser.class.getDeclaredField("buffer");
                field.setAccessible(true);
                return field;
            } catch (NoSuchFieldException e) {
                throw new LinkageError("the parser keeps its input elsewhere now", e);
            }
        }

        static int sizeIn(RespParser parser) {
            try {
                return ((byte[]) FIELD.get(parser)).length;
            } catch (IllegalAccessException e) {
                throw new LinkageError(e.getMessage(), e);
            }
        }
    }
}
