package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Codec;
import io.arknet.redis.Reply;
import io.arknet.redis.Reply.Attribute;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * A cursor over one whole message that {@link RespParser} has checked.
 *
 * <p>Each method reads the next value by the shape received, so one decoder serves RESP2 and RESP3. Attributes and
 * nested pushes are stepped over. A value of another shape, or reading past the end, throws {@link
 * IllegalStateException}: a decoder can never see the next caller's reply.
 */
public final class ReplyReader {
    static final int NO_PUSH = -1;
    /** What a value costs on the heap beyond its bytes: about two object headers and a reference. */
    private static final int OVERHEAD_PER_VALUE = 48;

    private byte[] buffer = {};
    private int start;
    private int position;
    private int end;
    /** Where the push that is this message begins. Any other push is an intruder, delivered separately. */
    private int ownPush;

    private long values;
    private boolean defersCodecs;

    ReplyReader() {}

    ReplyReader reset(byte[] buffer, int start, int end, int ownPush, long values) {
        if (this.buffer != buffer) {
            this.buffer = buffer; // Seldom, and each store of a reference costs the collector a barrier.
        }
        this.start = start;
        this.position = start;
        this.end = end;
        this.ownPush = ownPush;
        this.values = values;
        return this;
    }

    /** Goes back to the start of the message. */
    public ReplyReader rewind() {
        position = start;
        return this;
    }

    /** A reader over a copy of the message, which outlives the parser's buffer. */
    public ReplyReader copy() {
        int push = ownPush == NO_PUSH ? NO_PUSH : ownPush - start;
        return new ReplyReader().reset(toBytes(), 0, end - start, push, values);
    }

    /** Another cursor over a {@link #copy}, for another thread. */
    public ReplyReader share() {
        return new ReplyReader().reset(buffer, start, end, ownPush, values);
    }

    /** As {@link #share}, for a decoder that is to leave keys and values as bytes. */
    public ReplyReader deferringCodecs() {
        ReplyReader reader = share();
        reader.defersCodecs = true;
        return reader;
    }

    public boolean defersCodecs() {
        return defersCodecs;
    }

    /** A copy of the message as it was sent. */
    public byte[] toBytes() {
        return Arrays.copyOfRange(buffer, start, end);
    }

    /** The message's length in bytes. */
    public int size() {
        return end - start;
    }

    /** Takes the next value as a message of its own. */
    public ReplyReader slice() {
        int from = position;
        skip();
        ReplyReader slice = new ReplyReader().reset(buffer, from, position, NO_PUSH, 1);
        slice.defersCodecs = defersCodecs;
        return slice;
    }

    void appendTo(ByteArrayOutputStream out) {
        out.write(buffer, start, end - start);
    }

    /** An estimate of the heap that the decoded message takes. */
    public long retainedBytes() {
        return end - start + values * OVERHEAD_PER_VALUE;
    }

    public boolean isError() {
        byte type = type();
        return type == '-' || type == '!';
    }

    public boolean isAggregate() {
        byte type = type();
        return (type == '*' && !isNull()) || type == '%' || type == '~' || type == '>';
    }

    public boolean isMap() {
        return type() == '%';
    }

    /** Consumes the next value if it is null. */
    public boolean skipNull() {
        boolean isNull = isNull();
        if (isNull) {
            endOfLine();
        }
        return isNull;
    }

    /** Opens an array, set or map and tells how many values follow, counting a map's keys too. Null has none. */
    public int count() {
        if (skipNull()) {
            return 0;
        }
        if (!isAggregate()) {
            throw unexpected("an aggregate");
        }
        return elements();
    }

    /** An integer, a boolean as 1 or 0, or a string of digits. */
    public long integer() {
        return switch (type()) {
            case ':' -> number();
            case '#' -> buffer[endOfLine() - 1] == 't' ? 1 : 0;
            default -> Long.parseLong(text());
        };
    }

    public double real() {
        return Reply.Real.parse(text());
    }

    /** The text of any string, error or number. */
    public String text() {
        return switch (type()) {
            case '+', '-', ':', ',', '(' -> line();
            case '!' -> payload(Codec.utf8(), 0);
            default -> bulk(Codec.utf8());
        };
    }

    /** Stored bytes. A status such as {@code QUEUED} is refused, so that it cannot pass for a user's value. */
    public <T> T bulk(Codec<T> codec) {
        byte type = type();
        if ((type != '$' && type != '=') || buffer[position + 1] == '-') {
            throw unexpected("a bulk string");
        }
        return payload(codec, type == '=' ? 4 : 0);
    }

    public void skip() {
        type();
        skipHere();
    }

    /** The next value as a tree. */
    public Reply reply() {
        Attribute attributes = attributes();
        if (skipNull()) {
            return new Reply.Null(attributes);
        }
        return switch (type()) {
            case '+' -> new Reply.SimpleString(text(), attributes);
            case '-' -> new Reply.SimpleError(text(), attributes);
            case '!' -> new Reply.BulkError(text(), attributes);
            case '(' -> new Reply.BigNumber(text(), attributes);
            case ':' -> new Reply.Int(integer(), attributes);
            case ',' -> new Reply.Real(real(), attributes);
            case '#' -> new Reply.Bool(integer() == 1, attributes);
            case '$' -> new Reply.BulkString(bulk(Codec.bytes()), attributes);
            case '=' -> verbatim(attributes);
            case '%' -> new Reply.Map(Collections.unmodifiableList(entries()), attributes);
            case '~' -> new Reply.Set(replies(), attributes);
            case '>' -> new Reply.Push(replies(), attributes);
            default -> new Reply.Array(replies(), attributes);
        };
    }

    private Reply verbatim(Attribute attributes) {
        byte[] whole = payload(Codec.bytes(), 0);
        var text = new Reply.BulkString(Arrays.copyOfRange(whole, 4, whole.length), Attribute.NONE);
        return new Reply.VerbatimString(new String(whole, 0, 3, UTF_8), text, attributes);
    }

    private Attribute attributes() {
        List<Reply.Entry> entries = null;
        while (atAside()) {
            if (buffer[position] == '>') {
                skipHere();
            } else if (entries == null) {
                entries = entries();
            } else {
                entries.addAll(entries());
            }
        }
        return entries == null ? Attribute.NONE : new Attribute(Collections.unmodifiableList(entries));
    }

    private List<Reply> replies() {
        int count = elements();
        List<Reply> replies = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            replies.add(reply());
        }
        return Collections.unmodifiableList(replies);
    }

    private List<Reply.Entry> entries() {
        int count = elements() / 2;
        List<Reply.Entry> entries = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            entries.add(new Reply.Entry(reply(), reply()));
        }
        return entries;
    }

    private byte type() {
        while (atAside()) {
            skipHere();
        }
        return buffer[position];
    }

    private boolean atAside() {
        if (position >= end) {
            throw new IllegalStateException("the reply has fewer values than expected");
        }
        byte type = buffer[position];
        return type == '|' || (type == '>' && position != ownPush);
    }

    private boolean isNull() {
        byte type = type();
        return type == '_' || ((type == '$' || type == '*') && buffer[position + 1] == '-');
    }

    private void skipHere() {
        switch (buffer[position]) {
            case '$', '!', '=' -> {
                int length = (int) number();
                position += length < 0 ? 0 : length + 2;
            }
            case '*', '~', '>', '%', '|' -> {
                for (int left = elements(); left > 0; left--) {
                    skip();
                }
            }
            default -> endOfLine();
        }
    }

    private int elements() {
        byte type = buffer[position];
        return (int) number() * (type == '%' || type == '|' ? 2 : 1);
    }

    private <T> T payload(Codec<T> codec, int prefix) {
        int length = (int) number();
        int from = position;
        position += length + 2;
        return codec.decode(buffer, from + prefix, length - prefix);
    }

    /** The parser has checked it, so there is no stray byte or overflow to look for. */
    private long number() {
        byte[] input = buffer;
        int at = position + 1;
        boolean negative = input[at] == '-';
        if (input[at] < '0') {
            at++;
        }
        long value = 0;
        for (byte digit = input[at]; digit != '\r'; digit = input[++at]) {
            value = value * 10 + (digit - '0');
        }
        position = at + 2;
        return negative ? -value : value;
    }

    private String line() {
        int from = position + 1;
        return new String(buffer, from, endOfLine() - from, UTF_8);
    }

    /** Moves past the current line and returns where its text ends. */
    private int endOfLine() {
        int at = position + 1;
        while (buffer[at] != '\r') {
            at++;
        }
        position = at + 2;
        return at;
    }

    private IllegalStateException unexpected(String expected) {
        Reply actual = reply();
        String found = actual instanceof Reply.ErrorReply error
                ? "the error " + error.prefix()
                : actual.getClass().getSimpleName();
        return new IllegalStateException("expected " + expected + " but found " + found);
    }
}
