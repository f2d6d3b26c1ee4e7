package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Codec;
import io.arknet.redis.Reply;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a server's {@code COMMAND INFO} says of a command that the {@link CommandTable} lacks. */
public final class CommandInfo {
    private static final int SUBCOMMANDS = 9;

    private final KeyPositions keys;
    private final boolean movableKeys;
    private final boolean blocks;
    private final Map<String, CommandInfo> subcommands = new HashMap<>();

    private CommandInfo(List<Reply> fields) {
        List<String> flags =
                fields.get(2).asList().stream().map(Reply::asString).toList();
        int first = Math.toIntExact(fields.get(3).asLong());
        int last = Math.toIntExact(fields.get(4).asLong());
        int step = Math.toIntExact(fields.get(5).asLong());
        keys = first > 0 ? KeyPositions.range(first, last, Math.max(step, 1)) : KeyPositions.NONE;
        movableKeys = flags.contains("movablekeys");
        blocks = flags.contains("blocking");
        for (Reply entry : fields.size() > SUBCOMMANDS ? fields.get(SUBCOMMANDS).asList() : List.<Reply>of()) {
            String name = entry.asList().get(0).asString().toUpperCase(Locale.ROOT);
            subcommands.put(name.substring(name.indexOf('|') + 1), new CommandInfo(entry.asList()));
        }
    }

    public static CommandSpec<Reply> questionAbout(CommandSpec<?> command) {
        return question("INFO", List.of(command.argument(0)));
    }

    public static CommandSpec<Reply> questionAboutKeys(CommandSpec<?> command) {
        return question("GETKEYS", command.arguments());
    }

    private static CommandSpec<Reply> question(String subcommand, List<byte[]> arguments) {
        List<byte[]> line = new ArrayList<>(List.of("COMMAND".getBytes(UTF_8), subcommand.getBytes(UTF_8)));
        line.addAll(arguments);
        return CommandSpec.raw(line, Codec.bytes());
    }

    /**
     * Reads the reply to {@link #questionAbout}. Null if the server has no such command.
     *
     * @throws RuntimeException if the reply has another shape
     */
    public static @Nullable CommandInfo in(Reply reply) {
        Reply entry = reply.asList().get(0);
        return entry.isNull() ? null : new CommandInfo(entry.asList());
    }

    /** Whether only the reply to {@link #questionAboutKeys} can tell the command's keys. */
    public boolean hasMovableKeys(CommandSpec<?> command) {
        return resolve(command).movableKeys;
    }

    /** The command with its keys declared, if they are not movable. */
    public CommandSpec<?> describe(CommandSpec<?> command) {
        CommandInfo info = resolve(command);
        BitSet positions = new BitSet();
        info.keys.in(command).takeWhile(at -> at < command.argumentCount()).forEach(positions::set);
        return command.described(positions, info.blocks);
    }

    /** The command with these keys declared, or null if they are not all among its arguments. */
    public @Nullable CommandSpec<?> describe(CommandSpec<?> command, List<byte[]> keyNames) {
        Set<ByteBuffer> missing = new HashSet<>();
        keyNames.forEach(name -> missing.add(ByteBuffer.wrap(name)));
        BitSet positions = new BitSet();
        for (int at = 1; at < command.argumentCount(); at++) {
            positions.set(at, missing.remove(ByteBuffer.wrap(command.argument(at))));
        }
        return missing.isEmpty() ? command.described(positions, resolve(command).blocks) : null;
    }

    private CommandInfo resolve(CommandSpec<?> command) {
        return subcommands.isEmpty() ? this : subcommands.getOrDefault(command.subcommand(), this);
    }
}
