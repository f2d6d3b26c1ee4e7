package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.BOOLEAN;
import static io.arknet.redis.internal.command.Decoders.BYTES;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.REPLY;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.listFor;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.next;
import static java.util.Objects.requireNonNull;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.args.FlushMode;
import io.arknet.redis.args.FunctionRestorePolicy;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.internal.command.Decoder;
import io.arknet.redis.internal.command.Decoders;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.result.FunctionLibrary;
import io.arknet.redis.result.FunctionStats;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Lua scripts and functions. */
public final class ScriptCommands<K, V> extends Definitions<K, V> {
    public ScriptCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Runs a script by its digest, loading it where needed, and returns its decoded result. */
    @SafeVarargs
    public final <T extends @Nullable Object> Command<T> eval(Script<T> script, List<K> keys, V... arguments) {
        return run(script, invoke(start(script), script.source(), keys, arguments));
    }

    /**
     * Runs a script with arguments that are not all of the view's value type. A number is sent as digits, a {@code
     * String} as UTF-8 and a {@code byte[]} as it is. Only the others go through the view's codec, so pass {@code
     * codec.encode(value)} for a number or text that needs a codec.
     */
    public <T extends @Nullable Object> Command<T> eval(
            Script<T> script, Collection<? extends K> keys, Object... arguments) {
        return run(script, invokeMixed(start(script), script.source(), keys, arguments));
    }

    /** Sends a script's source and runs it. For one that runs often, use a {@link Script}. */
    @SafeVarargs
    public final Command<Reply> eval(String source, List<K> keys, V... arguments) {
        return invoke(write("EVAL"), source, keys, arguments).returns(REPLY);
    }

    /** As the other {@code eval}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> eval(String source, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(write("EVAL"), source, keys, arguments).returns(REPLY);
    }

    /** As {@code eval}, with the server stopping the script from writing. */
    @SafeVarargs
    public final Command<Reply> evalRo(String source, List<K> keys, V... arguments) {
        return invoke(read("EVAL_RO"), source, keys, arguments).returns(REPLY);
    }

    /** As the other {@code evalRo}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> evalRo(String source, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(read("EVAL_RO"), source, keys, arguments).returns(REPLY);
    }

    /** Runs a loaded script. If the server does not have it, this fails with {@code NOSCRIPT}. */
    @SafeVarargs
    public final Command<Reply> evalsha(String sha1, List<K> keys, V... arguments) {
        return invoke(write("EVALSHA"), sha1, keys, arguments).returns(REPLY);
    }

    /** As the other {@code evalsha}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> evalsha(String sha1, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(write("EVALSHA"), sha1, keys, arguments).returns(REPLY);
    }

    /** As {@code evalsha}, with the server stopping the script from writing. */
    @SafeVarargs
    public final Command<Reply> evalshaRo(String sha1, List<K> keys, V... arguments) {
        return invoke(read("EVALSHA_RO"), sha1, keys, arguments).returns(REPLY);
    }

    /** As the other {@code evalshaRo}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> evalshaRo(String sha1, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(read("EVALSHA_RO"), sha1, keys, arguments).returns(REPLY);
    }

    /** Returns the source of a loaded script, or fails with {@code NOSCRIPT}. Needs Valkey 8. */
    public Command<String> scriptShow(String sha1) {
        return write("SCRIPT", "SHOW").arg(sha1).returns(TEXT);
    }

    /** Loads a script without running it, and returns its digest. */
    public Command<String> scriptLoad(String source) {
        return write("SCRIPT", "LOAD").arg(source).returns(TEXT);
    }

    /** Returns, for each digest, whether the server has that script. */
    public Command<List<Boolean>> scriptExists(String... sha1s) {
        return scriptExists(Arrays.asList(sha1s));
    }

    /** Returns, for each digest, whether the server has that script. */
    public Command<List<Boolean>> scriptExists(Collection<String> sha1s) {
        return write("SCRIPT", "EXISTS").args(sha1s.toArray(String[]::new)).returns(listFor(sha1s, list(BOOLEAN)));
    }

    /** Makes the server forget all scripts. */
    public Command<Void> scriptFlush() {
        return write("SCRIPT", "FLUSH").returns(OK);
    }

    /** Makes the server forget all scripts, and says when it frees their memory. */
    public Command<Void> scriptFlush(FlushMode mode) {
        return write("SCRIPT", "FLUSH").arg(mode).returns(OK);
    }

    /** Stops a running script that has not written. Send it on another connection than the script's. */
    public Command<Void> scriptKill() {
        return write("SCRIPT", "KILL").returns(OK);
    }

    /** Calls a function of a loaded library. */
    @SafeVarargs
    public final Command<Reply> fcall(String function, List<K> keys, V... arguments) {
        return invoke(write("FCALL"), function, keys, arguments).returns(REPLY);
    }

    /** As the other {@code fcall}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> fcall(String function, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(write("FCALL"), function, keys, arguments).returns(REPLY);
    }

    /** Calls a function that is flagged {@code no-writes}. */
    @SafeVarargs
    public final Command<Reply> fcallRo(String function, List<K> keys, V... arguments) {
        return invoke(read("FCALL_RO"), function, keys, arguments).returns(REPLY);
    }

    /** As the other {@code fcallRo}, with arguments of different types. See {@link #eval(Script, Collection, Object...)}. */
    public Command<Reply> fcallRo(String function, Collection<? extends K> keys, Object... arguments) {
        return invokeMixed(read("FCALL_RO"), function, keys, arguments).returns(REPLY);
    }

    /** Loads a library of functions and returns its name. It fails if that name is taken. */
    public Command<String> functionLoad(String code) {
        return write("FUNCTION", "LOAD").arg(code).returns(TEXT);
    }

    /** Loads a library of functions in place of any with the same name, and returns that name. */
    public Command<String> functionLoadReplace(String code) {
        return write("FUNCTION", "LOAD").arg("REPLACE").arg(code).returns(TEXT);
    }

    /** Deletes a library. It fails if there is none of that name. */
    public Command<Void> functionDelete(String library) {
        return write("FUNCTION", "DELETE").arg(library).returns(OK);
    }

    /** Deletes all libraries. */
    public Command<Void> functionFlush() {
        return write("FUNCTION", "FLUSH").returns(OK);
    }

    /** Deletes all libraries, and says when the server frees their memory. */
    public Command<Void> functionFlush(FlushMode mode) {
        return write("FUNCTION", "FLUSH").arg(mode).returns(OK);
    }

    /** Stops a running function that has not written. Send it on another connection than the function's. */
    public Command<Void> functionKill() {
        return write("FUNCTION", "KILL").returns(OK);
    }

    /** Returns the libraries whose names match a glob pattern. */
    public Command<List<FunctionLibrary>> functionList(String pattern) {
        return write("FUNCTION", "LIST").option("LIBRARYNAME", pattern).returns(list(ScriptCommands::library));
    }

    /** Returns the libraries whose names match a glob pattern, with their source. */
    public Command<List<FunctionLibrary>> functionListWithCode(String pattern) {
        return write("FUNCTION", "LIST")
                .option("LIBRARYNAME", pattern)
                .arg("WITHCODE")
                .returns(list(ScriptCommands::library));
    }

    /** Returns what is loaded, and which function is running. It is answered while the server is busy with one. */
    public Command<FunctionStats> functionStats() {
        return write("FUNCTION", "STATS").returns(ScriptCommands::stats);
    }

    /** Returns all libraries in the form that {@code functionRestore} takes. */
    public Command<byte[]> functionDump() {
        return write("FUNCTION", "DUMP").returns(BYTES);
    }

    /** Loads the libraries in a dump. */
    public Command<Void> functionRestore(byte[] dump, FunctionRestorePolicy policy) {
        return write("FUNCTION", "RESTORE").bytes(dump.clone()).arg(policy).returns(OK);
    }

    private Arguments<K, V> invoke(Arguments<K, V> command, String what, List<K> keys, V[] arguments) {
        return command.arg(what).arg(keys.size()).keys(keys).values(arguments);
    }

    /** Its callers take a Collection of keys, so that the compiler prefers the typed overload wherever both apply. */
    private Arguments<K, V> invokeMixed(
            Arguments<K, V> command, String what, Collection<? extends K> keys, Object[] arguments) {
        command.arg(what).arg(keys.size()).keys(keys);
        // A typed array, such as a User[], is one value of the view, which the compiler has passed as the varargs.
        if (arguments.getClass() != Object[].class) {
            return command.mixed(arguments);
        }
        Arrays.stream(arguments).forEach(command::mixed);
        return command;
    }

    private Arguments<K, V> start(Script<?> script) {
        return script.isReadOnly() ? read("EVAL_RO") : write("EVAL");
    }

    private <T extends @Nullable Object> Command<T> run(Script<T> script, Arguments<K, V> command) {
        Decoder<T> result = Decoders.byUser(script::decode);
        // By digest, a script's own NOSCRIPT could pass for the server's, and it would be run again.
        return script.source().contains("NOSCRIPT")
                ? command.returnsByUser(result)
                : command.returnsFromScript(script.sha1(), result);
    }

    private static FunctionStats stats(ReplyReader in) {
        FunctionStats.Running running = null;
        Map<String, FunctionStats.Engine> engines = Map.of();
        for (int fields = in.count() / 2; fields > 0; fields--) {
            switch (in.text()) {
                case "running_script" -> running = in.skipNull() ? null : running(in);
                case "engines" -> engines = next(map(TEXT, ScriptCommands::engine), in);
                default -> in.skip();
            }
        }
        return new FunctionStats(running, engines);
    }

    private static FunctionStats.Running running(ReplyReader in) {
        Map<String, Reply> fields = next(map(TEXT, REPLY), in);
        return new FunctionStats.Running(
                requireNonNull(fields.get("name")).asString(),
                Duration.ofMillis(requireNonNull(fields.get("duration_ms")).asLong()));
    }

    private static FunctionStats.Engine engine(ReplyReader in) {
        Map<String, Reply> fields = next(map(TEXT, REPLY), in);
        return new FunctionStats.Engine(
                requireNonNull(fields.get("libraries_count")).asLong(),
                requireNonNull(fields.get("functions_count")).asLong());
    }

    private static FunctionLibrary library(ReplyReader in) {
        String name = "";
        String engine = "";
        List<FunctionLibrary.Member> functions = List.of();
        String code = null;
        for (int fields = in.count() / 2; fields > 0; fields--) {
            switch (in.text()) {
                case "library_name" -> name = in.text();
                case "engine" -> engine = in.text();
                case "functions" -> functions = next(list(ScriptCommands::function), in);
                case "library_code" -> code = in.text();
                default -> in.skip();
            }
        }
        return new FunctionLibrary(name, engine, functions, code);
    }

    private static FunctionLibrary.Member function(ReplyReader in) {
        Map<String, Reply> fields = next(map(TEXT, REPLY), in);
        Reply description = requireNonNull(fields.get("description"));
        return new FunctionLibrary.Member(
                requireNonNull(fields.get("name")).asString(),
                description.isNull() ? null : description.asString(),
                requireNonNull(fields.get("flags")).asList().stream()
                        .map(Reply::asString)
                        .collect(Collectors.toSet()));
    }
}
