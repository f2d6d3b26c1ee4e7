package io.arknet.redis.internal.cluster;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Redirect;
import io.arknet.redis.internal.resp.ReplyBuilder;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.math.BigInteger;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One page of {@code HSCAN}, {@code SSCAN} or {@code ZSCAN}. Each server hashes elements in its own order, so going on
 * with a cursor after the key has moved would skip some. The cursor therefore ends in a fingerprint of the node that
 * gave it, and on any other node the scan starts over.
 */
final class ElementScanPage extends SubCommand.Part {
    private static final int CURSOR = 2;
    private static final int FINGERPRINT_BITS = 24;
    private static final int FINGERPRINT_MASK = (1 << FINGERPRINT_BITS) - 1;

    ElementScanPage(ClusterCall call, int slot, CommandSpec<?> scan, Consumer<ReplyReader> receiver) {
        super(call, slot, null, scan, receiver);
    }

    /** Any other cursor is left to the server to reject. */
    static boolean hasNumericCursor(CommandSpec<?> scan) {
        return scan.argumentCount() > CURSOR && cursorOf(scan).matches("\\d{1,30}");
    }

    private static String cursorOf(CommandSpec<?> scan) {
        return new String(scan.argument(CURSOR), ISO_8859_1);
    }

    private int fingerprint() {
        return sentTo().address().toString().hashCode() & FINGERPRINT_MASK;
    }

    @Override
    void writeCommands(RespWriter writer, Set<String> scriptsSent) {
        BigInteger cursor = new BigInteger(cursorOf(command(0)));
        boolean sameNode = (cursor.intValue() & FINGERPRINT_MASK) == fingerprint();
        String onNode = sameNode ? cursor.shiftRight(FINGERPRINT_BITS).toString() : "0";
        command(0).with(CURSOR, onNode).writeTo(writer);
    }

    @Override
    @Nullable
    Redirect accept(int index, ReplyReader page) {
        if (page.isError()) {
            return super.accept(index, page);
        }
        page.count();
        BigInteger next = new BigInteger(page.text());
        BigInteger cursor =
                next.signum() == 0 ? next : next.shiftLeft(FINGERPRINT_BITS).add(BigInteger.valueOf(fingerprint()));
        return super.accept(
                index, new ReplyBuilder().array(2).digits(cursor).next(page).build());
    }
}
