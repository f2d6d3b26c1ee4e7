package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.arknet.redis.ResponseLimits;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * A parser that copies or decodes again what it has already seen allocates with the square of the size. One that only
 * searches it again allocates nothing, but would take 10^13 steps here, and so meets the suite's timeout.
 */
class LinearWorkTest implements RespParser.Listener {
    /** A buffer that doubles ends below twice the size, and all its forerunners together are smaller than that. */
    private static final int MOST_BYTES_PER_BYTE = 4;

    private static final ThreadMXBean THREADS = (ThreadMXBean) ManagementFactory.getThreadMXBean();

    enum Shape {
        ONE_STRING,
        ONE_LINE,
        TINY_VALUES,
        DEEP_VALUES;

        String ofAbout(int bytes) {
            String deep = "*1\r\n".repeat(63) + "_\r\n";
            return switch (this) {
                case ONE_STRING -> "$" + bytes + "\r\n" + "x".repeat(bytes) + "\r\n";
                case ONE_LINE -> "+" + "x".repeat(bytes) + "\r\n";
                case TINY_VALUES -> "*" + bytes / 7 + "\r\n" + "$1\r\nx\r\n".repeat(bytes / 7);
                case DEEP_VALUES -> "*" + bytes / deep.length() + "\r\n" + deep.repeat(bytes / deep.length());
            };
        }
    }

    private int replies;

    @ParameterizedTest
    @EnumSource
    void aLargeReplyInSmallPiecesAllocatesInProportionToItsSize(Shape shape) throws InterruptedException {
        allocatedFor(shape.ofAbout(1000).getBytes(US_ASCII), 1); // Loads the classes.
        for (int size : new int[] {40_000, 400_000, 4_000_000}) {
            byte[] reply = shape.ofAbout(size).getBytes(US_ASCII);
            for (int piece : new int[] {1460, 1}) {
                assertThat(allocatedFor(reply, piece))
                        .as("bytes allocated for %d in pieces of %d", reply.length, piece)
                        .isBetween(1L, (long) MOST_BYTES_PER_BYTE * reply.length);
            }
        }
    }

    private long allocatedFor(byte[] reply, int piece) throws InterruptedException {
        ResponseLimits roomy = ResponseLimits.builder()
                .maxLineBytes(1 << 30)
                .maxValues(Integer.MAX_VALUE)
                .build();
        RespParser parser = new RespParser(roomy, this);
        ByteBuffer input = ByteBuffer.wrap(reply);
        replies = 0;
        long before = THREADS.getCurrentThreadAllocatedBytes();
        for (int at = 0; at < reply.length; at += piece) {
            parser.feed(input.limit(Math.min(at + piece, reply.length)));
            if (Thread.interrupted()) {
                throw new InterruptedException("timed out at byte " + at);
            }
        }
        long allocated = THREADS.getCurrentThreadAllocatedBytes() - before;
        assertThat(replies).isEqualTo(1);
        return allocated;
    }

    @Override
    public void onReply(ReplyReader reply) {
        reply.skip();
        replies++;
    }

    @Override
    public void onPush(ReplyReader push) {
        throw new AssertionError("a push");
    }

    @Override
    public void onOversized(String limit) {
        throw new AssertionError(limit);
    }

    @Override
    public void onDropped() {}
}
