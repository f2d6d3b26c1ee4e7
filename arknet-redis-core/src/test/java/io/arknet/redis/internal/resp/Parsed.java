package io.arknet.redis.internal.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Reply;
import io.arknet.redis.ResponseLimits;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A parser, and all that it has reported. In the input, a space stands for CRLF and a backquote for a space. */
final class Parsed implements RespParser.Listener {
    static final String DROPPED = "dropped";

    record Pushed(Reply push) {}

    final List<Object> events = new ArrayList<>();
    final RespParser parser;

    Parsed(ResponseLimits limits) {
        parser = new RespParser(limits, this);
    }

    static byte[] wire(String input) {
        return input.replace(" ", "\r\n").replace('`', ' ').getBytes(ISO_8859_1);
    }

    static List<Object> events(String input) {
        return events(input, limits -> limits);
    }

    /**
     * The events, ending in a code and message if the parser gave up. They must be the same whether the input comes
     * whole, cut in two at any byte, or byte by byte.
     */
    static List<Object> events(String input, UnaryOperator<ResponseLimits.Builder> settings) {
        ResponseLimits limits = settings.apply(ResponseLimits.builder()).build();
        byte[] bytes = wire(input);
        List<Object> whole = new Parsed(limits).feed(bytes, bytes.length, 1);
        for (int cut = 0; cut < bytes.length; cut++) {
            assertThat(new Parsed(limits).feed(bytes, cut, bytes.length))
                    .as("cut at %d", cut)
                    .isEqualTo(whole);
        }
        assertThat(new Parsed(limits).feed(bytes, 1, 1)).as("byte by byte").isEqualTo(whole);
        return whole;
    }

    List<Object> feed(byte[] bytes, int firstPiece, int laterPieces) {
        try {
            parser.feed(ByteBuffer.wrap(bytes, 0, firstPiece));
            for (int at = firstPiece; at < bytes.length; at += laterPieces) {
                parser.feed(ByteBuffer.wrap(bytes, at, Math.min(laterPieces, bytes.length - at)));
            }
        } catch (RespException e) {
            events.add(e.code() + ": " + e.getMessage());
        }
        return events;
    }

    @Override
    public void onReply(ReplyReader reply) {
        events.add(reply.reply());
    }

    @Override
    public void onPush(ReplyReader push) {
        events.add(new Pushed(push.reply()));
    }

    @Override
    public void onOversized(String limit) {
        events.add(limit);
    }

    @Override
    public void onDropped() {
        events.add(DROPPED);
    }
}
