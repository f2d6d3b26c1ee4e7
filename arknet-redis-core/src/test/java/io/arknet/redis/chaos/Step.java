package io.arknet.redis.chaos;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.function.Function;

/**
 * One command of a caller, and what it must answer: a write to the ledger, or an echo of a text that is used once.
 *
 * @param ledger null unless it writes
 * @param write its number in the ledger
 * @param decoderThrows whether the reply is to meet a decoder that throws
 */
record Step(Command<String> command, Ledger ledger, long write, String expected, boolean decoderThrows) {
    static final String NOTHING = "nothing";

    /** What a write's decoder makes of the integer that it is due. */
    private static final String APPENDED = "appended";

    private static final String APPEND_AND_ECHO = "redis.call('RPUSH', KEYS[1], ARGV[1]) return ARGV[2]";

    /** What a decoder or a callback throws. */
    static final class Sabotage extends Error {
        private static final long serialVersionUID = 1L;
    }

    static Step echo(String unique) {
        return new Step(Command.builder("ECHO").arg(unique).build(Step::text), null, 0, unique, false);
    }

    static Step append(Ledger ledger, boolean decoderThrows) {
        long write = ledger.newWrite();
        Function<Reply, String> decoder = decoderThrows ? reply -> sabotage(write) : Step::text;
        return new Step(
                Command.builder("RPUSH").key(ledger.key()).arg(write).build(decoder),
                ledger,
                write,
                APPENDED,
                decoderThrows);
    }

    /** With a second key that never exists, a slot that is half moved can only answer {@code TRYAGAIN}. */
    static Step script(Ledger ledger, String unique, boolean twoKeys) {
        long write = ledger.newWrite();
        var eval = Command.builder("EVAL")
                .arg(APPEND_AND_ECHO)
                .arg(twoKeys ? 2 : 1)
                .key(ledger.key());
        if (twoKeys) {
            eval.key("absent:" + ledger.tag());
        }
        return new Step(eval.arg(write).arg(unique).build(Step::text), ledger, write, unique, false);
    }

    static Command<String> appendAndEcho(String list, long number, String reply) {
        return Command.builder("EVAL")
                .arg(APPEND_AND_ECHO)
                .arg(1)
                .key(list)
                .arg(number)
                .arg(reply)
                .build(Step::text);
    }

    static Step move(Ledger ledger, String queue) {
        long write = ledger.newWrite();
        var move = Command.builder("BLMOVE")
                .key(queue)
                .key(ledger.key())
                .arg("LEFT")
                .arg("RIGHT")
                .arg(0.02);
        return new Step(move.build(Step::text), ledger, write, Long.toString(write), false);
    }

    /** Never returns. */
    static String sabotage(long choice) {
        if (choice % 2 == 0) {
            throw new Sabotage();
        }
        throw new IllegalStateException("thrown on purpose");
    }

    private static String text(Reply reply) {
        return reply instanceof Reply.Int ? APPENDED : reply instanceof Reply.Null ? NOTHING : reply.asString();
    }
}
