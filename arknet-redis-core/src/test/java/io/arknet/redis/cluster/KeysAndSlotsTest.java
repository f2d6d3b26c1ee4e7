package io.arknet.redis.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Reply;
import io.arknet.redis.internal.command.BlockTime;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Scope;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.support.Releases;
import io.arknet.redis.testkit.Flavor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The client's idea of a raw command's keys and of a key's slot, against the servers' own. */
class KeysAndSlotsTest extends ClusterScenario {
    /** The commands whose keys move, with values that spell their keywords. */
    private static final List<String> MOVABLE = """
            BLMPOP 0 2 a b LEFT
            BZMPOP 0 2 a b MIN
            LMPOP 2 a b LEFT COUNT 2
            ZMPOP 1 a MIN
            EVAL s 2 a b c
            EVAL s 0 a
            EVAL_RO s 1 a b
            EVALSHA s 2 a b
            EVALSHA_RO s 1 a b
            FCALL f 2 a b c
            FCALL_RO f 1 a b
            GEORADIUS a 0 0 1 km
            GEORADIUS a 0 0 1 km COUNT 1 store b
            GEORADIUS a 0 0 1 km STOREDIST b ASC
            GEORADIUSBYMEMBER a store 1 km ASC
            GEORADIUSBYMEMBER a m 1 km STORE b
            MIGRATE h 1 a 0 5
            MIGRATE h 1  0 5 COPY keys a b
            MIGRATE h 1  0 5 AUTH keys KEYS a b
            MIGRATE h 1  0 5 AUTH2 keys keys KEYS a
            MSETEX 2 a 1 b 2 EX 5
            SINTERCARD 2 a b LIMIT 1
            SORT a
            SORT store BY store GET store ALPHA
            SORT a LIMIT 0 1 store b
            SORT a STORE b STORE c
            SORT_RO a BY b
            XREAD COUNT 1 streams a b 0 0
            XREAD STREAMS streams 0
            XREADGROUP GROUP streams streams NOACK STREAMS a b 0 0
            ZDIFF 2 a b WITHSCORES
            ZINTER 2 a b WEIGHTS 1 2
            ZUNION 1 a WITHSCORES
            ZINTERCARD 2 a b LIMIT 1
            ZDIFFSTORE c 2 a b
            ZINTERSTORE c 2 a b WEIGHTS 1 2
            ZUNIONSTORE c 1 a AGGREGATE MIN
            """.lines().toList();

    @ParameterizedTest
    @EnumSource
    void everyCommandHasItsKeysWhereTheServerSays(Flavor flavor) {
        use(flavor);
        cluster.version().assume("Redis 7.0", "Describing subcommands");
        boolean uncharted = cluster.version().isAtLeast(Releases.UNCHARTED);
        RedisClient client = connect();
        List<List<Reply>> commands = client.call("COMMAND").asList().stream()
                .map(Reply::asList)
                .flatMap(info -> info.get(9).asList().isEmpty()
                        ? Stream.of(info)
                        : info.get(9).asList().stream().map(Reply::asList))
                .toList();

        assertThat(commands).hasSizeGreaterThan(300).allSatisfy(info -> {
            String name = info.get(0).asString().toUpperCase(Locale.ROOT).replace('|', ' ');
            List<String> flags =
                    info.get(2).asList().stream().map(Reply::asString).toList();
            if (uncharted && !CommandSpec.raw(name.split(" ")).isKnown()) {
                return; // The client asks the server about it.
            }
            compareFlags(name, flags);
            if (flags.contains("movablekeys")) {
                assertThat(uncharted || MOVABLE.stream().anyMatch(line -> line.startsWith(name + " ")))
                        .as("%s has an example", name)
                        .isTrue();
            } else {
                compareFixedKeys(name, info);
            }
        });
    }

    private static void compareFlags(String name, List<String> flags) {
        CommandSpec<Reply> command = CommandSpec.raw((name + " BLOCK 1 BLOCK 1 1").split(" "));
        assertThat(command.isKnown()).as("%s is in the table", name).isTrue();
        if (!name.endsWith(" HELP")) {
            // Only some versions flag a read-only script, and none before 7.2 flags WAIT as blocking.
            assertThat(command.is(Trait.READ_ONLY))
                    .as("%s is read-only", name)
                    .isEqualTo(flags.contains("readonly") || name.endsWith("_RO"));
            assertThat(command.blockTime() != BlockTime.NONE)
                    .as("%s blocks", name)
                    .isEqualTo(flags.contains("blocking") || name.equals("WAIT"));
        }
        assertThat(command.changesNothing() && flags.contains("write"))
                .as("%s writes unnoticed", name)
                .isFalse();
    }

    /** With the fewest arguments that it takes and, if it takes more, with four more. */
    private static void compareFixedKeys(String name, List<Reply> info) {
        int arity = (int) info.get(1).asLong();
        int first = (int) info.get(3).asLong();
        int last = (int) info.get(4).asLong();
        int step = (int) info.get(5).asLong();
        int fewest = Math.max(Math.abs(arity), first + 1); // Redis 8.0 gives its vector commands no arity.
        for (int count : arity > 0 ? List.of(arity) : List.of(fewest, fewest + 4)) {
            List<String> line = new ArrayList<>(List.of(name.split(" ")));
            line.addAll(Collections.nCopies(count - line.size(), "x"));
            CommandSpec<Reply> command = CommandSpec.raw(line, Codec.utf8());
            int end = last < 0 ? count + last : last;
            // The server lists a shard channel here too, though it is no key.
            boolean keyless = first == 0 || name.equals("SPUBLISH");
            if (command.scope() != Scope.NOWHERE) {
                assertThat(command.keys().boxed().toList())
                        .as("keys of %s", line)
                        .isEqualTo(IntStream.iterate(first, at -> !keyless && at <= end, at -> at + step)
                                .boxed()
                                .toList());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void movableKeysAreThoseThatTheServerFinds(Flavor flavor) {
        use(flavor);
        cluster.version().assume("Redis 7.0", "Finding keys reliably");

        assertThat(MOVABLE).filteredOn(this::isOnServer).hasSizeGreaterThan(30).allSatisfy(line -> {
            String[] words = line.split(" ", -1);
            List<?> expected = (List<?>) primaries.get(0).command(("COMMAND GETKEYS " + line).split(" ", -1));
            assertThat(CommandSpec.raw(words).keys().<Object>mapToObj(at -> words[at]))
                    .as(line)
                    .containsExactlyInAnyOrderElementsOf(expected);
        });
    }

    private boolean isOnServer(String line) {
        return ((List<?>) primaries.get(0).command("COMMAND", "INFO", line.split(" ", 2)[0])).get(0) != null;
    }

    @Test
    void aCommandThatIsCutShortOrMiscountsIsLeftToTheServer() {
        for (String line : MOVABLE) {
            for (String number : List.of("2", "-1", "2147483647", "-2147483648", "99999999999", "x")) {
                List<String> words =
                        List.of(line.replace(" 2 ", " " + number + " ").split(" ", -1));
                for (int count = 1; count <= words.size(); count++) {
                    int end = count;
                    assertThat(CommandSpec.raw(words.subList(0, end), Codec.utf8())
                                    .keys()
                                    .boxed()
                                    .toList())
                            .isSorted()
                            .allMatch(at -> at > 0 && at < end);
                }
            }
        }
    }

    @Test
    void anyKeyHasTheSlotThatTheServerGivesIt() {
        Random random = new Random(16_384);
        List<byte[]> binaryKeys = Stream.generate(() -> {
                    byte[] key = new byte[random.nextInt(12)];
                    for (int i = 0; i < key.length; i++) {
                        key[i] = (byte) (random.nextInt(3) == 0 ? "{}".charAt(random.nextInt(2)) : random.nextInt(256));
                    }
                    return key;
                })
                .limit(5_000)
                .toList();

        List<Reply> slots = connect()
                .callAll(binaryKeys.stream()
                        .map(key -> Command.of(List.of("CLUSTER".getBytes(UTF_8), "KEYSLOT".getBytes(UTF_8), key)))
                        .toList());

        assertThat(binaryKeys.stream().map(key -> (long) HashSlots.of(key)).toList())
                .isEqualTo(slots.stream().map(Reply::asLong).toList());
    }
}
