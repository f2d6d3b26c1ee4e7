package io.arknet.redis.internal.resp;

import static io.arknet.redis.internal.resp.RespException.malformed;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.ResponseLimits;
import java.nio.ByteBuffer;

/**
 * Finds where each RESP message ends, in input that arrives in pieces, and checks its grammar and limits.
 *
 * <p>It builds nothing. A whole message is handed on as a {@link ReplyReader} over the parser's own buffer, so a
 * command decodes straight into its result, and a decoder that throws cannot lose the place in the stream. Every
 * byte is examined at most once, and the buffer grows only for bytes that have really arrived.
 */
public final class RespParser {
    /** Receives the messages. A reader is valid only during the call. */
    public interface Listener {
        void onReply(ReplyReader reply);

        /** A push, which may have been nested in a reply that is still being read. */
        void onPush(ReplyReader push);

        /** The reply being read has passed the named limit. The rest of it will be read and dropped. */
        void onOversized(String limit);

        /** The oversized reply has ended. */
        void onDropped();

        /** How many values the next reply may have beyond the limit, because the request had that many commands. */
        default int extraValues() {
            return 0;
        }
    }

    private static final byte[] EMPTY = {};
    private static final int SMALLEST_BUFFER = 4096;
    private static final int LARGEST_IDLE_BUFFER = 256 * 1024;
    /** A type, five digits and CRLF. */
    private static final int LONGEST_QUICK_HEADER = 8;

    private static final long NOT_IN_BULK = -1;
    private static final long LARGEST_CLAIM = 1L << 48;

    private final ResponseLimits limits;
    private final Listener listener;
    private final ReplyReader reader = new ReplyReader();

    private byte[] buffer = EMPTY;
    private int messageStart;
    private int position;
    private int end;
    /** How much of the line at {@link #position} is known to hold no line end. */
    private int searched;

    private long bulkBytesLeft = NOT_IN_BULK;

    // The open aggregates, outermost first: type, elements still due, and offset from the start of the message.
    private final byte[] openTypes;
    private final long[] openElements;
    private final int[] openOffsets;
    private int depth;

    // What the message holds or has announced so far.
    private long bytes;
    private long values = 1;

    private boolean dropping;
    private boolean stopped;

    public RespParser(ResponseLimits limits, Listener listener) {
        this.limits = limits;
        this.listener = listener;
        this.openTypes = new byte[limits.maxDepth()];
        this.openElements = new long[limits.maxDepth()];
        this.openOffsets = new int[limits.maxDepth()];
    }

    /**
     * Consumes all of the input.
     *
     * @throws RespException if the stream cannot be followed any further
     */
    public void feed(ByteBuffer input) {
        if (stopped) {
            return;
        }
        int length = input.remaining();
        try {
            makeRoom(length);
        } catch (OutOfMemoryError noRoom) {
            if (position == messageStart) {
                throw noRoom; // No part of a reply is held, so dropping one would free nothing.
            }
            oversized("the free heap (-Xmx)");
            messageStart = position;
            makeRoom(length);
        }
        input.get(buffer, end, length);
        end += length;
        scan();
    }

    private void scan() {
        boolean progress = true;
        while (progress && position < end && !stopped) {
            progress = bulkBytesLeft == NOT_IN_BULK ? readWholeBulk() || readLine() : readBulk();
        }
        if (dropping) {
            messageStart = position;
        }
        if (stopped || messageStart == end) {
            messageStart = position = end = 0;
            if (stopped || buffer.length > LARGEST_IDLE_BUFFER) {
                buffer = EMPTY;
                reader.reset(EMPTY, 0, 0, ReplyReader.NO_PUSH, 0);
            }
        }
    }

    /** Whether it holds no part of a message. */
    public boolean isBetweenMessages() {
        return end == 0 && depth == 0 && bulkBytesLeft == NOT_IN_BULK && !stopped;
    }

    /** Ignores all further input, that already buffered included. A listener may call this. */
    public void stop() {
        stopped = true;
    }

    private void makeRoom(int length) {
        if (buffer.length - end >= length) {
            return;
        }
        int kept = end - messageStart;
        long needed = (long) kept + length;
        byte[] target = buffer;
        if (needed > buffer.length) {
            long doubled = Math.min(2L * buffer.length, (long) limits.maxBufferBytes() + length);
            target = new byte[(int) Math.max(SMALLEST_BUFFER, Math.max(needed, doubled))];
        }
        System.arraycopy(buffer, messageStart, target, 0, kept);
        buffer = target;
        position -= messageStart;
        messageStart = 0;
        end = kept;
    }

    /** The commonest value in one step: a short bulk string that is all here. Anything else is left untouched. */
    private boolean readWholeBulk() {
        byte[] input = buffer;
        int start = position;
        if (input[start] != '$' || end - start < LONGEST_QUICK_HEADER || limits.maxLineBytes() < LONGEST_QUICK_HEADER) {
            return false;
        }
        int at = start + 1;
        int length = 0;
        while (at < start + LONGEST_QUICK_HEADER - 2 && input[at] >= '0' && input[at] <= '9') {
            length = length * 10 + input[at++] - '0';
        }
        int next = at + length + 4;
        if (at == start + 1 || next > end || length > limits.maxBulkBytes() || !isLineEnd(at) || !isLineEnd(next - 2)) {
            return false;
        }
        searched = 0;
        position = next;
        bytes += next - start;
        endValue();
        return true;
    }

    private boolean isLineEnd(int at) {
        return buffer[at] == '\r' && buffer[at + 1] == '\n';
    }

    private boolean readLine() {
        int start = position;
        byte type = buffer[start];
        int at = start + Math.max(searched, 1);
        while (at < end && buffer[at] != '\r' && buffer[at] != '\n') {
            at++;
        }
        if (at - start - 1 > limits.maxLineBytes()) {
            throw fatalLimit("max_line_bytes", limits.maxLineBytes());
        }
        if (at + 1 >= end) {
            if ("$*+-:_,#(!=%~|>".indexOf(type) < 0) {
                throw unknownType(type);
            }
            searched = at - start;
            checkSize(bytes + end - start);
            return false;
        }
        if (!isLineEnd(at)) {
            throw malformed("a line that does not end in CRLF");
        }
        searched = 0;
        position = at + 2;
        bytes += position - start;
        switch (type) {
            case '$', '!', '=' -> beginBulk(type, length(type, start + 1, at));
            case '*', '~', '>' -> beginAggregate(type, length(type, start + 1, at), start);
            case '%', '|' -> beginAggregate(type, 2 * length(type, start + 1, at), start);
            default -> {
                checkScalar(type, start + 1, at);
                endValue();
            }
        }
        return true;
    }

    private void checkScalar(byte type, int from, int to) {
        switch (type) {
            case '+', '-', '(' -> {}
            case ':' -> Numbers.parseLong(buffer, from, to);
            case ',' -> require(Numbers.isReal(buffer, from, to), "a malformed double");
            case '#' -> require(to - from == 1 && (buffer[from] == 't' || buffer[from] == 'f'), "a malformed boolean");
            case '_' -> require(from == to, "a malformed null");
            default -> throw unknownType(type);
        }
    }

    /** The announced length, or -1 for one of RESP2's nulls. */
    private long length(byte type, int from, int to) {
        require(buffer[from] != '?', "a streamed string or aggregate, which this client does not read");
        long length = Numbers.parseLong(buffer, from, to);
        boolean isNull = length == -1 && (type == '$' || type == '*');
        require(isNull || (buffer[from] != '-' && length <= LARGEST_CLAIM), "an impossible length");
        return length;
    }

    private void beginBulk(byte type, long length) {
        if (length < 0) {
            endValue();
            return;
        }
        require(type != '=' || length >= 4, "a verbatim string with no format");
        if (length > limits.maxBulkBytes()) {
            oversized("max_bulk_bytes", limits.maxBulkBytes());
        }
        bulkBytesLeft = length;
        bytes += length + 2;
        checkSize(bytes);
    }

    private boolean readBulk() {
        int available = (int) Math.min(bulkBytesLeft, end - position);
        position += available;
        bulkBytesLeft -= available;
        if (end - position < 2) {
            return false;
        }
        require(isLineEnd(position), "a string longer than it announced");
        position += 2;
        bulkBytesLeft = NOT_IN_BULK;
        endValue();
        return true;
    }

    private void beginAggregate(byte type, long elements, int start) {
        if (elements < 0) {
            endValue();
            return;
        }
        if (depth == limits.maxDepth()) {
            throw fatalLimit("max_depth", limits.maxDepth());
        }
        if (type == '>' && dropping) {
            throw new RespException(ErrorCode.RESPONSE_LIMIT, "a push was lost inside a reply that was too large");
        }
        openTypes[depth] = type;
        openOffsets[depth] = start - messageStart;
        // One more than are due, which the call below takes off again, closing the aggregate if it is empty.
        openElements[depth++] = elements + 1;
        values += elements + (type == '|' ? 1 : 0);
        if (values > limits.maxValues() && values > (long) limits.maxValues() + listener.extraValues()) {
            oversized("max_values", limits.maxValues());
        }
        endValue();
    }

    /** Counts a finished value towards the aggregates around it, closing those that it fills. */
    private void endValue() {
        checkSize(bytes);
        while (depth > 0) {
            if (--openElements[depth - 1] > 0) {
                return;
            }
            byte type = openTypes[--depth];
            if (type == '>') {
                int marker = messageStart + openOffsets[depth];
                listener.onPush(reader.reset(buffer, depth == 0 ? messageStart : marker, position, marker, values));
                if (depth == 0) {
                    beginMessage();
                }
            }
            if (type == '>' || type == '|') {
                return; // Neither counts as an element or as a reply.
            }
        }
        if (dropping) {
            listener.onDropped();
        } else {
            listener.onReply(reader.reset(buffer, messageStart, position, ReplyReader.NO_PUSH, values));
        }
        beginMessage();
    }

    private void beginMessage() {
        messageStart = position;
        bytes = 0;
        values = 1;
        dropping = false;
    }

    private void checkSize(long size) {
        if (size > limits.maxMessageBytes()) {
            oversized("max_message_bytes", limits.maxMessageBytes());
        } else if (size > limits.maxBufferBytes() && !dropping) {
            throw fatalLimit("max_buffer_bytes", limits.maxBufferBytes());
        }
    }

    private void oversized(String option, int limit) {
        if (!dropping) {
            oversized(describe(option, limit));
        }
    }

    private void oversized(String limit) {
        for (int level = 0; level < depth; level++) {
            if (openTypes[level] == '>') {
                throw fatalLimit(limit); // No request could report a dropped push.
            }
        }
        dropping = true;
        listener.onOversized(limit);
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw malformed(otherwise);
        }
    }

    private static RespException unknownType(byte type) {
        return malformed(String.format("byte 0x%02x where a RESP type belongs", type));
    }

    private static RespException fatalLimit(String option, int limit) {
        return fatalLimit(describe(option, limit));
    }

    private static RespException fatalLimit(String limit) {
        return new RespException(ErrorCode.RESPONSE_LIMIT, "the server's message exceeds " + limit);
    }

    private static String describe(String option, int limit) {
        return "response_limits." + option + " (" + limit + ")";
    }
}
