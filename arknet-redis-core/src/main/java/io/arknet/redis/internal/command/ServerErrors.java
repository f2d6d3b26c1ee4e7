package io.arknet.redis.internal.command;

import io.arknet.redis.ServerException;
import java.util.Set;
import java.util.regex.Pattern;

/** What a server's error says about the command that got it. */
public final class ServerErrors {
    private static final Set<String> MISSING_SCRIPT =
            Set.of("NOSCRIPT No matching script. Please use EVAL.", "NOSCRIPT No matching script.");

    /** An unknown command's arguments, a whole command line given as its name, and a rejected ACL rule. */
    private static final Pattern ECHOED_ARGUMENTS = Pattern.compile(
            ", with args beginning with.*|(?<=unknown command) ['`][^'`]*\\s.*|(?<=SETUSER modifier) '.*'(?=: )",
            Pattern.DOTALL);

    private ServerErrors() {}

    public static ServerException exception(CommandSpec<?> command, String endpoint, String error) {
        String text = withoutArguments(error);
        String message = command.name() + " on " + endpoint + " failed: " + text;
        String needed = CommandReleases.explain(command, ServerError.of(text));
        if (needed != null) {
            message += " (" + needed + ")";
        }
        if (ServerError.of(text) == ServerError.MOVED) {
            message +=
                    " (another cluster node has the key; if this client has a host and port, set cluster.nodes instead)";
        }
        return new ServerException(text, !provesNotRun(command.name(), error), message, null);
    }

    /** Leaves out what the server repeats of a command where that may be a password. */
    public static String withoutArguments(String error) {
        return ECHOED_ARGUMENTS.matcher(error).replaceFirst("");
    }

    /** Whether a cluster node gives this for keys that it does not serve now. */
    public static boolean isRedirect(String error) {
        return ServerError.of(error).means(ServerError.Meaning.REDIRECT);
    }

    /** Whether the same server will stop saying this without anybody's help. */
    public static boolean isTemporary(String error) {
        return ServerError.of(error).means(ServerError.Meaning.TEMPORARY);
    }

    public static boolean provesNotRun(String command, String error) {
        CommandTraits traits = CommandTable.of(command);
        if (traits.has(Trait.SCRIPT)) {
            // A script can write and then pass on any error, so only the server's whole sentence for a missing
            // script is trusted.
            return traits.has(Trait.BY_DIGEST) && MISSING_SCRIPT.contains(error);
        }
        return ServerError.of(error).means(ServerError.Meaning.NOT_RUN);
    }
}
