package io.arknet.redis.internal.command;

import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import java.util.Set;

/** What a server's error says about the command that got it. */
public final class ServerErrors {
    /** Prefixes that the server gives before it starts a command. */
    private static final Set<String> REFUSALS = Set.of(
            "NOAUTH",
            "NOPERM",
            "READONLY",
            "LOADING",
            "MASTERDOWN",
            "BUSY",
            "OOM",
            "MISCONF",
            "NOREPLICAS",
            "EXECABORT",
            "MOVED",
            "ASK",
            "TRYAGAIN",
            "CLUSTERDOWN",
            "CROSSSLOT");

    private static final String ECHOED_ARGUMENTS = ", with args beginning with";

    private ServerErrors() {}

    public static ServerException exception(String command, String endpoint, String error) {
        String text = withoutArguments(error);
        String message = command + " on " + endpoint + " failed: " + text;
        return new ServerException(text, !provesNotRun(command, error), message, null);
    }

    /** The reply to an unknown command repeats its arguments, which may be a password. */
    public static String withoutArguments(String error) {
        int echo = error.indexOf(ECHOED_ARGUMENTS);
        return echo < 0 ? error : error.substring(0, echo);
    }

    public static boolean provesNotRun(String command, String error) {
        return switch (command) {
            // A script can write and then pass on any error, so only the server's whole sentence is trusted.
            case "EVAL", "EVALSHA", "EVAL_RO", "EVALSHA_RO", "FCALL", "FCALL_RO" ->
                error.equals("NOSCRIPT No matching script. Please use EVAL.")
                        || error.equals("NOSCRIPT No matching script.");
            default ->
                REFUSALS.contains(new Reply.SimpleError(error).prefix())
                        || error.startsWith("ERR unknown command")
                        || error.startsWith("ERR wrong number of arguments");
        };
    }
}
