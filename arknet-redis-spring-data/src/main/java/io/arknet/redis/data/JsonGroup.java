package io.arknet.redis.data;

import static io.arknet.redis.data.CustomCommand.read;
import static io.arknet.redis.data.CustomCommand.write;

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

    @Override
    public @Nullable List<@Nullable Long> jsonArrAppend(byte[] key, JsonPath path, JsonValue... values) {
        return perMatch(() -> with(at(write("JSON.ARRAPPEND"), key, path), values));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrIndex(byte[] key, JsonPath path, JsonValue value) {
        return perMatch(() -> with(at(read("JSON.ARRINDEX"), key, path), value));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrInsert(byte[] key, JsonPath path, int index, JsonValue... values) {
        return perMatch(() -> with(at(write("JSON.ARRINSERT"), key, path).arg(index), values));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrLen(byte[] key, JsonPath path) {
        return perMatch(() -> below(read("JSON.ARRLEN"), key, path));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonArrTrim(byte[] key, JsonPath path, int start, int stop) {
        return perMatch(() -> at(write("JSON.ARRTRIM"), key, path).arg(start).arg(stop));
    }

    @Override
    public @Nullable Long jsonClear(byte[] key, JsonPath path) {
        return call(() -> below(write("JSON.CLEAR"), key, path).returns(Reply::asLong));
    }

    @Override
    public @Nullable Long jsonDel(byte[] key, JsonPath path) {
        return call(() -> below(write("JSON.DEL"), key, path).returns(Reply::asLong));
    }

    @Override
    public byte @Nullable [] jsonGet(byte[] key, JsonPath... paths) {
        return call(() -> {
            CustomCommand command = read("JSON.GET").key(key);
            Arrays.stream(paths).forEach(path -> command.arg(path.asString()));
            return command.returns(Replies::bytes);
        });
    }

    @Override
    public @Nullable Boolean jsonMerge(byte[] key, JsonPath path, JsonValue value) {
        return call(() -> with(at(write("JSON.MERGE"), key, path), value).returns(reply -> !reply.isNull()));
    }

    @Override
    public @Nullable List<byte @Nullable []> jsonMGet(JsonPath path, byte[]... keys) {
        return call(() -> read("JSON.MGET").keys(keys).arg(path.asString()).returns(Replies::values));
    }

    @Override
    public @Nullable Boolean jsonSet(byte[] key, JsonPath path, JsonValue value, JsonSetCondition condition) {
        return call(() -> with(at(write("JSON.SET"), key, path), value)
                .flag("NX", condition.getPathCondition() == JsonSetCondition.PathCondition.IF_PATH_NOT_EXISTS)
                .flag("XX", condition.getPathCondition() == JsonSetCondition.PathCondition.IF_PATH_EXISTS)
                .returns(reply -> !reply.isNull()));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonStrAppend(byte[] key, JsonPath path, String text) {
        Assert.notNull(text, "The text is null");
        return perMatch(() -> with(below(write("JSON.STRAPPEND"), key, path), JsonValue.of(text)));
    }

    @Override
    public @Nullable List<@Nullable Long> jsonStrLen(byte[] key, JsonPath path) {
        return perMatch(() -> below(read("JSON.STRLEN"), key, path));
    }

    @Override
    public @Nullable List<@Nullable Boolean> jsonToggle(byte[] key, JsonPath path) {
        return call(
                () -> at(write("JSON.TOGGLE"), key, path).returns(Replies::leaves),
                matches -> each(matches, JsonGroup::toggled));
    }

    @Override
    public @Nullable List<JsonType> jsonType(byte[] key, JsonPath path) {
        return call(
                () -> below(read("JSON.TYPE"), key, path).returns(Replies::leaves),
                matches ->
                        each(matches.stream().filter(match -> !match.isNull()).toList(), JsonGroup::type));
    }

    /** One number for each value that the path matches, or null where that is of another type. */
    private @Nullable List<@Nullable Long> perMatch(Supplier<CustomCommand> command) {
        return call(() -> command.get().returns(Replies::leaves), matches -> each(matches, Replies::integer));
    }

    private static CustomCommand at(CustomCommand command, byte[] key, JsonPath path) {
        return command.key(key).arg(path.asString());
    }

    /** Leaves the root path out, so that the server answers null for a missing key instead of an error. */
    private static CustomCommand below(CustomCommand command, byte[] key, JsonPath path) {
        String text = path.asString();
        return command.key(key).flag(text, !text.equals("$") && !text.equals("."));
    }

    private static CustomCommand with(CustomCommand command, JsonValue... values) {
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
