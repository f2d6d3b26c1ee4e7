package io.arknet.redis;

import io.arknet.redis.internal.call.Batch;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.command.Codecs;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ways to run commands, which a {@link RedisClient} and a {@link Lease} have in common. Thread-safe.
 *
 * <p>Each typed view comes in three forms: for text, for text keys with other values, and for other keys too.
 */
public abstract class CommandRunner {
    private final CommandExecutor executor;
    // Made on first use, since their classes are large. They are immutable, so a race only makes a second.
    private @Nullable RedisCommands<String, String> sync;
    private @Nullable RedisAsyncCommands<String, String> async;

    CommandRunner(CommandExecutor executor) {
        this.executor = executor;
    }

    /** Typed commands that wait. */
    public RedisCommands<String, String> sync() {
        RedisCommands<String, String> view = sync;
        if (view == null) {
            sync = view = new RedisCommands<>(executor, Codecs.UTF8);
        }
        return view;
    }

    public <V> RedisCommands<String, V> sync(Codec<V> values) {
        return sync(Codec.utf8(), values);
    }

    public <K, V> RedisCommands<K, V> sync(Codec<K> keys, Codec<V> values) {
        return new RedisCommands<>(executor, new Codecs<>(keys, values));
    }

    /** Typed commands that return futures. */
    public RedisAsyncCommands<String, String> async() {
        RedisAsyncCommands<String, String> view = async;
        if (view == null) {
            async = view = new RedisAsyncCommands<>(executor, Codecs.UTF8);
        }
        return view;
    }

    public <V> RedisAsyncCommands<String, V> async(Codec<V> values) {
        return async(Codec.utf8(), values);
    }

    public <K, V> RedisAsyncCommands<K, V> async(Codec<K> keys, Codec<V> values) {
        return new RedisAsyncCommands<>(executor, new Codecs<>(keys, values));
    }

    /** Typed commands that return Reactor's publishers. */
    public RedisReactiveCommands<String, String> reactive() {
        return new RedisReactiveCommands<>(executor, Codecs.UTF8);
    }

    public <V> RedisReactiveCommands<String, V> reactive(Codec<V> values) {
        return reactive(Codec.utf8(), values);
    }

    public <K, V> RedisReactiveCommands<K, V> reactive(Codec<K> keys, Codec<V> values) {
        return new RedisReactiveCommands<>(executor, new Codecs<>(keys, values));
    }

    /** Starts a batch whose commands run in order, in one round trip. Others' commands may run between them. */
    public RedisBatch<String, String> pipeline() {
        return new RedisBatch<>(executor, Codecs.UTF8, false);
    }

    public <V> RedisBatch<String, V> pipeline(Codec<V> values) {
        return pipeline(Codec.utf8(), values);
    }

    public <K, V> RedisBatch<K, V> pipeline(Codec<K> keys, Codec<V> values) {
        return new RedisBatch<>(executor, new Codecs<>(keys, values), false);
    }

    /** Starts a batch that runs between {@code MULTI} and {@code EXEC}. Only {@code WATCH} needs a lease. */
    public RedisBatch<String, String> transaction() {
        return new RedisBatch<>(executor, Codecs.UTF8, true);
    }

    public <V> RedisBatch<String, V> transaction(Codec<V> values) {
        return transaction(Codec.utf8(), values);
    }

    public <K, V> RedisBatch<K, V> transaction(Codec<K> keys, Codec<V> values) {
        return new RedisBatch<>(executor, new Codecs<>(keys, values), true);
    }

    /** Runs a raw command, one string for each argument. A server's error is a reply here, not an exception. */
    public Reply call(String... arguments) {
        return call(Command.of(arguments));
    }

    public <T extends @Nullable Object> T call(Command<T> command) {
        return executor.run(command);
    }

    /** Runs a command with this as its whole deadline. */
    public <T extends @Nullable Object> T call(Command<T> command, Duration timeout) {
        return executor.withTimeout(timeout).run(command);
    }

    /** As {@link #call(String...)}, without waiting. */
    public RedisFuture<Reply> callAsync(String... arguments) {
        return callAsync(Command.of(arguments));
    }

    public <T extends @Nullable Object> RedisFuture<T> callAsync(Command<T> command) {
        return executor.submit(command);
    }

    public <T extends @Nullable Object> RedisFuture<T> callAsync(Command<T> command, Duration timeout) {
        return executor.withTimeout(timeout).submit(command);
    }

    /**
     * Runs a pipeline of raw commands, of any length, and returns their replies in order.
     *
     * @throws PipelineException with the replies that arrived before the failure
     */
    public List<Reply> callAll(List<Command<Reply>> commands) {
        return runAll(executor, commands);
    }

    public List<Reply> callAll(List<Command<Reply>> commands, Duration timeout) {
        return runAll(executor.withTimeout(timeout), commands);
    }

    /** As {@link #callAll(List)}, without waiting. */
    public RedisFuture<List<Reply>> callAllAsync(List<Command<Reply>> commands) {
        return submitAll(executor, commands);
    }

    public RedisFuture<List<Reply>> callAllAsync(List<Command<Reply>> commands, Duration timeout) {
        return submitAll(executor.withTimeout(timeout), commands);
    }

    /**
     * Runs any number of commands in order, in bounded memory, and drops their results. It takes up to 32,768 commands
     * or 4 MiB from the iterator at a time, and waits for their replies.
     *
     * @param onError gets each command that the server answers with an error, on this thread; the load goes on unless
     *     it throws
     * @return how many commands there were
     * @throws LoadException if it stops, as when the connection is lost; that says how far it got
     */
    public long load(Iterator<? extends Command<?>> commands, Consumer<? super LoadError> onError) {
        return new BulkLoad(executor, onError).run(commands);
    }

    private static List<Reply> runAll(CommandExecutor executor, List<Command<Reply>> commands) {
        Batch batch = new Batch(commands);
        return executor.runPipeline(batch, batch::replies);
    }

    private static RedisFuture<List<Reply>> submitAll(CommandExecutor executor, List<Command<Reply>> commands) {
        Batch batch = new Batch(commands);
        return executor.submitPipeline(batch, batch::replies);
    }
}
