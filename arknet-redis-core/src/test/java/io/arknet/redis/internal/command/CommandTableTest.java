package io.arknet.redis.internal.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Command;
import io.arknet.redis.Reply;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What no server in the tests can confirm. {@code KeysAndSlotsTest} compares the rest with real ones. */
class CommandTableTest {
    @ParameterizedTest
    @CsvSource({
        "msetex 2 a 1 b 2 EX 5, a b",
        "SUNIONCARD 2 a b APPROX, a b",
        "BLMOVEM a b LEFT RIGHT 0, a b",
        "JSON.MGET a b $, a b",
        "JSON.MSET a $ 1 b $ 2, a b",
        "JSON.DEBUG MEMORY a, a",
        "TS.MADD a 1 1 b 2 2, a b",
        "CMS.MERGE a 2 b c WEIGHTS 1 2, a b c",
        "FT.SEARCH index *, ''"
    })
    void findsTheKeysOfNewAndModuleCommands(String line, String keys) {
        CommandSpec<Reply> command = raw(line);

        assertThat(command.keys()
                        .mapToObj(position -> new String(command.argument(position), UTF_8))
                        .collect(Collectors.joining(" ")))
                .isEqualTo(keys);
    }

    @Test
    void aSearchCursorIsReadOnTheNodeThatOpenedIt() {
        assertThat(HashSlots.affinityOf(raw("FT.CURSOR READ books 7")))
                .isEqualTo(HashSlots.affinityOf(raw("FT.AGGREGATE books * WITHCURSOR")))
                .isEqualTo(HashSlots.of("books".getBytes(UTF_8)));
    }

    @Test
    void aCustomCommandThatDeclaresNoKeyHasThoseOfItsName() {
        var command = CommandSpec.of(Command.builder("set").arg("k").arg("v").build(reply -> reply));

        assertThat(command.keys()).containsExactly(1);
    }

    @ParameterizedTest
    @CsvSource({
        "get k, true",
        "PING, true",
        "CONFIG get x, true",
        "CONFIG SET x y, false",
        "GETDEL k, false",
        "FT.CURSOR READ i 1, false",
        "NEW.GET k, false"
    })
    void aRawCommandCanBeKnownToChangeNothingAndStillGoesToThePrimary(String line, boolean changesNothing) {
        assertThat(raw(line).changesNothing()).isEqualTo(changesNothing);
        assertThat(raw(line).suitsReplica()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({
        "BLPOP a 0, LEFT",
        "BRPOP a 0, RIGHT",
        "BZPOPMIN a 0, MIN",
        "BZPOPMAX a 0, MAX",
        "BLMPOP 0 2 a left right COUNT 2, RIGHT",
        "BZMPOP 0 1 max MIN, MIN",
        "BLMPOP 0 9 a LEFT,",
        "BLMPOP,",
        "BLMOVE a b LEFT LEFT 0,"
    })
    void knowsTheEndThatABlockingPopTakesFrom(String line, PopEnd end) {
        assertThat(raw(line).popEnd()).isEqualTo(end);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET k v IFDEQ ab GET",
                "set k v get ifdne 0123456789abcdef0",
                "SET k v GET IFDEQ\0x ab",
                "SET k v EX 5 IFDEQ 0123456789abcdeg",
                "SET k v GET IFDEQ 0123456789abcdef IFDEQ ab"
            })
    void aSetWithAMalformedDigestIsMalformed(String line) {
        assertThat(raw(line).malformation()).contains("16 hexadecimal digits");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SET k v GET IFDEQ 0123456789ABCdef",
                "SET IFDEQ v GET",
                "SET k IFDEQ GET",
                "SET k v IFEQ IFDEQ GET",
                "SET k v IFDEQ",
                "DELEX k IFDEQ ab"
            })
    void whatGetsOneReplyIsLeftToTheServer(String line) {
        assertThat(raw(line).malformation()).isNull();
    }

    @ParameterizedTest
    @CsvSource({
        "SET k v, true",
        "JSON.GET k, true",
        "PUBLISH news text, true",
        "CLIENT ID, true",
        "WAIT 1 0, true",
        "FLUSHALL, true",
        "WATCH k, false",
        "CLIENT SETNAME x, false",
        "CLIENT UNHEARD-OF, false",
        "DEBUG SET-ACTIVE-EXPIRE 0, false",
        "NEW.GET k, false"
    })
    void onlyACommandThatIsKnownToLeaveNoStateKeepsALeaseClean(String line, boolean clean) {
        assertThat(raw(line).leavesNoState()).isEqualTo(clean);
    }

    @Test
    void aStraySpaceInTheTableHasNotMadeARowWithoutAName() {
        assertThat(raw("").isKnown()).isFalse();
    }

    private static CommandSpec<Reply> raw(String line) {
        return CommandSpec.raw(line.split(" ", -1));
    }
}
