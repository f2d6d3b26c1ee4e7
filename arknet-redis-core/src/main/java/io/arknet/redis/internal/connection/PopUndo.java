package io.arknet.redis.internal.connection;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.PopEnd;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The command that puts back what a blocking pop has taken for a caller who has gone. */
final class PopUndo {
    private PopUndo() {}

    /** Null if the command is no such pop, or took nothing. */
    static @Nullable CommandSpec<?> of(CommandSpec<?> pop, ReplyReader reply) {
        PopEnd end = pop.popEnd();
        if (end == null || !reply.isAggregate()) {
            return null;
        }
        reply.count();
        byte[] key = reply.bulk(Codec.bytes());
        boolean scored = end == PopEnd.MIN || end == PopEnd.MAX;
        boolean several = reply.isAggregate();
        List<byte[]> taken = new ArrayList<>();
        for (int left = several ? reply.count() : 1; left > 0; left--) {
            if (several && scored) {
                reply.count();
            }
            taken.add(reply.bulk(Codec.bytes()));
            if (scored) {
                taken.add(Codec.utf8().encode(reply.text()));
            }
        }
        // The first to be taken goes back last, and a score goes before its member.
        Collections.reverse(taken);
        if (scored) {
            taken.add(0, Codec.utf8().encode("NX")); // A member that has been added again keeps its newer score.
        }
        taken.addAll(0, List.of(Codec.utf8().encode(scored ? "ZADD" : end == PopEnd.LEFT ? "LPUSH" : "RPUSH"), key));
        return CommandSpec.raw(taken, Codec.bytes());
    }
}
