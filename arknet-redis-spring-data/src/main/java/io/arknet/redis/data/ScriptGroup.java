package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.Arrays;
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
    ScriptGroup(Session session) {
        super(session);
    }

    @Override
    public void scriptFlush() {
        callForOk(COMMANDS::scriptFlush);
    }

    @Override
    public void scriptKill() {
        if (session.isQueueing()) {
            throw new InvalidDataAccessApiUsageException("SCRIPT KILL cannot be part of a transaction");
        }
        callForOk(COMMANDS::scriptKill);
    }

    @Override
    public @Nullable String scriptLoad(byte[] script) {
        return call(() -> Command.builder("SCRIPT").arg("LOAD").arg(script).build(Reply::asString));
    }

    @Override
    public @Nullable List<Boolean> scriptExists(String... digests) {
        return call(() -> COMMANDS.scriptExists(digests));
    }

    @Override
    public <T> @Nullable T eval(byte[] script, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> bySource(script, keyCount, keysAndArguments), type);
    }

    @Override
    public <T> @Nullable T evalSha(String digest, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> byDigest(digest, keyCount, keysAndArguments), type);
    }

    @Override
    public <T> @Nullable T evalSha(byte[] digest, ReturnType type, int keyCount, byte[]... keysAndArguments) {
        return run(() -> byDigest(new String(digest, UTF_8), keyCount, keysAndArguments), type);
    }

    @SuppressWarnings("unchecked") // The caller names the type through ReturnType.
    private <T> @Nullable T run(Supplier<Command<Reply>> script, ReturnType type) {
        Assert.notNull(type, "The return type is null");
        return (T) call(script, reply -> result(reply, type));
    }

    private static Command<Reply> byDigest(String digest, int keyCount, byte[][] values) {
        Assert.isTrue(
                keyCount >= 0 && keyCount <= values.length,
                "The number of keys must be from 0 to the number of values");
        return COMMANDS.evalsha(
                digest,
                Arrays.asList(values).subList(0, keyCount),
                Arrays.copyOfRange(values, keyCount, values.length));
    }

    /** The client takes a script as text, and Spring's may hold any bytes. */
    private static Command<Reply> bySource(byte[] source, int keyCount, byte[][] values) {
        Command.Builder command = Command.builder("EVAL").arg(source).arg(keyCount);
        for (int i = 0; i < values.length; i++) {
            if (i < keyCount) {
                command.key(values[i]);
            } else {
                command.arg(values[i]);
            }
        }
        return command.build(reply -> reply);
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
