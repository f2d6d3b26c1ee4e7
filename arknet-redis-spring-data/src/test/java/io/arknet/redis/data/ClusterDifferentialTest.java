package io.arknet.redis.data;

import static io.arknet.redis.data.Cases.b;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Reply;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.data.redis.connection.RedisClusterCommands.AddSlots;
import org.springframework.data.redis.connection.RedisClusterConfiguration;
import org.springframework.data.redis.connection.RedisClusterConnection;
import org.springframework.data.redis.connection.RedisClusterNode;
import org.springframework.data.redis.connection.RedisClusterNode.SlotRange;
import org.springframework.data.redis.connection.lettuce.LettuceClientConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.ScanOptions;

/** The driver on a cluster, compared with itself on one server and with Lettuce's on the same cluster. */
class ClusterDifferentialTest {
    private static final String REFUSED = """
            bLMove bLPop bRPop bRPopLPush bitOp copy geoSearchStore lMove pfCount pfMerge xRead zDiff zDiffStore zDiffWithScores zInter zInterStore
            zInterWithScores zRangeStoreByLex zRangeStoreByScore zRangeStoreRevByLex zRangeStoreRevByScore zUnion
            zUnionStore zUnionWithScores COPY RENAME RENAMENX SDIFF SELECT SINTER SMOVE SUNION""";

    @RegisterExtension
    static final RedisCluster CLUSTER =
            RedisCluster.builder().replicasPerPrimary(0).config("hz", "200").build();

    @RegisterExtension
    static final RedisServer SERVER = RedisServer.builder().config("hz", "200").build();

    private static ArknetConnectionFactory onCluster;
    private static ArknetConnectionFactory onServer;
    private static Dataset dataset;
    private static List<Command<Reply>> restores;

    @BeforeAll
    static void connect() {
        onCluster = Drivers.factory(Drivers.target(CLUSTER), ClientOptions.defaults());
        onServer = Drivers.factory(ConnectOptions.fromUrl(SERVER.url()), ClientOptions.defaults());
        dataset = new Dataset(onServer.client());
        var source = onServer.client().sync(Codec.bytes(), Codec.bytes());
        restores = source.keys(b("*")).stream()
                .map(key -> Command.builder("RESTORE")
                        .key(key)
                        .arg(Arrays.equals(key, Dataset.EXPIRING) ? 1_550_000_000 : 0)
                        .arg(source.dump(key))
                        .build(reply -> reply))
                .toList();
    }

    @AfterAll
    static void disconnect() {
        Drivers.close(onCluster);
        Drivers.close(onServer);
    }

    @Test
    void everyCommandOnDataGoesStraightToItsNodeAndAnswersAsOneServerDoesOrIsRefused() {
        dataset.load();
        Set<String> refused = new TreeSet<>();
        Set<String> failed = new TreeSet<>();
        for (Case call : DifferentialTest.dataCases(onServer.client())) {
            dataset.load();
            loadCluster();
            String name = call.method.getName().equals("execute") ? (String) call.arguments[0] : call.method.getName();
            String expected = Drivers.run(onServer, call, Mode.PLAIN);
            String actual = Drivers.run(onCluster, call, Mode.PLAIN);
            if (name.equals("sInterCard") && !SERVER.version().isAtLeast("Redis 7.0")) {
                continue; // One server lacks it, and across slots the driver counts by itself.
            }
            if (actual.equals("InvalidDataAccessApiUsageException") && !actual.equals(expected)) {
                refused.add(name);
            } else if (actual.equals("RedisSystemException") && !actual.equals(expected)) {
                failed.add(name);
            } else if (!name.equals("LASTSAVE")) {
                assertThat(actual).as("%s", call).isEqualTo(expected);
            }
        }

        assertThat(refused).containsExactlyInAnyOrder(REFUSED.split("\\s+", -1));
        assertThat(failed).containsExactlyInAnyOrder("move", "MOVE", "sort"); // Other databases, BY and GET.
        for (RedisServer node : CLUSTER.servers()) {
            assertThat((String) node.command("INFO", "errorstats")).doesNotContain("MOVED", "CROSSSLOT");
        }
    }

    @Test
    void setsAcrossSlotsAndQuestionsAboutNodesAnswerAsOnLettuce() {
        loadCluster();
        int slot = RedisCluster.slot("set");
        RedisServer owner = CLUSTER.primaryOf(slot);
        RedisClusterNode node = new RedisClusterNode(owner.host(), owner.port());
        Function<RedisClusterConnection, List<Object>> questions = connection -> List.of(
                sorted(connection.setCommands().sInter(Dataset.SET, Dataset.OTHER_SET)),
                sorted(connection.setCommands().sInter(Dataset.SET, Dataset.MISSING)),
                sorted(connection.setCommands().sUnion(Dataset.MISSING, Dataset.SET, Dataset.OTHER_SET)),
                sorted(connection.setCommands().sDiff(Dataset.SET, Dataset.OTHER_SET, Dataset.ONE_MEMBER)),
                connection.setCommands().sInterCard(Dataset.SET, Dataset.OTHER_SET),
                connection.ping(node),
                sorted(connection.keys(node, b("*"))),
                Shown.of(connection.scan(node, ScanOptions.NONE)),
                connection.serverCommands().dbSize(),
                connection.serverCommands().dbSize(node),
                connection.serverCommands().lastSave(node),
                connection.serverCommands().info(node, "server").getProperty("tcp_port"),
                connection.serverCommands().info().getProperty(node.asString() + ".tcp_port"),
                connection.serverCommands().getConfig("port"),
                connection.serverCommands().getConfig(node, "port"),
                connection.clusterGetClusterInfo().getSlotsOk(),
                connection.clusterGetSlotForKey(Dataset.NEW),
                connection.clusterGetNodeForKey(Dataset.SET).getId(),
                connection.clusterGetNodeForSlot(slot).getSlotRange().getSlots().size(),
                connection.clusterGetMasterReplicaMap().keySet(),
                connection.clusterCountKeysInSlot(slot),
                sorted(connection.clusterGetKeysInSlot(slot, 10)));
        var lettuce = new LettuceConnectionFactory(
                new RedisClusterConfiguration(CLUSTER.nodes()),
                LettuceClientConfiguration.builder()
                        .shutdownTimeout(Duration.ZERO)
                        .build());
        lettuce.start();

        try (RedisClusterConnection ours = onCluster.getClusterConnection();
                RedisClusterConnection theirs = lettuce.getClusterConnection()) {
            assertThat(questions.apply(ours)).isEqualTo(questions.apply(theirs));
        } finally {
            lettuce.destroy();
        }
    }

    @Test
    void slotsCanBeTakenFromANodeAndGivenBack() {
        try (RedisClusterConnection connection = onCluster.getClusterConnection()) {
            RedisClusterNode node = connection.clusterGetNodeForSlot(0);
            RedisServer server = CLUSTER.primaryOf(0);

            connection.clusterDeleteSlotsInRange(node, new SlotRange(0, 1));
            assertThat((String) server.command("CLUSTER", "INFO")).contains("cluster_slots_assigned:16382");

            connection.clusterAddSlots(node, 0);
            connection.clusterSetSlot(node, 1, AddSlots.NODE);
            assertThat((String) server.command("CLUSTER", "INFO")).contains("cluster_slots_assigned:16384");
        }
    }

    private static void loadCluster() {
        onCluster.client().sync().flushall();
        var batch = onCluster.client().pipeline();
        restores.forEach(batch::call);
        assertThat(batch.execute().errors()).isEmpty();
    }

    private static List<String> sorted(Collection<byte[]> values) {
        return values.stream().map(Shown::of).sorted().toList();
    }
}
