package io.arknet.redis.internal.command;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.resp.BuiltInCodecs;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A view's codecs, with the decoders that most commands need, made once instead of per call. */
public final class Codecs<K, V> {
    public static final Codecs<String, String> UTF8 = new Codecs<>(Codec.utf8(), Codec.utf8());

    private final Codec<K> keys;
    private final Codec<V> values;
    private final Decoder<K> key;
    private final Decoder<V> value;
    private final Decoder<@Nullable V> nullableValue;
    private final boolean builtIn;

    public Codecs(Codec<K> keys, Codec<V> values) {
        this.keys = Objects.requireNonNull(keys, "The key codec is null");
        this.values = Objects.requireNonNull(values, "The value codec is null");
        this.key = in -> in.bulk(keys);
        this.value = in -> in.bulk(values);
        this.nullableValue = in -> in.skipNull() ? null : in.bulk(values);
        this.builtIn = BuiltInCodecs.includes(keys) && BuiltInCodecs.includes(values);
    }

    public Codec<K> keys() {
        return keys;
    }

    public Codec<V> values() {
        return values;
    }

    public Decoder<K> key() {
        return key;
    }

    public Decoder<V> value() {
        return value;
    }

    public Decoder<@Nullable V> nullableValue() {
        return nullableValue;
    }

    boolean areBuiltIn() {
        return builtIn;
    }
}
