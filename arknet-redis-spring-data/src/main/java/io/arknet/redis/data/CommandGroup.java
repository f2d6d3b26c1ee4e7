package io.arknet.redis.data;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.Commands;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.RedisSystemException;

/**
 * The base of a group of Spring's commands, each of which is a command of ours and a conversion of its result. In a
 * pipeline or transaction every call returns null, and the converted result comes with the others.
 *
 * <p>The reactive driver calls the same methods on a {@link RecordingSession}. So each method hands its session one thing:
 * a command with its converter, a scan, or a step that blocks. It does nothing with what the session returns.
 */
abstract class CommandGroup {
    static final Commands<byte[], byte[]> COMMANDS = Commands.of(Codec.bytes(), Codec.bytes());

    final Session session;

    CommandGroup(Session session) {
        this.session = session;
    }

    final <T extends @Nullable Object> @Nullable T call(Supplier<Command<T>> command) {
        return session.call(build(command), result -> result);
    }

    final <T extends @Nullable Object, R extends @Nullable Object> @Nullable R call(
            Supplier<Command<T>> command, Function<T, R> converter) {
        return session.call(build(command), converter);
    }

    /** For a command whose only result is that it worked. */
    final <T extends @Nullable Object> @Nullable Boolean callForTrue(Supplier<Command<T>> command) {
        return call(command, done -> true);
    }

    /** For a void method that has "OK" among a pipeline's or transaction's results. */
    final <T extends @Nullable Object> void callForOk(Supplier<Command<T>> command) {
        call(command, done -> "OK");
    }

    /** For a void method that has nothing there. */
    final <T extends @Nullable Object> @Nullable T callUnreported(Supplier<Command<T>> command) {
        return session.callUnreported(build(command));
    }

    /**
     * Makes a command, which does nothing but read the caller's arguments. Spring's callers expect a null one to be an
     * illegal argument, and a value that the server would refuse to fail as if it had.
     */
    static <T extends @Nullable Object> Command<T> build(Supplier<Command<T>> command) {
        try {
            return command.get();
        } catch (NullPointerException e) {
            throw new IllegalArgumentException("An argument is null, or holds a null", e);
        } catch (IllegalArgumentException | ArithmeticException e) {
            throw new RedisSystemException(String.valueOf(e.getMessage()), e);
        }
    }

    /** A list of converted elements that the caller may change. */
    static <T extends @Nullable Object, R extends @Nullable Object> List<R> each(
            Collection<T> elements, Function<T, R> converter) {
        List<R> converted = new ArrayList<>(elements.size());
        elements.forEach(element -> converted.add(converter.apply(element)));
        return converted;
    }
}
