package io.arknet.redis.internal.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import java.util.List;

/**
 * A channel, pattern or shard channel.
 *
 * @param name its bytes as one character each, which makes them a map key
 */
public record Topic(Kind kind, String name) {
    /** Each kind has its own namespace, and its own prefix to commands and messages. */
    public enum Kind {
        CHANNEL(""),
        PATTERN("P"),
        SHARD("S");

        private final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    public Topic(Kind kind, byte[] name) {
        this(kind, new String(name, ISO_8859_1));
    }

    /** One topic to a command, so that each gets exactly one confirmation or one error. */
    CommandSpec<?> command(String verb) {
        return CommandSpec.raw(
                List.of((kind.prefix + verb).getBytes(ISO_8859_1), name.getBytes(ISO_8859_1)), Codec.bytes());
    }
}
