package io.arknet.redis.internal.command;

import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One row of the {@link CommandTable}: all that the client knows of a command from its name. */
final class CommandTraits {
    /** For a command that the table lacks. */
    static final CommandTraits UNKNOWN = new CommandTraits("");

    /** For one that a server has described. If that names no key, the first argument may be an index or the like. */
    static final CommandTraits DESCRIBED = new CommandTraits("");

    static {
        DESCRIBED.affinity = 1;
    }

    private final String name;
    private final Set<Trait> flags = EnumSet.noneOf(Trait.class);
    private Map<String, CommandTraits> subcommands = Map.of();
    private KeyPositions keys = KeyPositions.NONE;
    private int affinity;
    private Scope scope = Scope.SHARED;
    private BlockTime.@Nullable Timeout timeout;
    private @Nullable PopEnd popEnd;
    private @Nullable Fanout fanout;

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
        return has(Trait.NAMES_POP_END) ? PopEnd.afterKeys(command) : popEnd;
    }

    @Nullable
    Fanout fanout() {
        return fanout;
    }

    /** Only for the table's initializer. */
    CommandTraits subcommand(String word) {
        subcommands = new HashMap<>(subcommands);
        return subcommands.computeIfAbsent(word, same -> new CommandTraits(name + " " + word));
    }

    /** Fills several rows in at once. Only for the table's initializer. */
    record Rows(List<CommandTraits> rows) {
        Rows is(Trait... traits) {
            for (CommandTraits row : rows) {
                Collections.addAll(row.flags, traits);
            }
            return this;
        }

        Rows keys(KeyPositions positions) {
            for (CommandTraits row : rows) {
                row.keys = positions;
            }
            return this;
        }

        /** The argument at this position is no key, but commands that share it must reach the same cluster node. */
        Rows affinity(int position) {
            for (CommandTraits row : rows) {
                row.affinity = position;
            }
            return this;
        }

        Rows scope(Scope where) {
            for (CommandTraits row : rows) {
                row.scope = where;
            }
            return this;
        }

        Rows blocks(BlockTime.Timeout where) {
            for (CommandTraits row : rows) {
                row.timeout = where;
            }
            return this;
        }

        Rows pops(PopEnd end) {
            for (CommandTraits row : rows) {
                row.popEnd = end;
            }
            return this;
        }

        private Rows fansOut(Fanout how) {
            for (CommandTraits row : rows) {
                row.fanout = how;
            }
            return this;
        }

        Rows split(int argumentsPerKey, Fanout.Merge merge) {
            return fansOut(new Fanout(Fanout.Target.SLOTS, merge, argumentsPerKey));
        }

        Rows broadcast(Fanout.Target target, Fanout.Merge merge) {
            return fansOut(new Fanout(target, merge, 0));
        }
    }
}
