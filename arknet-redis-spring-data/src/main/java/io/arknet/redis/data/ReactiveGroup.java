package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.bytes;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.result.ScanPage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import org.springframework.data.domain.Range;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveRedisConnection.AbsentByteBufferResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.BooleanResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.ByteBufferResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.CommandResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.KeyScanCommand;
import org.springframework.data.redis.connection.ReactiveRedisConnection.MultiValueResponse;
import org.springframework.data.redis.connection.ReactiveRedisConnection.NumericResponse;
import org.springframework.data.redis.core.Cursor;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The base of a group of Spring's reactive commands. Each is a call of the blocking driver's group {@code G}, which alone
 * knows what to send, and a response made of the result.
 *
 * <p>The commands of one publisher run one after the other, each when the one before has been answered. A null result has
 * no response, unless a method here says otherwise.
 */
abstract class ReactiveGroup<G> {
    final ReactiveSession session;
    private final Function<Session, G> group;

    ReactiveGroup(ReactiveSession session, Function<Session, G> group) {
        this.session = session;
        this.group = group;
    }

    /** @param response also gets a null result, and returns null for no element */
    final <R, O> Mono<O> call(Function<G, @Nullable R> method, Function<@Nullable R, @Nullable O> response) {
        return new ReactiveCall<R, O>(session, on -> method.apply(group.apply(on)), response);
    }

    final <R> Mono<R> mono(Function<G, @Nullable R> method) {
        return this.<R, R>call(method, result -> result);
    }

    /** For a method whose only result is that it worked. */
    final Mono<String> ok(java.util.function.Consumer<G> method) {
        return call(
                on -> {
                    method.accept(on);
                    return null;
                },
                done -> "OK");
    }

    /** Unlike {@code flatMapIterable}, this sends nothing before there is demand, which matters for a pop. */
    final <E> Flux<E> flux(Function<G, @Nullable Iterable<E>> method) {
        return mono(method).flux().concatMap(Flux::fromIterable);
    }

    /** Fetches at most a page ahead of demand. */
    final <T> Flux<T> pages(Function<G, @Nullable Cursor<T>> method) {
        return Flux.defer(() -> {
            @SuppressWarnings("unchecked") // The pages hold what the method's cursor is declared to.
            Pages<?, T> pages = (Pages<?, T>) requireNonNull(
                    session.recording(on -> method.apply(group.apply(on))).recordedPages());
            return fetchAll(pages);
        });
    }

    final <C, R, O> Flux<O> each(
            Publisher<? extends C> commands, BiFunction<G, C, @Nullable R> method, BiFunction<C, R, O> response) {
        return inTurn(
                commands,
                command -> this.<R, O>call(
                        on -> method.apply(on, command),
                        result -> result == null ? null : response.apply(command, result)));
    }

    final <C, R> Flux<CommandResponse<C, R>> values(Publisher<C> commands, BiFunction<G, C, @Nullable R> method) {
        return each(commands, method, CommandResponse::new);
    }

    final <C, N extends Number> Flux<NumericResponse<C, N>> numbers(
            Publisher<? extends C> commands, BiFunction<G, C, @Nullable N> method) {
        return each(commands, method, NumericResponse::new);
    }

    /** A response for each number in the result. */
    final <C> Flux<NumericResponse<C, Long>> eachNumber(
            Publisher<C> commands, BiFunction<G, C, @Nullable Iterable<Long>> method) {
        return inTurn(
                commands,
                command -> flux(on -> method.apply(on, command)).map(number -> new NumericResponse<>(command, number)));
    }

    final <C> Flux<BooleanResponse<C>> booleans(Publisher<C> commands, BiFunction<G, C, @Nullable Boolean> method) {
        return each(commands, method, BooleanResponse::new);
    }

    /** True for each command that worked. */
    final <C> Flux<BooleanResponse<C>> done(Publisher<C> commands, BiConsumer<G, C> method) {
        return inTurn(
                commands,
                command -> ok(on -> method.accept(on, command)).map(ok -> new BooleanResponse<>(command, true)));
    }

    final <C> Flux<ByteBufferResponse<C>> buffers(
            Publisher<? extends C> commands, BiFunction<G, C, byte @Nullable []> method) {
        return each(commands, method, (command, value) -> new ByteBufferResponse<>(command, ByteBuffer.wrap(value)));
    }

    /** As {@link #buffers}, with a response for a null result too. */
    final <C> Flux<ByteBufferResponse<C>> buffersOrAbsent(
            Publisher<C> commands, BiFunction<G, C, byte @Nullable []> method) {
        return inTurn(
                commands,
                command -> this.<byte[], ByteBufferResponse<C>>call(
                        on -> method.apply(on, command),
                        value -> value == null
                                ? new AbsentByteBufferResponse<>(command)
                                : new ByteBufferResponse<>(command, ByteBuffer.wrap(value))));
    }

    @SuppressWarnings("NullAway") // Spring's lists hold nulls, though its types do not say so.
    final <C, E> Flux<MultiValueResponse<C, E>> lists(
            Publisher<C> commands, BiFunction<G, C, @Nullable List<? extends @Nullable E>> method) {
        return each(commands, method, (command, list) -> new MultiValueResponse<>(command, new ArrayList<E>(list)));
    }

    @SuppressWarnings("NullAway") // As above.
    final <C> Flux<MultiValueResponse<C, ByteBuffer>> bufferLists(
            Publisher<C> commands, BiFunction<G, C, @Nullable Collection<? extends byte @Nullable []>> method) {
        return each(
                commands,
                method,
                (command, list) -> new MultiValueResponse<>(command, CommandGroup.each(list, Buffers::wrap)));
    }

    /** Each response holds a flux that sends its command when subscribed to. */
    final <C, E, T> Flux<CommandResponse<C, Flux<T>>> fluxes(
            Publisher<? extends C> commands, BiFunction<G, C, @Nullable Iterable<E>> method, Function<E, T> converter) {
        return deferred(
                commands, command -> flux(on -> method.apply(on, command)).map(converter));
    }

    final <E, T> Flux<CommandResponse<KeyCommand, Flux<T>>> scans(
            Publisher<KeyScanCommand> commands,
            BiFunction<G, KeyScanCommand, @Nullable Cursor<E>> method,
            Function<E, T> converter) {
        Assert.notNull(commands, "The commands are null");
        return Flux.from(commands)
                .map(command -> new CommandResponse<>(
                        command, pages(on -> method.apply(on, command)).map(converter)));
    }

    static <C, P> Flux<CommandResponse<C, P>> deferred(Publisher<? extends C> commands, Function<C, P> publisher) {
        Assert.notNull(commands, "The commands are null");
        return Flux.<C>from(commands).map(command -> new CommandResponse<>(command, publisher.apply(command)));
    }

    static <C, O> Flux<O> inTurn(Publisher<? extends C> commands, Function<C, Publisher<O>> call) {
        Assert.notNull(commands, "The commands are null");
        return Flux.<C>from(commands).concatMap(call);
    }

    static byte[] key(ReactiveRedisConnection.Command command) {
        return bytes(command.getKey());
    }

    /** For a part of a command that Spring's builders let the caller leave out. */
    static <T> T given(@Nullable T part) {
        Assert.notNull(part, "A required part of the command is null");
        return part;
    }

    static long first(Range<Long> indexes) {
        return indexes.getLowerBound().getValue().orElse(0L);
    }

    static long last(Range<Long> indexes) {
        return indexes.getUpperBound().getValue().orElse(-1L);
    }

    private <E, T> Flux<T> fetchAll(Pages<E, T> pages) {
        Function<String, Mono<ScanPage<E>>> fetch = cursor -> new ReactiveCall<ScanPage<E>, ScanPage<E>>(
                session, on -> on.callUnreported(pages.at(cursor)), page -> page);
        return fetch.apply(ScanPage.START)
                .expand(page -> page.isLast() ? Mono.empty() : fetch.apply(page.cursor()))
                .concatMapIterable(pages::items, 1);
    }
}
