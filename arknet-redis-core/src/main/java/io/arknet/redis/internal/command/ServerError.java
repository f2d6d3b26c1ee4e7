package io.arknet.redis.internal.command;

import io.arknet.redis.internal.resp.ReplyReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The server's errors that mean something to the client, by how their text begins. The first match counts. A script can
 * return any of them after it has written; {@link ServerErrors#provesNotRun} allows for that.
 */
public enum ServerError {
    MOVED("MOVED", Meaning.NOT_RUN, Meaning.REDIRECT, Meaning.NAMES_NODE, Meaning.RETRYABLE),
    ASK("ASK", Meaning.NOT_RUN, Meaning.REDIRECT, Meaning.NAMES_NODE, Meaning.RETRYABLE),
    TRYAGAIN("TRYAGAIN", Meaning.NOT_RUN, Meaning.REDIRECT, Meaning.RETRYABLE, Meaning.TEMPORARY),
    CLUSTERDOWN("CLUSTERDOWN", Meaning.NOT_RUN, Meaning.REDIRECT, Meaning.RETRYABLE, Meaning.TEMPORARY),
    LOADING("LOADING", Meaning.NOT_RUN, Meaning.RETRYABLE, Meaning.TEMPORARY),
    MASTERDOWN("MASTERDOWN", Meaning.NOT_RUN, Meaning.RETRYABLE, Meaning.TEMPORARY, Meaning.FROM_REPLICA),
    READONLY("READONLY", Meaning.NOT_RUN, Meaning.RETRYABLE, Meaning.FROM_REPLICA),
    /** The server became a replica while the command was blocked. */
    UNBLOCKED_BY_DEMOTION("UNBLOCKED force unblock", Meaning.NOT_RUN, Meaning.RETRYABLE, Meaning.FROM_REPLICA),
    /** Any other end of a block that took nothing, such as by {@code CLIENT UNBLOCK}. */
    UNBLOCKED("UNBLOCKED", Meaning.NOT_RUN),
    BUSY("BUSY", Meaning.NOT_RUN, Meaning.TEMPORARY),
    NOAUTH("NOAUTH", Meaning.NOT_RUN, Meaning.BAD_LOGIN),
    WRONGPASS("WRONGPASS", Meaning.BAD_LOGIN),
    NOPERM("NOPERM", Meaning.NOT_RUN),
    /** Protected mode. */
    DENIED("DENIED"),
    TOO_MANY_CLIENTS("ERR max number of clients"),
    OOM("OOM", Meaning.NOT_RUN),
    MISCONF("MISCONF", Meaning.NOT_RUN),
    NOREPLICAS("NOREPLICAS", Meaning.NOT_RUN),
    EXECABORT("EXECABORT", Meaning.NOT_RUN),
    CROSSSLOT("CROSSSLOT", Meaning.NOT_RUN),
    UNKNOWN_COMMAND("ERR unknown command", Meaning.NOT_RUN),
    WRONG_ARITY("ERR wrong number of arguments", Meaning.NOT_RUN, Meaning.BAD_SYNTAX),
    UNKNOWN_SUBCOMMAND("ERR unknown subcommand", Meaning.BAD_SYNTAX),
    /** Before Redis 7. */
    UNKNOWN_SUBCOMMAND_OR_ARITY("ERR Unknown subcommand", Meaning.BAD_SYNTAX),
    SYNTAX("ERR syntax error", Meaning.BAD_SYNTAX),
    SYNTAX_WITH_USAGE("ERR syntax error.", Meaning.BAD_SYNTAX),
    // An option that the server lacks is read as the ID or the number that comes after the options.
    NOT_A_STREAM_ID("ERR Invalid stream ID", Meaning.BAD_SYNTAX),
    NOT_A_FLOAT("ERR value is not a valid float", Meaning.BAD_SYNTAX),
    /** {@code COMMAND GETKEYS} was asked about a command that has none. */
    NO_KEY_ARGUMENTS("ERR The command has no key arguments", Meaning.NO_KEYS),
    /** {@code COMMAND GETKEYS} found no key among the arguments. */
    INVALID_ARGUMENTS("ERR Invalid arguments specified", Meaning.NO_KEYS),
    /** {@code COMMAND GETKEYS} was asked about a command that the server will reject. */
    INVALID_ARITY("ERR Invalid number of arguments specified", Meaning.NO_KEYS),
    NOSCRIPT("NOSCRIPT", Meaning.NEEDS_SOURCE),
    /** There was no script to kill. */
    NOTBUSY("NOTBUSY"),
    // The client does nothing about these, but listeners may name them.
    BUSYGROUP("BUSYGROUP"),
    BUSYKEY("BUSYKEY"),
    INVALIDOBJ("INVALIDOBJ"),
    IOERR("IOERR"),
    NOGROUP("NOGROUP"),
    NOPROTO("NOPROTO"),
    REDIRECT("REDIRECT"),
    UNKILLABLE("UNKILLABLE"),
    WRONGTYPE("WRONGTYPE"),
    /** Any other error. */
    OTHER("");

    public enum Meaning {
        /** The command changed and took nothing. */
        NOT_RUN,
        /** A cluster node does not serve the command's keys now. */
        REDIRECT,
        /** Its text ends in a slot and the node to go to. */
        NAMES_NODE,
        /** The command is worth sending again, later or to another node. */
        RETRYABLE,
        /** The server is well, but has forgotten a script, which can go again at once with its source. */
        NEEDS_SOURCE,
        /** The same server will stop saying it without anybody's help. */
        TEMPORARY,
        /** Only a replica says it. */
        FROM_REPLICA,
        BAD_LOGIN,
        /** The server could not parse the arguments, perhaps because it predates an option. */
        BAD_SYNTAX,
        /** The command that was asked about would touch no key. */
        NO_KEYS
    }

    private static final List<ServerError> ALL = List.of(values());

    private final String beginning;
    private final String prefix;
    private final int meanings;

    ServerError(String beginning, Meaning... meanings) {
        this.beginning = beginning;
        this.prefix = beginning.split(" ", 2)[0];
        int bits = 0;
        for (Meaning meaning : meanings) {
            bits |= bit(meaning);
        }
        this.meanings = bits;
    }

    public static ServerError of(String text) {
        for (ServerError error : ALL) {
            int end = error.beginning.length();
            if (text.startsWith(error.beginning) && (text.length() == end || text.charAt(end) == ' ')) {
                return error;
            }
        }
        return OTHER;
    }

    /** Whether one of these errors begins with the word. */
    public static boolean isPrefix(String word) {
        for (ServerError error : ALL) {
            if (error != OTHER && error.prefix.equals(word)) {
                return true;
            }
        }
        return false;
    }

    /** Looks at a whole reply without consuming it. Null if it is not an error. */
    public static @Nullable ServerError in(ReplyReader reply) {
        ServerError error = reply.isError() ? of(reply.text()) : null;
        reply.rewind();
        return error;
    }

    public boolean means(Meaning meaning) {
        return (meanings & bit(meaning)) != 0;
    }

    /** Whether, as the reply to {@code EXEC}, it shows that the server has left the transaction. */
    public boolean discardsTransaction() {
        return this == EXECABORT || this == CROSSSLOT || means(Meaning.REDIRECT);
    }

    /** The first word of its text. */
    public String prefix() {
        return prefix;
    }

    @SuppressWarnings("EnumOrdinal") // The bits never leave this class.
    private static int bit(Meaning meaning) {
        return 1 << meaning.ordinal();
    }
}
