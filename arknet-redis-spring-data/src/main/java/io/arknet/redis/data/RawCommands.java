package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.build;
import static io.arknet.redis.data.CommandGroup.each;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.time.Instant;
import java.util.Arrays;
import java.util.Date;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** {@code execute}: any command by name. Its result has the type that callers cast it to on Lettuce. */
final class RawCommands {
    private static final Set<String> TEXT = names("""
            BGREWRITEAOF BGSAVE CLIENT DEBUG FLUSHALL FLUSHDB HMSET INFO LSET LTRIM MIGRATE MSET QUIT RESTORE SAVE
            SELECT SET SETEX SHUTDOWN SLAVEOF TYPE XGROUP""");
    private static final Set<String> BOOLEAN = names("""
            COPY EXISTS EXPIRE EXPIREAT HEXISTS HSET HSETEX HSETNX MOVE MSETNX PERSIST PEXPIRE PEXPIREAT RENAMENX SETNX
            SISMEMBER SMOVE""");
    private static final Set<String> DOUBLE = names("HINCRBYFLOAT INCRBYFLOAT ZINCRBY ZMSCORE ZSCORE");
    private static final Set<String> SET = names("SDIFF SINTER SMEMBERS SUNION");

    private final BlockingSession session;

    RawCommands(BlockingSession session) {
        this.session = session;
    }

    @Nullable
    Object execute(String command, byte @Nullable [][] given) {
        Assert.hasText(command, "The command must have a name");
        String name = command.trim().toUpperCase(Locale.ROOT);
        byte[][] arguments = given == null ? new byte[0][] : given;
        // The session must know of these, or it would take QUEUED for the results of later calls.
        switch (name) {
            case "MULTI" -> session.multi();
            case "DISCARD" -> session.discard();
            case "WATCH" -> session.watch(arguments);
            case "UNWATCH" -> session.unwatch();
            case "EXEC" -> {
                return session.exec();
            }
            default -> {
                return send(name, arguments);
            }
        }
        return session.defers() ? null : "OK";
    }

    private @Nullable Object send(String name, byte[][] arguments) {
        Command<Reply> command = build(() -> {
            Command.Builder builder = Command.builder(name);
            Arrays.stream(arguments).forEach(builder::arg);
            return builder.build(reply -> reply);
        });
        if (command.needsLease()) {
            session.keepLease();
        }
        return session.call(command, reply -> result(name, reply));
    }

    @SuppressWarnings("JavaUtilDate") // What callers get from Lettuce.
    private static @Nullable Object result(String name, Reply reply) {
        if (reply.isNull()) {
            return null;
        } else if (name.equals("HGETALL")) {
            return Replies.fields(reply);
        } else if (Replies.isAggregate(reply)) {
            List<@Nullable Object> elements = each(reply.asList(), element -> result(name, element));
            return SET.contains(name) ? new LinkedHashSet<>(elements) : elements;
        } else if (DOUBLE.contains(name)) {
            return reply.asDouble();
        } else if (BOOLEAN.contains(name)) {
            return Replies.isOne(reply);
        } else if (name.equals("LASTSAVE")) {
            return Date.from(Instant.ofEpochSecond(reply.asLong()));
        }
        Object plain = Replies.plain(reply);
        return plain instanceof byte[] && TEXT.contains(name) ? reply.asString() : plain;
    }

    private static Set<String> names(String names) {
        return Set.of(names.split("\\s+", -1));
    }
}
