package io.arknet.redis.internal.command;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.resp.BuiltInCodecs;
import io.arknet.redis.internal.resp.ReplyReader;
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
        this.key = in -> read(in, keys, false);
        this.value = in -> read(in, values, false);
        this.nullableValue = in -> in.skipNull() ? null : read(in, values, true);
        this.builtIn = BuiltInCodecs.includes(keys) && BuiltInCodecs.includes(values);
    }

    private static <T> T read(ReplyReader in, Codec<T> codec, boolean positional) {
        return in.defersCodecs() ? Encoded.inPlaceOf(in.bulk(Codec.bytes()), codec, positional) : in.bulk(codec);
    }

    /** Reads nothing, and gives a key that the caller named as if the reply had named it. */
    public Decoder<K> given(K named) {
        return in -> in.defersCodecs() ? Encoded.inPlaceOf(keys.encode(named), keys, false) : named;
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
