package io.arknet.redis.internal.command;

import io.arknet.redis.Codec;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Decoders for the shapes that many commands share. Collections are the caller's own, and keep the server's order. */
public final class Decoders {
    /** A status that says nothing but that the command worked. */
    public static final Decoder<Void> OK = in -> {
        in.skip();
        return null;
    };

    /** {@code OK} as true and null as false. */
    public static final Decoder<Boolean> OK_OR_NULL = in -> !in.reply().isNull();

    public static final Decoder<Long> LONG = ReplyReader::integer;
    public static final Decoder<Boolean> BOOLEAN = in -> in.integer() != 0;
    public static final Decoder<Double> DOUBLE = ReplyReader::real;
    public static final Decoder<String> TEXT = ReplyReader::text;
    public static final Decoder<byte[]> BYTES = in -> in.bulk(Codec.bytes());
    public static final Decoder<Reply> REPLY = ReplyReader::reply;

    /** See {@link #unsent}. */
    record Unsent<T extends @Nullable Object>(Supplier<@Nullable T> result) implements Decoder<T> {
        @Override
        public T decode(ReplyReader in) {
            throw new IllegalStateException("A command that is not sent has no reply");
        }
    }

    private Decoders() {}

    /** A user's function of the whole reply. What it throws is a codec's failure, not the server's. */
    public static <T extends @Nullable Object> Decoder<T> byUser(Function<Reply, T> function) {
        return new ReplyDecoding.ByUser<>(function);
    }

    /** Marks a command that is not sent, because it was given nothing to work on, and supplies its result. */
    public static <T extends @Nullable Object> Decoder<T> unsent(Supplier<@Nullable T> result) {
        return new Unsent<>(result);
    }

    /** A count of these arguments, which is 0 without asking if there are none. */
    public static Decoder<Long> countFor(Collection<?> arguments) {
        return arguments.isEmpty() ? unsent(() -> 0L) : LONG;
    }

    /** A list that is empty without asking if there are no arguments. */
    public static <T extends @Nullable Object> Decoder<List<T>> listFor(
            Collection<?> arguments, Decoder<List<T>> list) {
        return arguments.isEmpty() ? unsent(ArrayList::new) : list;
    }

    /** A set that is empty without asking if there are no arguments. */
    public static <T> Decoder<Set<T>> setFor(Collection<?> arguments, Decoder<Set<T>> set) {
        return arguments.isEmpty() ? unsent(LinkedHashSet::new) : set;
    }

    public static <T> Decoder<@Nullable T> nullable(Decoder<T> decoder) {
        return in -> in.skipNull() ? null : decoder.decode(in);
    }

    /** A null reply is an empty list. */
    public static <T extends @Nullable Object> Decoder<List<T>> list(Decoder<T> element) {
        return in -> {
            int count = in.count();
            return fill(new ArrayList<>(count), count, element, in);
        };
    }

    public static <T> Decoder<Set<T>> set(Decoder<T> element) {
        return in -> {
            int count = in.count();
            return fill(new LinkedHashSet<>(capacityFor(count)), count, element, in);
        };
    }

    /** A RESP3 map, or RESP2's keys and values in turn. */
    public static <A, B extends @Nullable Object> Decoder<Map<A, B>> map(Decoder<A> key, Decoder<B> value) {
        return in -> {
            int pairs = in.count() / 2;
            Map<A, B> map = new LinkedHashMap<>(capacityFor(pairs));
            for (int i = 0; i < pairs; i++) {
                map.put(key.decode(in), value.decode(in));
            }
            return map;
        };
    }

    /** An array of two. */
    public static <A, B, T> Decoder<T> pair(Decoder<A> first, Decoder<B> second, BiFunction<A, B, T> combine) {
        return in -> {
            expect(2, in);
            return combine.apply(next(first, in), next(second, in));
        };
    }

    /** A list of pairs, whether each is an array of two or they are laid out flat. Neither half is an aggregate. */
    public static <A, B, T> Decoder<List<T>> pairs(Decoder<A> first, Decoder<B> second, BiFunction<A, B, T> combine) {
        return in -> {
            int count = in.count();
            boolean nested = count > 0 && in.isAggregate();
            Decoder<T> element = nested
                    ? pair(first, second, combine)
                    : flat -> combine.apply(next(first, flat), next(second, flat));
            int size = nested ? count : count / 2;
            return fill(new ArrayList<>(size), size, element, in);
        };
    }

    /** Opens an aggregate that must have this many values. */
    public static void expect(int count, ReplyReader in) {
        int actual = in.count();
        if (actual != count) {
            throw new IllegalStateException("expected " + count + " values but found " + actual);
        }
    }

    /** Reads one value that must be there. */
    public static <T> T next(Decoder<T> decoder, ReplyReader in) {
        return Objects.requireNonNull(decoder.decode(in), "A codec returned null");
    }

    private static <T extends @Nullable Object, C extends Collection<T>> C fill(
            C collection, int count, Decoder<T> element, ReplyReader in) {
        for (int i = 0; i < count; i++) {
            collection.add(element.decode(in));
        }
        return collection;
    }

    private static int capacityFor(int entries) {
        return entries + entries / 3 + 1;
    }
}
