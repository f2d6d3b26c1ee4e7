package io.arknet.redis;

import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Decoders;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A command and how to read its reply: an immutable value that can run any number of times, through any view.
 *
 * <p>{@link #of} makes a raw command, whose result is the {@link Reply} as sent, server errors included. {@link
 * #builder} makes a typed one, for a module for example, which throws them as a {@link ServerException}. {@link Commands}
 * makes those that the views have. Only the client implements this, and it may gain methods.
 */
public interface Command<T extends @Nullable Object> {
    /** The name in upper case, such as {@code GET}. */
    String name();

    /** A copy of everything that is sent, the name first. */
    List<byte[]> arguments();

    /** Which of the {@link #arguments()} are keys. A raw command declares none. */
    List<Integer> keyPositions();

    /** Whether the command is declared to read data and change none. */
    boolean isReadOnly();

    /** A copy of the keys by which a cluster routes it: those declared or, if none are, those that the client knows of. */
    List<byte[]> keyArguments();

    /** Whether it may change data. False only where the client knows better, also for a raw command. */
    boolean mayWrite();

    /** Whether it changes its connection's state, as {@code SELECT} does, and so runs only on a {@link Lease}. */
    boolean needsLease();

    /** Whether the server may hold it until something happens, as it does {@code BLPOP}. */
    boolean mayBlock();

    /** Whether it waits for its connection's writes to reach replicas or the disk, as {@code WAIT} does. */
    boolean awaitsDurability();

    /**
     * The same arguments with another way to read the reply, as for {@link Builder#build}. The new command throws a
     * server's error, and is sent even if it was given an empty collection.
     */
    <R extends @Nullable Object> Command<R> decodedBy(Function<Reply, R> decoder);

    /** The same command, no longer {@linkplain #isReadOnly declared read-only}, so that no replica answers it. */
    Command<T> onPrimary();

    /** A raw command from text, sent as UTF-8. Each string is one argument, whatever it holds. */
    static Command<Reply> of(String... arguments) {
        return CommandSpec.raw(Arrays.asList(arguments), Codec.utf8());
    }

    /** A raw command from binary-safe arguments, which are copied. */
    static Command<Reply> of(List<byte[]> arguments) {
        return CommandSpec.raw(arguments, Codec.bytes());
    }

    /** Starts a typed command. A subcommand is its first argument. */
    static Builder builder(String name) {
        return new Builder(name);
    }

    /** Collects a typed command's arguments in the order that they are sent. */
    final class Builder {
        private final Arguments<byte[], byte[]> arguments;

        private Builder(String name) {
            arguments = new Arguments<>(new Codecs<>(Codec.bytes(), Codec.bytes()), name);
        }

        public Builder key(String key) {
            return key(Codec.utf8(), key);
        }

        /** A key as it is sent, which is copied. */
        public Builder key(byte[] key) {
            arguments.key(key);
            return this;
        }

        public <K> Builder key(Codec<K> codec, K key) {
            arguments.key(codec.encode(key));
            return this;
        }

        public Builder arg(String text) {
            arguments.arg(text);
            return this;
        }

        public Builder arg(long number) {
            arguments.arg(number);
            return this;
        }

        public Builder arg(double number) {
            arguments.arg(number);
            return this;
        }

        /** Bytes as they are sent, which are copied. */
        public Builder arg(byte[] bytes) {
            arguments.value(bytes);
            return this;
        }

        /** A keyword, or nothing if it is not present. */
        public Builder flag(String keyword, boolean present) {
            arguments.flag(keyword, present);
            return this;
        }

        public <V> Builder arg(Codec<V> codec, V value) {
            arguments.value(codec.encode(value));
            return this;
        }

        /** Declares that the command reads data and changes none. */
        public Builder readOnly() {
            arguments.readOnly();
            return this;
        }

        /**
         * Declares that the server may hold the command this long, or for ever if zero, so that it gets a connection
         * of its own. Redis's own blocking commands are recognised without this.
         */
        public Builder blocksFor(Duration time) {
            arguments.blocksFor(time);
            return this;
        }

        /** Finishes the command. The decoder gets any reply but an error; it runs where a {@link Codec}'s does. */
        public <T extends @Nullable Object> Command<T> build(Function<Reply, T> decoder) {
            return arguments.returnsByUser(Decoders.byUser(decoder));
        }
    }
}
