package io.arknet.redis;

import io.arknet.redis.internal.command.Codecs;

/**
 * The typed commands as values that have not run: for a {@linkplain CommandRunner#load bulk load}, or a library that
 * decides later where a command goes. Any view's {@code call} takes them. Thread-safe; make one and keep it.
 *
 * <pre>{@code
 * Command<Long> count = Commands.utf8().incr("visits");
 * long visits = client.call(count);
 * }</pre>
 *
 * <p>For a command that is not here, use {@link Command#builder}.
 *
 * @param <K> keys, hash fields and channels
 * @param <V> values and members
 */
public final class Commands<K, V> extends CommandMethods<K, V> {
    private static final Commands<String, String> UTF8 = new Commands<>(Codecs.UTF8);

    private Commands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Commands on text. */
    public static Commands<String, String> utf8() {
        return UTF8;
    }

    public static <V> Commands<String, V> of(Codec<V> values) {
        return of(Codec.utf8(), values);
    }

    public static <K, V> Commands<K, V> of(Codec<K> keys, Codec<V> values) {
        return new Commands<>(new Codecs<>(keys, values));
    }
}
