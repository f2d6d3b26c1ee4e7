package io.arknet.redis.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespParser;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Short ways to write the replies that a test expects, and to feed to code that reads them. */
public final class Replies {
    public static final Reply OK = new Reply.SimpleString("OK");
    public static final Reply NULL = new Reply.Null(Reply.Attribute.NONE);

    private Replies() {}

    public static Reply bulk(String text) {
        return new Reply.BulkString(text);
    }

    public static Reply integer(long value) {
        return new Reply.Int(value);
    }

    public static Reply real(double value) {
        return new Reply.Real(value, Reply.Attribute.NONE);
    }

    public static Reply bool(boolean value) {
        return new Reply.Bool(value, Reply.Attribute.NONE);
    }

    public static Reply array(Reply... elements) {
        return new Reply.Array(List.of(elements), Reply.Attribute.NONE);
    }

    public static Reply.Push push(Reply... elements) {
        return new Reply.Push(List.of(elements), Reply.Attribute.NONE);
    }

    public static Reply map(Reply... keysAndValues) {
        return new Reply.Map(attributes(keysAndValues).entries(), Reply.Attribute.NONE);
    }

    public static Reply.Attribute attributes(Reply... keysAndValues) {
        return new Reply.Attribute(IntStream.range(0, keysAndValues.length / 2)
                .mapToObj(i -> new Reply.Entry(keysAndValues[2 * i], keysAndValues[2 * i + 1]))
                .toList());
    }

    /** A reader over the first reply in the input. */
    public static ReplyReader reader(String resp) {
        List<ReplyReader> readers = new ArrayList<>();
        RespParser.Listener keeper = new RespParser.Listener() {
            @Override
            public void onReply(ReplyReader reply) {
                readers.add(reply.copy());
            }

            @Override
            public void onPush(ReplyReader push) {}

            @Override
            public void onOversized(String limit) {}

            @Override
            public void onDropped() {}
        };
        new RespParser(ResponseLimits.defaults(), keeper).feed(ByteBuffer.wrap(resp.getBytes(UTF_8)));
        return readers.get(0);
    }
}
