package io.arknet.redis.commands;

import static io.arknet.redis.support.Releases.UNCHARTED;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMethod;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.arknet.redis.Command;
import io.arknet.redis.RedisClient;
import io.arknet.redis.Reply;
import io.arknet.redis.SyncMethods;
import io.arknet.redis.internal.definitions.CommandNames;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ServerVersion;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the typed commands to the servers' own list, and the tests to the typed commands. */
class CoverageTest {

    private static final Untyped DEPRECATED =
            new Untyped("deprecated for GEOSEARCHSTORE and GETRANGE", "GEORADIUS, GEORADIUSBYMEMBER, SUBSTR");

    private static final List<Untyped> UNTYPED = List.of(
            DEPRECATED,
            new Untyped(
                    "served by pubSub()", "SUBSCRIBE, UNSUBSCRIBE, PSUBSCRIBE, PUNSUBSCRIBE, SSUBSCRIBE, SUNSUBSCRIBE"),
            new Untyped("served by transaction()", "MULTI, EXEC, DISCARD"),
            new Untyped("served by connecting, closing and the pool", "HELLO, AUTH, RESET, QUIT"),
            new Untyped("refused, as they do not get exactly one reply", "MONITOR, CLIENT REPLY, SCRIPT DEBUG"),
            new Untyped(
                    "served by the cluster client, or for operators and available raw",
                    "CLUSTER *, ASKING, READONLY, READWRITE"),
            new Untyped("served by scanAll, which covers a cluster on every server", "CLUSTERSCAN"),
            new Untyped("text for a person at a console", """
                    LOLWUT, ACL HELP, CLIENT HELP, CONFIG HELP, FUNCTION HELP, MEMORY HELP, OBJECT HELP, PUBSUB HELP,
                    SCRIPT HELP, SLOWLOG HELP, XGROUP HELP, XINFO HELP"""),
            new Untyped(
                    "internal to the server",
                    "SYNC, PSYNC, REPLCONF, RESTORE-ASKING, PFDEBUG, PFSELFTEST, TRIMSLOTS, XIDMPRECORD"),
            new Untyped(
                    "served by the local cache",
                    "CLIENT CACHING, CLIENT GETREDIR, CLIENT TRACKING, CLIENT TRACKINGINFO"),
            new Untyped("for operators, and available raw", """
                    ACL CAT, ACL DELUSER, ACL DRYRUN, ACL GENPASS, ACL GETUSER, ACL LIST, ACL LOAD, ACL LOG, ACL SAVE,
                    ACL SETUSER, CLIENT KILL, CLIENT NO-EVICT, CLIENT PAUSE, CLIENT UNBLOCK, CLIENT UNPAUSE, MODULE *,
                    FAILOVER, REPLICAOF, SLAVEOF, SHUTDOWN"""),
            new Untyped(
                    "diagnostics whose replies vary by release, and available raw",
                    "DEBUG, COMMAND *, COMMANDLOG *, HOTKEYS *, LATENCY *, MEMORY DOCTOR, MEMORY MALLOC-STATS, MEMORY PURGE, MEMORY STATS"),
            new Untyped(
                    "they change a connection for good, and are available raw on a lease",
                    "CLIENT CAPA, CLIENT IMPORT-SOURCE, CLIENT NO-TOUCH, CLIENT SETINFO"));

    @RegisterExtension
    static final RedisServer redis = RedisServer.builder().flavor(Flavor.REDIS).build();

    @RegisterExtension
    static final RedisServer valkey =
            RedisServer.builder().flavor(Flavor.VALKEY).build();

    @RegisterExtension
    final Clients clients = new Clients();

    /** Commands, with commas between them, that share a reason. {@code NAME *} stands for all its subcommands. */
    private record Untyped(String reason, String names) {
        Stream<String> entries() {
            return Stream.of(names.split(",", -1)).map(String::strip);
        }

        boolean includes(String command) {
            return entries().anyMatch(entry -> matches(entry, command));
        }

        static boolean matches(String entry, String command) {
            return entry.equals(command) || entry.equals(command.replaceFirst(" .*", " *"));
        }
    }

    private RedisClient connect(Flavor flavor) {
        return clients.connect((flavor == Flavor.REDIS ? redis : valkey).url());
    }

    /** Names as {@link CommandNames} spells them. A command that has subcommands is represented by them. */
    private Set<String> commandsOf(Flavor flavor) {
        ServerVersion.of(flavor).assume("Redis 7.0", "COMMAND LIST");
        List<String> listed = connect(flavor).call("COMMAND", "LIST").asList().stream()
                .map(name -> name.asString().toUpperCase(Locale.ROOT).replace('|', ' '))
                .toList();
        Set<String> commands = new HashSet<>(listed);
        listed.stream().filter(name -> name.contains(" ")).forEach(name -> commands.remove(name.split(" ", 2)[0]));
        assertThat(commands).contains("GET", "OBJECT ENCODING");
        return commands;
    }

    @ParameterizedTest
    @EnumSource
    void everyCommandOfTheServerIsTypedOrHasAReasonNotToBe(Flavor flavor) {
        assumeFalse(ServerVersion.of(flavor).isAtLeast(UNCHARTED), "This release is newer than the typed commands");
        assertThat(commandsOf(flavor))
                .filteredOn(command -> !CommandNames.ALL.contains(command))
                .filteredOn(command -> UNTYPED.stream().noneMatch(group -> group.includes(command)))
                .as("commands that need a definition, or a reason in UNTYPED")
                .isEmpty();
    }

    @Test
    void noCommandIsTypedAndExcusedOrExcusedTwice() {
        assertThat(UNTYPED.stream().flatMap(Untyped::entries)).doesNotHaveDuplicates();
        for (Untyped group : UNTYPED) {
            assertThat(CommandNames.ALL).as("typed, yet %s", group.reason()).noneMatch(group::includes);
        }
    }

    @Test
    void theNewestServersKnowEveryCommandThatIsTypedOrExcused() {
        ServerVersion.of(Flavor.REDIS).assume("Redis 8.6", "The full list of commands");
        ServerVersion.of(Flavor.VALKEY).assume("Valkey 9.1", "The full list of commands");
        Set<String> known = commandsOf(Flavor.REDIS);
        known.addAll(commandsOf(Flavor.VALKEY));

        assertThat(known).containsAll(CommandNames.ALL);
        assertThat(UNTYPED.stream().flatMap(Untyped::entries))
                .allMatch(entry -> known.stream().anyMatch(command -> Untyped.matches(entry, command)));
    }

    @ParameterizedTest
    @EnumSource
    void aTypedCommandThatTheServerLacksNamesALaterRelease(Flavor flavor) {
        RedisClient client = connect(flavor);
        for (String name : CommandNames.ALL) {
            String[] words = name.split(" ", 2);
            if (client.call("COMMAND", "INFO", words[0]).asList().get(0).isNull()) {
                assertThatThrownBy(() ->
                                client.sync().call(Command.builder(words[0]).build(reply -> reply)))
                        .hasMessageContaining("(" + words[0] + " needs ")
                        .message()
                        .matches(message ->
                                !ServerVersion.of(flavor).isAtLeast(message.replaceAll(".* needs |\\)", "")));
            }
        }
    }

    /** No reason excuses a data command, unless the server itself calls it deprecated or internal. */
    @ParameterizedTest
    @EnumSource
    void everyCurrentDataCommandIsTyped(Flavor flavor) {
        assumeFalse(ServerVersion.of(flavor).isAtLeast(UNCHARTED), "This release is newer than the typed commands");
        RedisClient client = connect(flavor);
        boolean isValkey = ServerVersion.of(flavor).flavor() == Flavor.VALKEY;
        for (String command : commandsOf(flavor)) {
            if (CommandNames.ALL.contains(command) || command.endsWith(" HELP")) {
                continue;
            }
            Map<String, Reply> docs = fields(client.call("COMMAND", "DOCS", command.replace(' ', '|'))
                    .asList()
                    .get(1));
            List<String> flags = docs.containsKey("doc_flags")
                    ? docs.get("doc_flags").asList().stream()
                            .map(Reply::asString)
                            .toList()
                    : List.of();
            if (DEPRECATED.includes(command)) {
                // Valkey 9.1 no longer marks them.
                assertThat(flags.contains("deprecated") || isValkey)
                        .as("%s is deprecated", command)
                        .isTrue();
            } else if (!flags.contains("syscmd") && !command.matches("SCRIPT DEBUG|XIDMPRECORD|.*SUBSCRIBE")) {
                assertThat(docs.get("group").asString())
                        .as(command)
                        .isIn("server", "connection", "cluster", "transactions");
            }
        }
    }

    private static Map<String, Reply> fields(Reply map) {
        return ((Reply.Map) map)
                .entries().stream().collect(toMap(entry -> entry.key().asString(), Reply.Entry::value));
    }

    @Test
    void everyTypedMethodIsCalledByATestInThisPackage() {
        JavaClasses classes = new ClassFileImporter().importPackagesOf(CoverageTest.class);
        Set<String> called = classes.stream()
                .flatMap(test -> test.getCodeUnitAccessesFromSelf().stream())
                .filter(access -> access.getTargetOwner().isAssignableTo(SyncMethods.class))
                .flatMap(access -> access.getTarget().resolveMember().stream())
                .map(method -> method.getFullName())
                .collect(toSet());
        JavaClass view = new ClassFileImporter().importClass(SyncMethods.class);

        assertThat(view.getMethods())
                .filteredOn(
                        method -> method.getModifiers().containsAll(Set.of(JavaModifier.PUBLIC, JavaModifier.FINAL)))
                .hasSizeGreaterThan(CommandNames.ALL.size())
                .map(JavaMethod::getFullName)
                .filteredOn(method -> !called.contains(method))
                .as("typed methods that no test calls")
                .isEmpty();
    }
}
