package io.arknet.redis.internal.connection;

import io.arknet.redis.Codec;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.Arrays;
import java.util.List;

/**
 * Replaces one {@code $} of a blocked {@code XREAD} with the stream's last id, so that the read misses no entry when it is
 * interrupted and sent again. For as long as the read stays blocked, that id is the one that it began with.
 */
final class LastIdLookup extends InternalRequest {
    private final Request<?> read;
    private final int position;
    private boolean replaced;

    private LastIdLookup(Request<?> read, byte[] key, int position) {
        super(CommandSpec.raw(
                List.of(bytes("XREVRANGE"), key, bytes("+"), bytes("-"), bytes("COUNT"), bytes("1")), Codec.bytes()));
        this.read = read;
        this.position = position;
    }

    /** One for each {@code $} in a request of one command. */
    static List<LastIdLookup> allFor(Request<?> read) {
        CommandSpec<?> command = read.command(0);
        int streams = command.is(Trait.READS_AFTER_IDS) ? (int) command.keys().count() : 0;
        return command.keys()
                .limit(streams)
                .filter(key -> key + streams < command.argumentCount()
                        && Arrays.equals(command.argument(key + streams), bytes("$")))
                .mapToObj(key -> new LastIdLookup(read, command.argument(key), key + streams))
                .toList();
    }

    private static byte[] bytes(String text) {
        return Codec.utf8().encode(text);
    }

    boolean hasReplaced() {
        return replaced;
    }

    @Override
    public void accept(int index, ReplyReader entries) {
        if (entries.isAggregate()) {
            List<Reply> last = entries.reply().asList();
            String id = last.isEmpty() ? "0-0" : last.get(0).asList().get(0).asString();
            replaced = read.replaceArgument(position, id);
        }
    }
}
