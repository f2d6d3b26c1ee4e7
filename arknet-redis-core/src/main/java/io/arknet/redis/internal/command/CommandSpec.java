package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The one implementation of {@link Command}. */
public final class CommandSpec<T extends @Nullable Object> implements Command<T> {
    static final int NO_KEY = -1;
    static final int READ_ONLY = 1;
    static final int USER_DECODING = 2;
    private static final int RAW = 4;
    private static final int LONGEST_NAME = 40;

    private final String name;
    private final CommandTraits traits;
    private final byte[][] arguments;
    private final int count;
    private final int firstKey;
    private final @Nullable BitSet otherKeys;
    private final int flags;
    private final long blockTime;
    private final @Nullable String scriptDigest;
    private final Decoder<T> decoder;

    CommandSpec(
            String name,
            CommandTraits traits,
            byte[][] arguments,
            int count,
            int firstKey,
            @Nullable BitSet otherKeys,
            int flags,
            long declaredBlock,
            @Nullable String scriptDigest,
            Decoder<T> decoder) {
        this.name = name;
        this.traits = traits;
        this.arguments = arguments;
        this.count = count;
        this.firstKey = firstKey;
        this.otherKeys = otherKeys;
        this.flags = flags;
        this.blockTime =
                declaredBlock != BlockTime.NONE ? declaredBlock : BlockTime.of(traits.timeout(), arguments, count);
        this.scriptDigest = scriptDigest;
        this.decoder = decoder;
    }

    public static <T extends @Nullable Object> CommandSpec<T> of(Command<T> command) {
        if (Objects.requireNonNull(command, "The command is null") instanceof CommandSpec<T> spec) {
            return spec;
        }
        throw new IllegalArgumentException("Make commands with Command.of or Command.builder");
    }

    public static CommandSpec<Reply> raw(String... arguments) {
        return raw(Arrays.asList(arguments), Codec.utf8());
    }

    public static <A> CommandSpec<Reply> raw(List<A> arguments, Codec<A> codec) {
        byte[][] encoded = new byte[arguments.size()][];
        int count = 0;
        for (A argument : arguments) {
            encoded[count++] = codec.encode(Objects.requireNonNull(argument, "An argument is null"));
        }
        String name = count == 0 ? "" : firstWord(encoded[0]);
        CommandTraits traits = CommandTable.of(name).resolve(encoded, count);
        return new CommandSpec<>(
                name, traits, encoded, count, NO_KEY, null, RAW, BlockTime.NONE, null, ReplyReader::reply);
    }

    /** Someone may pass a whole command line as the name, and names appear in messages, where arguments must not. */
    static String firstWord(byte[] text) {
        int length = 0;
        while (length < Math.min(text.length, LONGEST_NAME) && text[length] > ' ') {
            length++;
        }
        return new String(text, 0, length, ISO_8859_1).toUpperCase(Locale.ROOT);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<byte[]> arguments() {
        return Arrays.stream(arguments, 0, count).map(byte[]::clone).toList();
    }

    @Override
    public List<Integer> keyPositions() {
        List<Integer> positions = new ArrayList<>();
        if (firstKey != NO_KEY) {
            positions.add(firstKey);
        }
        if (otherKeys != null) {
            otherKeys.stream().forEach(positions::add);
        }
        return List.copyOf(positions);
    }

    @Override
    public boolean isReadOnly() {
        return (flags & READ_ONLY) != 0;
    }

    @Override
    public List<byte[]> keyArguments() {
        return keys().mapToObj(position -> arguments[position].clone()).toList();
    }

    @Override
    public boolean mayWrite() {
        return !isEmpty() && scope() == Scope.SHARED && !changesNothing() && !awaitsDurability();
    }

    @Override
    public boolean needsLease() {
        return scope() == Scope.LEASE || scope() == Scope.LAST_LEASE;
    }

    @Override
    public <R extends @Nullable Object> Command<R> decodedBy(Function<Reply, R> other) {
        int typed = (flags & ~RAW) | USER_DECODING;
        Decoder<R> byUser = Decoders.byUser(Objects.requireNonNull(other, "The decoder is null"));
        return new CommandSpec<>(
                name, traits, arguments, count, firstKey, otherKeys, typed, blockTime, scriptDigest, byUser);
    }

    @Override
    public Command<T> onPrimary() {
        // A script loses its digest, because the flag is what chooses EVALSHA_RO.
        return isReadOnly()
                ? new CommandSpec<>(
                        name,
                        traits,
                        arguments,
                        count,
                        firstKey,
                        otherKeys,
                        flags & ~READ_ONLY,
                        blockTime,
                        null,
                        decoder)
                : this;
    }

    /** The positions of its keys in ascending order: as declared or, if it declares none, as the table has them. */
    public IntStream keys() {
        return firstKey == NO_KEY
                ? traits.keys().in(this).filter(position -> position < count)
                : keyPositions().stream().mapToInt(Integer::intValue);
    }

    /** Whether it declares no key and the table lacks it, so that any argument may be a key. */
    public boolean hasUnknownKeys() {
        return firstKey == NO_KEY && !isKnown();
    }

    /** Whether the {@link CommandTable} has it, or a server has described it. */
    public boolean isKnown() {
        return traits != CommandTraits.UNKNOWN;
    }

    public boolean is(Trait trait) {
        return traits.has(trait);
    }

    /**
     * Whether it is known to change nothing, and so is safe to send again. Unlike {@link #isReadOnly}, which is what was
     * declared and decides whether a replica may answer, this holds for a raw {@code GET} and for {@code PING}.
     */
    public boolean changesNothing() {
        return isReadOnly() || is(Trait.READ_ONLY) || is(Trait.INFORMATIONAL);
    }

    /** Null unless it is a blocking pop whose elements are lost if its reply is. */
    public @Nullable PopEnd popEnd() {
        return traits.popEndOf(this);
    }

    /** Null unless a cluster splits it by slot or broadcasts it. */
    public @Nullable Fanout fanout() {
        return traits.fanout();
    }

    /** Why these arguments must not be sent, because the server would not answer them exactly once; usually null. */
    public @Nullable String malformation() {
        return is(Trait.SET_OPTIONS) && SetDigest.isMalformedIn(this) ? SetDigest.MALFORMED : null;
    }

    /** The name for a message, with the subcommand if the table lists that. */
    public String qualifiedName() {
        return traits.name().isEmpty() ? name : traits.name();
    }

    CommandTraits traits() {
        return traits;
    }

    /** An argument in upper case, to compare with an option's name. */
    String keyword(int position) {
        return firstWord(arguments[position]);
    }

    /** A raw command like this one, with one argument replaced. */
    public CommandSpec<Reply> with(int position, String argument) {
        byte[][] changed = Arrays.copyOf(arguments, count);
        changed[position] = Codec.utf8().encode(argument);
        return rawLike(changed);
    }

    /** As {@link #with}, for an argument that changes neither the keys nor how the reply is read. */
    public CommandSpec<T> replacing(int position, String argument) {
        byte[][] changed = with(position, argument).arguments;
        return new CommandSpec<>(
                name, traits, changed, count, firstKey, otherKeys, flags, blockTime, scriptDigest, decoder);
    }

    /** A raw command like this one, with more arguments. */
    public CommandSpec<Reply> followedBy(String... more) {
        return rawLike(Stream.concat(
                        Arrays.stream(arguments, 0, count), Stream.of(more).map(Codec.utf8()::encode))
                .toArray(byte[][]::new));
    }

    /** The same command with the keys that a server has named. Takes the set over. */
    CommandSpec<T> described(BitSet keys, boolean blocks) {
        int first = keys.nextSetBit(0);
        keys.clear(0, first + 1);
        long time = blocks && blockTime == BlockTime.NONE ? BlockTime.UNKNOWN : blockTime;
        return new CommandSpec<>(
                name,
                CommandTraits.DESCRIBED,
                arguments,
                count,
                first < 0 ? NO_KEY : first,
                keys.isEmpty() ? null : keys,
                flags,
                time,
                scriptDigest,
                decoder);
    }

    /** A raw command like this one, with its name and these arguments. */
    public CommandSpec<Reply> only(List<Integer> positions) {
        return rawLike(Stream.concat(Stream.of(0), positions.stream())
                .map(this::argument)
                .toArray(byte[][]::new));
    }

    private CommandSpec<Reply> rawLike(byte[][] encoded) {
        int rawFlags = RAW | (flags & READ_ONLY);
        return new CommandSpec<>(
                name,
                traits,
                encoded,
                encoded.length,
                NO_KEY,
                null,
                rawFlags,
                BlockTime.NONE,
                null,
                ReplyReader::reply);
    }

    public int argumentCount() {
        return count;
    }

    /** Not a copy. */
    public byte[] argument(int position) {
        return arguments[position];
    }

    /** The position of its key, or a negative number unless it has exactly one. */
    public int onlyKey() {
        return otherKeys == null ? firstKey : NO_KEY;
    }

    /** The first argument in upper case, or nothing. */
    public String subcommand() {
        return count < 2 ? "" : firstWord(arguments[1]);
    }

    public Scope scope() {
        return traits.scope();
    }

    @Override
    public boolean mayBlock() {
        return blockTime != BlockTime.NONE;
    }

    /** See {@link BlockTime}. */
    public long blockTime() {
        return blockTime;
    }

    @Override
    public boolean awaitsDurability() {
        return is(Trait.AWAITS_DURABILITY);
    }

    /** Whether a replica can answer it. A cursor or a script's digest means something only to the server that gave it. */
    public boolean suitsReplica() {
        return isReadOnly() && blockTime == BlockTime.NONE && !is(Trait.CURSOR) && !is(Trait.PRIMARY_ONLY);
    }

    /** Whether it does the same on any connection to its server, and never blocks. */
    public boolean suitsAnyConnection() {
        return (traits.keys() != KeyPositions.NONE || is(Trait.ANY_CONNECTION))
                && blockTime == BlockTime.NONE
                && !is(Trait.CURSOR);
    }

    /** Whether the table shows that it is about data or the server, and so cannot have changed its connection. */
    public boolean leavesNoState() {
        return scope() == Scope.SHARED
                && (traits.keys() != KeyPositions.NONE
                        || traits.fanout() != null
                        || traits.affinity() > 0
                        || is(Trait.READ_ONLY)
                        || is(Trait.INFORMATIONAL)
                        || is(Trait.ANY_CONNECTION)
                        || awaitsDurability());
    }

    /** Whether its result is the reply as sent, even if that is an error. */
    public boolean isRaw() {
        return (flags & RAW) != 0;
    }

    /** Whether it was given an empty collection, and so is never sent. */
    public boolean isEmpty() {
        return decoder instanceof Decoders.Unsent;
    }

    /** A new result for a command that {@link #isEmpty}. */
    @SuppressWarnings("NullAway") // Null only where T is nullable.
    public T emptyResult() {
        return ((Decoders.Unsent<T>) decoder).result().get();
    }

    /** Whether decoding runs the user's code, which may be slow. */
    public boolean hasUserDecoding() {
        return (flags & USER_DECODING) != 0;
    }

    public long encodedSize() {
        return RespWriter.encodedSize(arguments, count);
    }

    public void writeTo(RespWriter writer) {
        writer.write(arguments, count);
    }

    /** Set if this is an {@code EVAL} or {@code EVAL_RO} that may be sent by its digest instead. */
    public @Nullable String scriptDigest() {
        return scriptDigest;
    }

    public void writeByDigest(RespWriter writer) {
        byte[][] shorter = arguments.clone();
        shorter[0] = (isReadOnly() ? "EVALSHA_RO" : "EVALSHA").getBytes(ISO_8859_1);
        shorter[1] = Objects.requireNonNull(scriptDigest).getBytes(ISO_8859_1);
        writer.write(shorter, count);
    }

    /** The same command with its reply left as bytes, for the caller's thread to {@link #decode}. */
    public CommandSpec<ReplyReader> undecoded() {
        int plain = flags & ~USER_DECODING;
        return new CommandSpec<>(
                name, traits, arguments, count, firstKey, otherKeys, plain, blockTime, scriptDigest, ReplyReader::copy);
    }

    /**
     * The command's result.
     *
     * @throws RedisException and nothing else, whatever the decoder throws
     */
    public @Nullable T decode(ReplyReader in, String endpoint) {
        if (!isRaw() && in.isError()) {
            throw ServerErrors.exception(this, endpoint, in.text());
        }
        return ReplyDecoding.decode(decoder, in, name, endpoint);
    }

    /** The name alone: arguments may be secret. */
    @Override
    public String toString() {
        return name;
    }
}
