package io.arknet.redis.internal.command;

import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One row of the {@link CommandTable}: all that the client knows of a command from its name. */
final class CommandTraits {
    /** For a command that the table lacks. */
    static final CommandTraits UNKNOWN = new CommandTraits("");

    /** For one that a server has described. If that names no key, the first argument may be an index or the like. */
    static final CommandTraits DESCRIBED = new CommandTraits("").affinity(1);

    private final String name;
    private final Set<Trait> flags = EnumSet.noneOf(Trait.class);
    private Map<String, CommandTraits> subcommands = Map.of();
    private KeyPositions keys = KeyPositions.NONE;
    private int affinity;
    private Scope scope = Scope.SHARED;
    private BlockTime.@Nullable Timeout timeout;
    private Function<CommandSpec<?>, @Nullable PopEnd> popEnd = command -> null;
    private @Nullable Fanout fanout;
    private final List<Requirement> requirements = new ArrayList<>();

    CommandTraits(String name) {
        this.name = name;
    }

    /** With the subcommand, if that has a row of its own. */
    String name() {
        return name;
    }

    /** The row for these arguments: the subcommand's if it has one, and otherwise this. */
    CommandTraits resolve(byte[][] arguments, int count) {
        return subcommands.isEmpty() || count < 2
                ? this
                : subcommands.getOrDefault(CommandSpec.firstWord(arguments[1]), this);
    }

    boolean has(Trait trait) {
        return flags.contains(trait);
    }

    KeyPositions keys() {
        return keys;
    }

    int affinity() {
        return affinity;
    }

    Scope scope() {
        return scope;
    }

    BlockTime.@Nullable Timeout timeout() {
        return timeout;
    }

    @Nullable
    PopEnd popEndOf(CommandSpec<?> command) {
        return popEnd.apply(command);
    }

    @Nullable
    Fanout fanout() {
        return fanout;
    }

    List<Requirement> requirements() {
        return requirements;
    }

    // The rest fills a row in, and is only for the table's initializer.

    CommandTraits subcommand(String word) {
        subcommands = new HashMap<>(subcommands);
        return subcommands.computeIfAbsent(word, same -> new CommandTraits(name + " " + word));
    }

    CommandTraits is(Trait... traits) {
        Collections.addAll(flags, traits);
        return this;
    }

    CommandTraits keys(KeyPositions positions) {
        keys = positions;
        return this;
    }

    /** The argument at this position is no key, but commands that share it must reach the same cluster node. */
    CommandTraits affinity(int position) {
        affinity = position;
        return this;
    }

    CommandTraits needs(Requirement requirement) {
        requirements.add(requirement);
        return this;
    }

    CommandTraits scope(Scope where) {
        scope = where;
        return this;
    }

    CommandTraits blocks(BlockTime.Timeout where) {
        timeout = where;
        return this;
    }

    CommandTraits pops(Function<CommandSpec<?>, @Nullable PopEnd> end) {
        popEnd = end;
        return this;
    }

    CommandTraits split(int argumentsPerKey, Fanout.Merge merge) {
        fanout = new Fanout(Fanout.Target.SLOTS, merge, argumentsPerKey);
        return this;
    }

    CommandTraits broadcast(Fanout.Target target, Fanout.Merge merge) {
        fanout = new Fanout(target, merge, 0);
        return this;
    }
}
