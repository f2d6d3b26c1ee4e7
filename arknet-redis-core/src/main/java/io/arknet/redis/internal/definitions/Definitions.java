package io.arknet.redis.internal.definitions;

import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import org.jspecify.annotations.Nullable;

/**
 * The base of a group of commands.
 *
 * <p>Each public method of a subclass returns a {@code Command} and becomes a method of every view, with the same
 * name, parameters and Javadoc. The literals given to {@link #read} and {@link #write} become {@code CommandNames}.
 * A command that has nothing to do for an empty collection returns {@code Decoders.unsent}, and is then not sent.
 * Its traits, such as whether it blocks or can be cached, go in {@code CommandTable}, which raw calls use too.
 */
abstract class Definitions<K, V> {
    final Codecs<K, V> codecs;

    Definitions(Codecs<K, V> codecs) {
        this.codecs = codecs;
    }

    /** Starts a command that the server flags as {@code readonly}. */
    final Arguments<K, V> read(String name) {
        return write(name).readOnly();
    }

    final Arguments<K, V> read(String name, String subcommand) {
        return read(name).arg(subcommand);
    }

    /** Starts any other command. */
    final Arguments<K, V> write(String name) {
        return Arguments.ofDefinition(codecs, name);
    }

    final Arguments<K, V> write(String name, String subcommand) {
        return write(name).arg(subcommand);
    }

    final Decoder<K> key() {
        return codecs.key();
    }

    final Decoder<V> value() {
        return codecs.value();
    }

    final Decoder<@Nullable V> nullableValue() {
        return codecs.nullableValue();
    }
}
