package io.arknet.redis.data;

import static io.arknet.redis.data.Buffers.arrays;
import static io.arknet.redis.data.Buffers.bytes;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.ReactiveClusterScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive Lua scripts. A script has at most one result, which for a table is a list. */
final class ReactiveScriptGroup extends ReactiveGroup<ScriptGroup> implements ReactiveClusterScriptingCommands {
    ReactiveScriptGroup(ReactiveSession session) {
        super(session, ScriptGroup::new);
    }

    @Override
    public Mono<String> scriptFlush() {
        return ok(ScriptGroup::scriptFlush);
    }

    @Override
    public Mono<String> scriptKill() {
        return ok(ScriptGroup::scriptKill);
    }

    @Override
    public Mono<String> scriptLoad(ByteBuffer script) {
        return mono(scripts -> scripts.scriptLoad(bytes(script)));
    }

    @Override
    public Flux<Boolean> scriptExists(List<String> digests) {
        Assert.notEmpty(digests, "Name at least one digest");
        return flux(scripts -> scripts.scriptExists(digests.toArray(String[]::new)));
    }

    @Override
    public <T> Flux<T> eval(ByteBuffer script, ReturnType type, int keyCount, ByteBuffer... keysAndArguments) {
        return run(scripts -> scripts.eval(bytes(script), type, keyCount, arrays(Arrays.asList(keysAndArguments))));
    }

    @Override
    public <T> Flux<T> evalSha(String digest, ReturnType type, int keyCount, ByteBuffer... keysAndArguments) {
        return run(scripts -> scripts.evalSha(digest, type, keyCount, arrays(Arrays.asList(keysAndArguments))));
    }

    @SuppressWarnings("unchecked") // The caller names the type through ReturnType.
    private <T> Flux<T> run(Function<ScriptGroup, @Nullable Object> script) {
        return (Flux<T>) this.<Object, Object>call(script, ReactiveScriptGroup::withBuffers)
                .flux();
    }

    private static @Nullable Object withBuffers(@Nullable Object result) {
        if (result instanceof List<?> list) {
            return CommandGroup.each(list, ReactiveScriptGroup::withBuffers);
        }
        return result instanceof byte[] value ? ByteBuffer.wrap(value) : result;
    }
}
