package io.arknet.redis.internal.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.Codec;
import io.arknet.redis.internal.command.CommandSpec;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A channel, pattern or shard channel.
 *
 * @param name its bytes as one character each, which makes them a map key
 */
record Topic(Kind kind, String name) {
    private static final Pattern KEYSPACE = Pattern.compile("__key(space|event|\\*)");

    /** Each kind has its own namespace, and its own prefix to commands and messages. */
    enum Kind {
        CHANNEL(""),
        PATTERN("P"),
        SHARD("S");

        private final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    Topic(Kind kind, byte[] name) {
        this(kind, new String(name, ISO_8859_1));
    }

    byte[] bytes() {
        return name.getBytes(ISO_8859_1);
    }

    boolean isKeyspaceNotification() {
        return KEYSPACE.matcher(name).lookingAt();
    }

    /** One topic to a command, so that each gets exactly one confirmation or one error. */
    static List<CommandSpec<?>> commands(String verb, List<Topic> topics) {
        return topics.stream().<CommandSpec<?>>map(topic -> topic.command(verb)).toList();
    }

    private CommandSpec<?> command(String verb) {
        return CommandSpec.raw(List.of((kind.prefix + verb).getBytes(ISO_8859_1), bytes()), Codec.bytes());
    }
}
