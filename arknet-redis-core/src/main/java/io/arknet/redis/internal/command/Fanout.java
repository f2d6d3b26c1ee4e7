package io.arknet.redis.internal.command;

/**
 * How a cluster runs a command that needs more than one node: who gets it, and how the replies become one.
 *
 * @param argumentsPerKey 0 unless the command is split by slot
 */
public record Fanout(Target target, Merge merge, int argumentsPerKey) {
    public enum Target {
        /** Each slot gets the command for its own keys. */
        SLOTS,
        /** Every primary. */
        PRIMARIES,
        /** Replicas too, for what is not replicated. */
        NODES,
        /** For a question about a node's clients, of which a node that is down has none. */
        REACHABLE_NODES
    }

    public enum Merge {
        /** All give the same reply. */
        FIRST,
        SUM,
        /** The least number in each place of an array. */
        LEAST,
        UNION,
        /** Arrays of the same names, each followed by a number. */
        SUM_BY_NAME,
        /** One element for each key, in the order of the keys. */
        BY_KEY,
        /** One of the replies that are not null. */
        ANY_VALUE,
        /** One of the replies that are not errors. */
        ANY_SUCCESS
    }
}
