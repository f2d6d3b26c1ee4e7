package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.write;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.definitions.ScriptCommands;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.ReturnType;
import org.springframework.util.Assert;

/** Lua scripts. Spring's script executor tries the digest and falls back to the source itself. */
@SuppressWarnings("TypeParameterUnusedInFormals") // Spring's signatures.
final class ScriptGroup extends CommandGroup implements RedisScriptingCommands {
    private static final ScriptCommands<byte[], byte[]> SCRIPTS = new ScriptCommands<>(BYTES);

    ScriptGroup(Session session) {
        super(session);
    }

    @Override
    public void scriptFlush() {
        callForOk(SCRIPTS::scriptFlush);
    }

    @Override
    public void scriptKill() {
        if (session.isQueueing()) {
            throw new InvalidDataAccessApiUsageException("SCRIPT KILL cannot be part of a transaction");
        }
        callForOk(SCRIPTS::scriptKill);
    }

    @Override
    public @Nullable String scriptLoad(byte[] script) {
        return call(() -> write("SCRIPT").arg("LOAD").arg(script).returns(Reply::asString));
    }

    @Override
    public @Nullable List<Boolean> scriptExists(String... digests) {
        return call(() -> SCRIPTS.scriptExists(digests));
    }

    @Override
    public <T> @Nullable T eval(byte[] script, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> write("EVAL").arg(script), type, keyCount, keysAndArguments);
    }

    @Override
    public <T> @Nullable T evalSha(String digest, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> write("EVALSHA").arg(digest), type, keyCount, keysAndArguments);
    }

    @Override
    public <T> @Nullable T evalSha(byte[] digest, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> write("EVALSHA").arg(digest), type, keyCount, keysAndArguments);
    }

    @SuppressWarnings("unchecked") // The caller names the type through ReturnType.
    private <T> @Nullable T run(Supplier<CustomCommand> script, ReturnType type, int keyCount, byte[][] values) {
        Assert.notNull(type, "The return type is null");
        return (T) call(() -> withValues(script.get(), keyCount, values), reply -> result(reply, type));
    }

    private static Command<Reply> withValues(CustomCommand command, int keyCount, byte[][] values) {
        command.arg(keyCount);
        for (int i = 0; i < values.length; i++) {
            if (i < keyCount) {
                command.key(values[i]);
            } else {
                command.arg(values[i]);
            }
        }
        return command.returns(reply -> reply);
    }

    /** Asked for one value, Lettuce gives the last of a table, and scripts have come to rely on that. */
    private static @Nullable Object result(Reply reply, ReturnType type) {
        if (type == ReturnType.MULTI) {
            return Replies.plainList(reply);
        }
        List<@Nullable Object> values = each(Replies.leaves(reply), Replies::plain);
        return values.isEmpty() ? null : single(values.get(values.size() - 1), type);
    }

    private static @Nullable Object single(@Nullable Object value, ReturnType type) {
        if (value == null) {
            return type == ReturnType.BOOLEAN ? false : null;
        }
        if (type == ReturnType.VALUE) {
            return value;
        }
        String text = value instanceof byte[] bytes ? new String(bytes, UTF_8) : value.toString();
        if (type == ReturnType.BOOLEAN) {
            return value.equals(1L) || Boolean.parseBoolean(text);
        }
        try {
            return type == ReturnType.INTEGER ? (Object) Long.valueOf(text) : text;
        } catch (NumberFormatException e) {
            throw new RedisSystemException("The script ran, but did not return an integer", e);
        }
    }
}
