package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.bytes;

import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.data.redis.connection.ReactiveClusterNumberCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.util.NumberUtils;
import reactor.core.publisher.Flux;

/** Reactive commands on counters. A result has the type of its increment. */
final class ReactiveNumberGroup extends ReactiveGroup<Session> implements ReactiveClusterNumberCommands {
    ReactiveNumberGroup(ReactiveSession session) {
        super(session, on -> on);
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> incr(Publisher<KeyCommand> commands) {
        return numbers(commands, (on, command) -> new StringGroup(on).incr(key(command)));
    }

    @Override
    public Flux<NumericResponse<KeyCommand, Long>> decr(Publisher<KeyCommand> commands) {
        return numbers(commands, (on, command) -> new StringGroup(on).decr(key(command)));
    }

    @Override
    public <T extends Number> Flux<NumericResponse<IncrByCommand<T>, T>> incrBy(Publisher<IncrByCommand<T>> commands) {
        return counters(commands, IncrByCommand::getValue, (on, command) -> {
            Number by = given(command.getValue());
            if (isReal(by)) {
                return new StringGroup(on).incrBy(key(command), by.doubleValue());
            }
            return new StringGroup(on).incrBy(key(command), by.longValue());
        });
    }

    @Override
    public <T extends Number> Flux<NumericResponse<DecrByCommand<T>, T>> decrBy(Publisher<DecrByCommand<T>> commands) {
        return counters(commands, DecrByCommand::getValue, (on, command) -> {
            Number by = given(command.getValue());
            if (isReal(by)) {
                return new StringGroup(on).incrBy(key(command), -by.doubleValue());
            }
            return new StringGroup(on).decrBy(key(command), by.longValue());
        });
    }

    @Override
    public <T extends Number> Flux<NumericResponse<HIncrByCommand<T>, T>> hIncrBy(
            Publisher<HIncrByCommand<T>> commands) {
        return counters(commands, HIncrByCommand::getValue, (on, command) -> {
            Number by = given(command.getValue());
            byte[] field = bytes(command.getField());
            if (isReal(by)) {
                return new HashGroup(on).hIncrBy(key(command), field, by.doubleValue());
            }
            return new HashGroup(on).hIncrBy(key(command), field, by.longValue());
        });
    }

    @SuppressWarnings("unchecked") // The class is that of a T.
    private <C, T extends Number> Flux<NumericResponse<C, T>> counters(
            Publisher<C> commands,
            Function<C, @Nullable T> increment,
            BiFunction<Session, C, @Nullable Number> method) {
        return each(
                commands,
                method,
                (command, total) -> new NumericResponse<>(command, (T) NumberUtils.convertNumberToTargetClass(
                        total, given(increment.apply(command)).getClass())));
    }

    private static boolean isReal(Number increment) {
        return increment instanceof Double || increment instanceof Float;
    }
}
