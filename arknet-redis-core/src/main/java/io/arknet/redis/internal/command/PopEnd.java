package io.arknet.redis.internal.command;

import org.jspecify.annotations.Nullable;

/** The end of a list or sorted set from which a blocking pop removes elements that then exist only in its reply. */
public enum PopEnd {
    LEFT,
    RIGHT,
    MIN,
    MAX;

    /** The end named after the counted keys of {@code BLMPOP} or {@code BZMPOP}, or null if there is none. */
    static @Nullable PopEnd afterKeys(CommandSpec<?> command) {
        int position = command.traits().keys().in(command).max().orElse(command.argumentCount()) + 1;
        for (PopEnd end : values()) {
            if (position < command.argumentCount() && end.name().equals(command.keyword(position))) {
                return end;
            }
        }
        return null;
    }
}
