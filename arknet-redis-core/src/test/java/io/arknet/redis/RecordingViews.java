package io.arknet.redis;

import io.arknet.redis.internal.call.CommandExecutor;
import java.lang.reflect.Field;
import java.util.function.Consumer;

/** The views of a client or lease, with every command shown to an observer on its way out. */
public final class RecordingViews extends CommandRunner {
    public RecordingViews(CommandRunner target, Consumer<Command<?>> observer) {
        super(observed(callerOf(target), observer));
    }

    private static CommandExecutor observed(CommandExecutor caller, Consumer<Command<?>> observer) {
        return caller.withSink(request -> {
            for (int i = 0; i < request.size(); i++) {
                observer.accept(request.command(i));
            }
            caller.sink().submit(request);
        });
    }

    private static CommandExecutor callerOf(CommandRunner runner) {
        try {
            Field field = CommandRunner.class.getDeclaredField("executor");
            field.setAccessible(true);
            return (CommandExecutor) field.get(runner);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
