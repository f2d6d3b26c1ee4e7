package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.next;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A map's values by name, each read at most once. Those that nobody asks for may have any shape. */
final class Fields {
    private final Map<String, ReplyReader> values;

    Fields(ReplyReader in) {
        values = next(map(TEXT, ReplyReader::slice), in);
    }

    <T> T get(String name, Decoder<T> decoder) {
        return requireNonNull(find(name, decoder), () -> "the reply lacks " + name);
    }

    <T> @Nullable T find(String name, Decoder<T> decoder) {
        ReplyReader value = values.get(name);
        return value == null || value.skipNull() ? null : decoder.decode(value);
    }
}
