package io.arknet.redis;

import io.arknet.redis.internal.call.CommandExecutor;
import java.lang.reflect.Field;
import java.util.function.Consumer;

/** The views of a client or lease, with every command shown to an observer on its way out. */
public final class RecordingViews extends CommandRunner {
    public RecordingViews(CommandRunner target, Consumer<Command<?>> observer) {
        super(observed(executorOf(target), observer));
    }

    private static CommandExecutor observed(CommandExecutor executor, Consumer<Command<?>> observer) {
        return executor.withSink(request -> {
            for (int i = 0; i < request.size(); i++) {
                observer.accept(request.command(i));
            }
            executor.sink().submit(request);
        });
    }

    private static CommandExecutor executorOf(CommandRunner runner) {
        try {
            Field field = CommandRunner.class.getDeclaredField("executor");
            field.setAccessible(true);
            return (CommandExecutor) field.get(runner);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }
}
