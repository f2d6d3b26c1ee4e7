package io.arknet.redis.internal.command;

import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The releases that brought a command or one of its options, to explain an older server's error. Nothing is refused on
 * the strength of it: hosted services report versions that say little about what they run.
 *
 * @param option how a message names the option, or null if the whole command is meant
 * @param releases such as {@code Redis 8.4 or Valkey 9.1}
 */
record Requirement(@Nullable String option, Predicate<CommandSpec<?>> isUsedBy, String releases) {
    /** Whether an argument from this position on is one of the keywords. A value may spell one, which only adds a hint. */
    static Predicate<CommandSpec<?>> keyword(int from, String... keywords) {
        return command -> IntStream.range(from, command.argumentCount())
                .mapToObj(command::keyword)
                .anyMatch(List.of(keywords)::contains);
    }

    /** Whether the command has more arguments than this, counting its name. */
    static Predicate<CommandSpec<?>> longerThan(int arguments) {
        return command -> command.argumentCount() > arguments;
    }

    /** Whether an argument after the key matches the pattern. */
    static Predicate<CommandSpec<?>> argumentLike(String pattern) {
        return command -> IntStream.range(2, command.argumentCount())
                .anyMatch(position -> command.keyword(position).matches(pattern));
    }

    /** What the command needs, if this error is how a server that lacks it would answer; otherwise null. */
    static @Nullable String explain(CommandSpec<?> command, ServerError error) {
        boolean unknownCommand = error == ServerError.UNKNOWN_COMMAND;
        String explanation = null;
        for (Requirement needed : CommandTable.of(command.name()).requirements()) {
            boolean fits = needed.option == null ? unknownCommand : error.means(ServerError.Meaning.BAD_SYNTAX);
            if (fits && needed.isUsedBy.test(command)) {
                // The table lists the oldest first, so the last is the one to meet.
                explanation = command.name() + (needed.option == null ? "" : " " + needed.option) + " needs "
                        + needed.releases;
            }
        }
        return explanation;
    }
}
