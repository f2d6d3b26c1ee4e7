package io.arknet.redis.commands;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RecordingViews;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.Reply;
import io.arknet.redis.cluster.SharedClusters;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.Flavor;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ServerVersion;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Runs a group's tests on Redis and Valkey, under RESP2 and RESP3, each on an empty server, and then on a cluster
 * of each but for those in {@link NotOnCluster}. Afterwards the server is
 * asked whether it agrees with the key positions and read-only flag of every typed command that the test sent.
 */
@ParameterizedClass(name = "{0} {1} clustered={2}")
@MethodSource("setUps")
@ExtendWith({NotOnCluster.class, MissingFeatures.class})
abstract class TypedCommandTest {
    static final String NON_ASCII = "größe-键-🔑";
    static final byte[] BINARY = {0, -1, '\r', '\n', -128, '$'};

    @RegisterExtension
    static final RedisServer redisServer =
            RedisServer.builder().flavor(Flavor.REDIS).build();

    @RegisterExtension
    static final RedisServer valkeyServer =
            RedisServer.builder().flavor(Flavor.VALKEY).build();

    @RegisterExtension
    static final SharedClusters clusters = new SharedClusters();

    @RegisterExtension
    final Clients clients = new Clients();

    @Parameter(0)
    Flavor flavor;

    @Parameter(1)
    Protocol protocol;

    @Parameter(2)
    boolean clustered;

    /** Null on a cluster. */
    RedisServer server;

    CommandRunner client;
    RedisCommands<String, String> redis;
    RedisCommands<byte[], byte[]> binary;

    final List<Command<?>> sent = new CopyOnWriteArrayList<>();

    private RedisClient unrecorded;

    /** A pass on another release keeps to its flavor with {@code -Dcommands.flavor=redis} or {@code valkey}. */
    static Stream<Arguments> setUps() {
        String only = System.getProperty("commands.flavor");
        return Stream.of(Flavor.values())
                .filter(flavor -> only == null || flavor.name().equalsIgnoreCase(only))
                .flatMap(flavor -> Stream.of(
                        Arguments.of(flavor, Protocol.RESP2, false),
                        Arguments.of(flavor, Protocol.RESP3, false),
                        Arguments.of(flavor, flavor == Flavor.REDIS ? Protocol.RESP3 : Protocol.RESP2, true)));
    }

    @BeforeEach
    void connect() {
        server = clustered ? null : servers().get(0);
        unrecorded = clients.connect(target(), options -> {});
        unrecorded.call("FLUSHALL");
        client = recorded(unrecorded);
        redis = client.sync();
        binary = client.sync(Codec.bytes(), Codec.bytes());
    }

    ServerVersion version() {
        return ServerVersion.of(flavor);
    }

    List<RedisServer> servers() {
        return clustered ? clusters.of(flavor).servers() : List.of(flavor == Flavor.REDIS ? redisServer : valkeyServer);
    }

    ConnectOptions target() {
        ConnectOptions.Builder target = clustered
                ? SharedClusters.target(clusters.of(flavor))
                : ConnectOptions.fromUrl(server.url()).toBuilder();
        return target.protocol(protocol).build();
    }

    /** For a question without a key about the server that has this one. */
    CommandRunner serverOf(String key) {
        return clustered
                ? recorded(unrecorded.node(
                        "127.0.0.1:" + clusters.of(flavor).primaryOf(key).port()))
                : client;
    }

    CommandRunner recorded(CommandRunner runner) {
        return new RecordingViews(runner, sent::add);
    }

    @AfterEach
    void serverAgreesOnKeysAndFlags() {
        sent.stream().map(CommandSpec::of).filter(command -> !command.isRaw()).forEach(this::compareWithServer);
    }

    private void compareWithServer(CommandSpec<?> command) {
        Reply info = commandInfo(command.name() + "|" + command.subcommand());
        if (info.isNull()) {
            info = commandInfo(command.name());
        }
        // Redis 6 has one set of flags for all subcommands, and wrong keys for some commands.
        if (info.isNull() || !version().isAtLeast("Redis 7.0")) {
            return;
        }
        List<String> flags =
                info.asList().get(2).asList().stream().map(Reply::asString).toList();
        assertThat(command.isReadOnly()).as("%s is read-only", command).isEqualTo(flags.contains("readonly"));

        List<byte[]> arguments = command.arguments();
        List<byte[]> question = new ArrayList<>(List.of("COMMAND".getBytes(UTF_8), "GETKEYS".getBytes(UTF_8)));
        question.addAll(arguments);
        Reply keys = unrecorded.call(Command.of(question));
        if (keys instanceof Reply.ErrorReply error && error.message().contains("number of arguments")) {
            return; // The test sent a malformed command on purpose.
        }
        List<byte[]> serversKeys = keys.isError()
                ? List.of()
                : keys.asList().stream().map(Reply::asBytes).toList();
        assertThat(command.keyPositions().stream().map(arguments::get))
                .as("keys of %s", command)
                .containsExactlyInAnyOrderElementsOf(serversKeys);
        assertThat(CommandSpec.raw(arguments, Codec.bytes()).keys().mapToObj(arguments::get))
                .as("keys of %s as a raw command", command)
                .containsExactlyInAnyOrderElementsOf(serversKeys);
    }

    private Reply commandInfo(String name) {
        return unrecorded.call("COMMAND", "INFO", name).asList().get(0);
    }
}
