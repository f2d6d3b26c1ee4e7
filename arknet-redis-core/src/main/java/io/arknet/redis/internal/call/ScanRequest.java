package io.arknet.redis.internal.call;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One page of a scan on a single primary. Each server process hashes keys in its own order, so going on with a cursor
 * after a failover or a restart would skip some. A cursor that an earlier connection gave therefore starts the scan
 * over, which only repeats elements, as a scan may.
 */
final class ScanRequest<T extends @Nullable Object> extends SingleRequest<T> {
    /** Which connection gave each of a client's latest cursors. For the IO thread. */
    static final class Cursors {
        private static final int MOST_REMEMBERED = 4096;

        private final Map<List<ByteBuffer>, Object> connections = new LinkedHashMap<>();

        /** Of two scans at the same cursor, the one that has to start over is remembered. */
        private void note(List<ByteBuffer> cursor, Object connection) {
            connections.putIfAbsent(cursor, connection);
            if (connections.size() > MOST_REMEMBERED) {
                connections.remove(connections.keySet().iterator().next());
            }
        }
    }

    private final Cursors cursors;
    private final int cursorPosition;
    private Object connection = this;

    ScanRequest(CommandSpec<T> command, String endpoint, Cursors cursors) {
        super(command, endpoint);
        this.cursors = cursors;
        this.cursorPosition = command.is(Trait.SCANS_KEYSPACE) ? 1 : 2;
    }

    static boolean suits(CommandSpec<?> command) {
        return command.is(Trait.CURSOR)
                && (command.is(Trait.SCANS_KEYSPACE)
                        ? command.argumentCount() > 1
                        : command.is(Trait.READ_ONLY) && command.keys().count() == 1 && command.argumentCount() > 2);
    }

    /** The cursor, with the key that it is about, if any. */
    private List<ByteBuffer> identify(byte[] cursor) {
        return List.of(ByteBuffer.wrap(command(0).argument(cursorPosition == 1 ? 0 : 1)), ByteBuffer.wrap(cursor));
    }

    /** The set of scripts stands for its connection, which has exactly one. */
    @Override
    @SuppressWarnings("ReferenceEquality")
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        connection = scriptsSent;
        Object giver = cursors.connections.get(identify(command(0).argument(cursorPosition)));
        (giver == null || giver == connection ? command(0) : command(0).with(cursorPosition, "0")).writeTo(writer);
    }

    @Override
    public void accept(int index, ReplyReader page) {
        if (page.isAggregate() && page.count() == 2 && !page.isAggregate() && !isSettled()) {
            String next = page.text();
            cursors.connections.remove(identify(command(0).argument(cursorPosition)));
            if (!next.equals("0")) {
                cursors.note(identify(Codec.utf8().encode(next)), connection);
            }
        }
        super.accept(index, page.rewind());
    }

    @Override
    protected boolean isRepeatable(int answered) {
        return true;
    }
}
