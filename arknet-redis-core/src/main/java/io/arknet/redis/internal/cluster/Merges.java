package io.arknet.redis.internal.cluster;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Fanout;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.resp.ReplyBuilder;
import io.arknet.redis.internal.resp.ReplyReader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/** Ways to make one reply of several. Each takes at least one. */
final class Merges {
    @FunctionalInterface
    interface Merge {
        ReplyReader apply(List<ReplyReader> replies);
    }

    private Merges() {}

    /** How the replies to a command's parts become one. The positions are those of each part's keys, if it was split. */
    static Merge of(CommandSpec<?> command, Fanout fanout, List<List<Integer>> positions) {
        Merge merge = switch (fanout.merge()) {
            case FIRST -> replies -> replies.get(0);
            case SUM -> Merges::sum;
            case LEAST -> Merges::least;
            case UNION -> Merges::union;
            case SUM_BY_NAME -> Merges::sumByName;
            case BY_KEY -> replies -> interleave(replies, positions);
            case ANY_VALUE -> Merges::anyKey;
            case ANY_SUCCESS -> Merges::anySuccess;
        };
        return fanout.merge() == Fanout.Merge.ANY_SUCCESS
                ? merge
                : replies -> unlessError(replies, !command.changesNothing(), merge);
    }

    /** The merge, or the first error. A write that others have carried out must not pass for one that was refused. */
    static ReplyReader unlessError(List<ReplyReader> replies, boolean writes, Merge merge) {
        List<ReplyReader> errors = replies.stream().filter(ReplyReader::isError).toList();
        if (errors.isEmpty()) {
            return merge.apply(replies);
        }
        if (!writes || errors.size() == replies.size()) {
            return errors.get(0);
        }
        return new ReplyBuilder()
                .error("PARTIAL it ran for %s of %s slots or nodes, and another answered: %s"
                        .formatted(
                                replies.size() - errors.size(),
                                replies.size(),
                                errors.get(0).text()))
                .build();
    }

    /** The nodes that had nothing to do say {@code NOTBUSY}, which is the least telling of errors. */
    static ReplyReader anySuccess(List<ReplyReader> replies) {
        return Collections.min(
                replies,
                Comparator.comparing(ReplyReader::isError)
                        .thenComparing(reply -> ServerError.in(reply.share()) == ServerError.NOTBUSY));
    }

    static ReplyReader anyKey(List<ReplyReader> replies) {
        List<ReplyReader> keys =
                replies.stream().filter(reply -> !reply.share().skipNull()).toList();
        return keys.isEmpty()
                ? replies.get(0)
                : keys.get(ThreadLocalRandom.current().nextInt(keys.size()));
    }

    static ReplyReader sum(List<ReplyReader> replies) {
        return new ReplyBuilder().integer(numbers(replies).sum()).build();
    }

    /** The least number; of arrays, the least in each place. */
    static ReplyReader least(List<ReplyReader> replies) {
        ReplyBuilder merged = new ReplyBuilder();
        int places = replies.get(0).isAggregate() ? open(replies, merged) : 1;
        for (int i = 0; i < places; i++) {
            merged.integer(numbers(replies).min().orElseThrow());
        }
        return merged.build();
    }

    /** For arrays of the same names, each followed by a number. */
    static ReplyReader sumByName(List<ReplyReader> replies) {
        ReplyBuilder merged = new ReplyBuilder();
        for (int left = open(replies, merged); left > 0; left -= 2) {
            replies.stream().skip(1).forEach(ReplyReader::skip);
            merged.next(replies.get(0)).integer(numbers(replies).sum());
        }
        return merged.build();
    }

    static ReplyReader union(List<ReplyReader> replies) {
        Map<ByteBuffer, ReplyReader> distinct = new LinkedHashMap<>();
        for (ReplyReader reply : replies) {
            for (int left = reply.count(); left > 0; left--) {
                ReplyReader element = reply.slice();
                distinct.putIfAbsent(ByteBuffer.wrap(element.bulk(Codec.bytes())), element.rewind());
            }
        }
        ReplyBuilder merged = new ReplyBuilder().array(distinct.size());
        distinct.values().forEach(merged::next);
        return merged.build();
    }

    /** Puts each array's elements at the given positions, which count from 1. */
    static ReplyReader interleave(List<ReplyReader> replies, List<List<Integer>> positions) {
        ReplyReader[] sources =
                new ReplyReader[positions.stream().mapToInt(List::size).sum()];
        for (int i = 0; i < replies.size(); i++) {
            ReplyReader reply = replies.get(i);
            reply.count();
            positions.get(i).forEach(position -> sources[position - 1] = reply);
        }
        ReplyBuilder merged = new ReplyBuilder().array(sources.length);
        Arrays.stream(sources).forEach(merged::next);
        return merged.build();
    }

    private static int open(List<ReplyReader> arrays, ReplyBuilder merged) {
        int count = arrays.stream().mapToInt(ReplyReader::count).min().orElseThrow();
        merged.array(count);
        return count;
    }

    /** Reads the next number of each. */
    private static LongStream numbers(List<ReplyReader> replies) {
        return replies.stream().mapToLong(ReplyReader::integer);
    }
}
