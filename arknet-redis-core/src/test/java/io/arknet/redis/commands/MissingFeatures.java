package io.arknet.redis.commands;

import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestExecutionExceptionHandler;

/**
 * Skips a test from the point where the client says that a command needs a later release than the server's. So every
 * older server also checks those messages: a failure that names no release, or one that the server meets, stays a failure.
 */
final class MissingFeatures implements TestExecutionExceptionHandler {
    private static final Pattern NEEDS = Pattern.compile("\\(([^()]+) needs ((?:Redis|Valkey) [^()]+)\\)");

    @Override
    public void handleTestExecutionException(ExtensionContext context, Throwable failure) throws Throwable {
        Matcher needs = NEEDS.matcher(String.valueOf(failure.getMessage()));
        if (needs.find()) {
            TypedCommandTest test = (TypedCommandTest) context.getRequiredTestInstance();
            test.sent.clear(); // The server cannot find the keys beside an option that it lacks.
            test.version().assume(needs.group(2), needs.group(1));
        }
        throw failure;
    }
}
