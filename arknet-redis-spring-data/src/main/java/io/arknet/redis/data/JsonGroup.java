package io.arknet.redis.data;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisJsonCommands;
import org.springframework.data.redis.connection.json.JsonPath;
import org.springframework.data.redis.connection.json.JsonSetCondition;
import org.springframework.data.redis.connection.json.JsonType;
import org.springframework.data.redis.connection.json.JsonValue;
import org.springframework.util.Assert;

/** Commands on JSON documents, which need Redis 8 or a JSON module. */
final class JsonGroup extends CommandGroup implements RedisJsonCommands {
    JsonGroup(Session session) {
        super(session);
    }

    /** Hides this class from the verifier of its caller, which must load where Spring has no JSON commands. */
    static RedisJsonCommands on(Session session) {
        return new JsonGroup(session);
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrAppend(byte[] key, JsonPath path, JsonValue... values) {
        return perMatch(() -> with(at(Command.builder("JSON.ARRAPPEND"), key, path), values));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrIndex(byte[] key, JsonPath path, JsonValue value) {
        return perMatch(() -> with(at(Command.builder("JSON.ARRINDEX").readOnly(), key, path), value));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrInsert(byte[] key, JsonPath path, int index, JsonValue... values) {
        return perMatch(
                () -> with(at(Command.builder("JSON.ARRINSERT"), key, path).arg(index), values));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrLen(byte[] key, JsonPath path) {
        return perMatch(() -> below(Command.builder("JSON.ARRLEN").readOnly(), key, path));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrTrim(byte[] key, JsonPath path, int start, int stop) {
        return perMatch(
                () -> at(Command.builder("JSON.ARRTRIM"), key, path).arg(start).arg(stop));
    }

    @Override
    public @Nullable Long jsonClear(byte[] key, JsonPath path) {
        return call(() -> below(Command.builder("JSON.CLEAR"), key, path).build(Reply::asLong));
    }

    @Override
    public @Nullable Long jsonDel(byte[] key, JsonPath path) {
        return call(() -> below(Command.builder("JSON.DEL"), key, path).build(Reply::asLong));
    }

    @Override
    public byte @Nullable [] jsonGet(byte[] key, JsonPath... paths) {
        return call(() -> {
            Command.Builder command = Command.builder("JSON.GET").readOnly().key(key);
            Arrays.stream(paths).forEach(path -> command.arg(path.asString()));
            return command.build(Replies::bytes);
        });
    }

    @Override
    public @Nullable Boolean jsonMerge(byte[] key, JsonPath path, JsonValue value) {
        return call(
                () -> with(at(Command.builder("JSON.MERGE"), key, path), value).build(reply -> !reply.isNull()));
    }

    @Override
    public @Nullable List<byte @Nullable []> jsonMGet(JsonPath path, byte[]... keys) {
        var command = build(() -> mget(path, keys));
        return AcrossSlots.applies(session, command)
                ? session.callAlone(any -> CommandGroup.<List<byte @Nullable []>, byte @Nullable []>each(
                        AcrossSlots.readEach(session.client(), keys, key -> mget(path, key)), values -> values.get(0)))
                : call(() -> command);
    }

    private static Command<List<byte @Nullable []>> mget(JsonPath path, byte[]... keys) {
        Command.Builder command = Command.builder("JSON.MGET").readOnly();
        Arrays.stream(keys).forEach(command::key);
        return command.arg(path.asString()).build(Replies::values);
    }

    @Override
    public @Nullable Boolean jsonSet(byte[] key, JsonPath path, JsonValue value, JsonSetCondition condition) {
        return call(() -> with(at(Command.builder("JSON.SET"), key, path), value)
                .flag("NX", condition.getPathCondition() == JsonSetCondition.PathCondition.IF_PATH_NOT_EXISTS)
                .flag("XX", condition.getPathCondition() == JsonSetCondition.PathCondition.IF_PATH_EXISTS)
                .build(reply -> !reply.isNull()));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonStrAppend(byte[] key, JsonPath path, String text) {
        Assert.notNull(text, "The text is null");
        return perMatch(() -> with(below(Command.builder("JSON.STRAPPEND"), key, path), JsonValue.of(text)));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonStrLen(byte[] key, JsonPath path) {
        return perMatch(() -> below(Command.builder("JSON.STRLEN").readOnly(), key, path));
    }

    @Override
    public @Nullable List<@Nullable Boolean> jsonToggle(byte[] key, JsonPath path) {
        return call(
                () -> at(Command.builder("JSON.TOGGLE"), key, path).build(Replies::leaves),
                matches -> each(matches, JsonGroup::toggled));
    }

    @Override
    public @Nullable List<JsonType> jsonType(byte[] key, JsonPath path) {
        return call(
                () -> below(Command.builder("JSON.TYPE").readOnly(), key, path).build(Replies::leaves),
                matches ->
                        each(matches.stream().filter(match -> !match.isNull()).toList(), JsonGroup::type));
    }

    /** One number for each value that the path matches, or null where that is of another type. */
    private @Nullable List<@Nullable Long> perMatch(Supplier<Command.Builder> command) {
        return call(() -> command.get().build(Replies::leaves), matches -> each(matches, Replies::integer));
    }

    private static Command.Builder at(Command.Builder command, byte[] key, JsonPath path) {
        return command.key(key).arg(path.asString());
    }

    /** Leaves the root path out, so that the server answers null for a missing key instead of an error. */
    private static Command.Builder below(Command.Builder command, byte[] key, JsonPath path) {
        String text = path.asString();
        return command.key(key).flag(text, !text.equals("$") && !text.equals("."));
    }

    private static Command.Builder with(Command.Builder command, JsonValue... values) {
        Arrays.stream(values).forEach(value -> command.arg(value.asBytes()));
        return command;
    }

    /** A path without "$" is answered in words. */
    private static @Nullable Boolean toggled(Reply value) {
        if (value.isNull()) {
            return null;
        }
        return value instanceof Reply.Int ? Replies.isOne(value) : Boolean.parseBoolean(value.asString());
    }

    private static JsonType type(Reply name) {
        return switch (name.asString()) {
            case "string" -> JsonType.STRING;
            case "integer", "number" -> JsonType.NUMBER;
            case "boolean" -> JsonType.BOOLEAN;
            case "object" -> JsonType.OBJECT;
            case "array" -> JsonType.ARRAY;
            default -> JsonType.NULL;
        };
    }
}
