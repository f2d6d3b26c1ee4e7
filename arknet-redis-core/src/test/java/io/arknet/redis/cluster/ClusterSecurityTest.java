package io.arknet.redis.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.HandshakeException.Reason;
import io.arknet.redis.Lease;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisPool;
import io.arknet.redis.TlsFile;
import io.arknet.redis.support.Clients;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ServerVersion;
import io.arknet.redis.testkit.SlotMove;
import io.arknet.redis.testkit.TestCertificates;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cluster with mutual TLS, a password and ACL users. */
class ClusterSecurityTest {
    private static final String SECRET = "hunter2-of-the-cluster";
    private static final boolean SHARD_CHANNELS = ServerVersion.ofDefault().isAtLeast("Redis 7.0");

    @RegisterExtension
    static final RedisCluster cluster = RedisCluster.builder()
            .primaries(2)
            .replicasPerPrimary(0)
            .nodeTimeout(Duration.ofMinutes(1))
            .mutualTls()
            .password(SECRET)
            .build();

    @RegisterExtension
    final Clients clients = new Clients();

    private final ConnectOptions.Builder target =
            SharedClusters.target(cluster).tls(true).password(SECRET);
    private final ClientOptions.Builder options = ClientOptions.builder()
            .tlsCertificateAuthority(cluster.certificates().certificateAuthority())
            .tlsCertificateFile(cluster.certificates().clientCertificate())
            .tlsPrivateKeyFile(cluster.certificates().clientKey());

    @BeforeAll
    static void addTheLeastPrivilegedUser() {
        String pubSub = SHARD_CHANNELS ? " &app:* +spublish +ssubscribe" : " +publish +subscribe";
        addUser("least", "~app:* +get +incr +rpush +blpop +cluster|slots +asking" + pubSub);
    }

    private static void addUser(String name, String rules) {
        String[] command = ("ACL SETUSER " + name + " on >" + SECRET + " " + rules).split(" ", -1);
        cluster.servers().forEach(node -> node.command(command));
    }

    private RedisClient connect() {
        return clients.track(RedisClient.connect(target.build(), options.build()));
    }

    private RedisPool pool() {
        return clients.track(RedisPool.create(
                target.build(),
                options.build(),
                PoolOptions.builder().maxConnections(1).build()));
    }

    /** Uses each kind of connection to each primary. */
    private void assertEverythingWorks() throws InterruptedException {
        RedisClient client = connect();
        RedisPool pool = pool();
        BlockingQueue<String> heard = new LinkedBlockingQueue<>();
        for (RedisServer primary : cluster.primaries()) {
            String key = cluster.keyOn(primary, "app:");
            if (SHARD_CHANNELS) {
                client.pubSub().ssubscribe(message -> heard.add(message.payload()), key);
            } else {
                client.pubSub().subscribe(message -> heard.add(message.payload()), key);
            }
            var popped = client.async().blpop(Duration.ZERO, key);
            try (Lease lease = pool.acquire(key)) {
                lease.sync().rpush(key, "job");
            }
            assertThat(popped.join().value()).isEqualTo("job");
            try (Lease afterItsReset = pool.acquire(key)) {
                assertThat(afterItsReset.sync().get(key)).isNull();
            }
            client.call(SHARD_CHANNELS ? "SPUBLISH" : "PUBLISH", key, "news");
            assertThat(heard.take()).isEqualTo("news");
        }
        assertThat(client.status().connected()).isTrue();
    }

    private void assertRefused(Reason reason, String... hints) {
        for (Runnable use : List.<Runnable>of(this::connect, () -> pool().acquire("app:1"))) {
            HandshakeException refusal = catchThrowableOfType(HandshakeException.class, use::run);
            assertThat(refusal).hasMessageContainingAll(hints);
            assertThat(refusal.reason()).isEqualTo(reason);
            StringWriter trace = new StringWriter();
            refusal.printStackTrace(new PrintWriter(trace));
            assertThat(trace.toString()).doesNotContain(SECRET);
        }
    }

    @ParameterizedTest
    @CsvSource({"RESP3,", "RESP2, least"})
    void everyKindOfConnectionLogsIn(Protocol protocol, String user) throws InterruptedException {
        target.protocol(protocol).username(user);

        assertEverythingWorks();
    }

    @Test
    void theLeastPrivilegedUserFollowsAKeyThatHasMoved() {
        target.username("least");
        RedisCommands<String, String> redis = connect().sync();
        String key = cluster.keyOn(cluster.primaries().get(0), "app:moving");
        redis.incr(key);
        SlotMove move =
                cluster.beginMove(RedisCluster.slot(key), cluster.primaries().get(1));
        try {
            move.moveKey(key);
            assertThat(redis.incr(key)).isEqualTo(2);
        } finally {
            move.finish();
        }
    }

    @Test
    void aClientCertificateIsNeededOnlyIfTheNodesAskForOne() throws InterruptedException {
        options.tlsCertificateFile((TlsFile) null).tlsPrivateKeyFile((TlsFile) null);
        assertThatThrownBy(this::connect).hasMessageContaining("tls_certificate_file");

        cluster.servers().forEach(node -> node.command("CONFIG", "SET", "tls-auth-clients", "no"));
        try {
            assertEverythingWorks();
        } finally {
            cluster.servers().forEach(node -> node.command("CONFIG", "SET", "tls-auth-clients", "yes"));
        }
    }

    @Test
    void tlsServerNameStandsInForTheAnnouncedAddresses() throws InterruptedException {
        cluster.version().assume("Redis 7.0", "CONFIG SET with several settings");
        List<RedisServer> primaries = cluster.primaries();
        List<String> keys = primaries.stream()
                .map(primary -> cluster.keyOn(primary, "app:"))
                .toList();
        RedisCommands<String, String> admin = connect().sync();
        try (TestCertificates named = TestCertificates.create("localhost")) {
            serve(admin, named);
            // The seed's name is in the certificate, and the addresses that it gives are not.
            target.cluster(ClusterOptions.of("localhost:" + primaries.get(0).port()));
            options.tlsCertificateAuthority(named.certificateAuthority());
            assertRefused(Reason.TLS, "tls_server_name", "127.0.0.1");

            options.tlsServerName("localhost");
            RedisClient client = connect();
            RedisPool pool = pool();
            for (String key : keys) {
                client.pubSub().ssubscribe(message -> {}, key);
                assertThat(pool.acquire(key).sync().spublish(key, "news")).isOne();
                assertThat(client.sync().blpop(Duration.ofMillis(1), key)).isNull();
            }
        } finally {
            serve(admin, cluster.certificates());
        }
    }

    private static void serve(RedisCommands<String, String> admin, TestCertificates certificates) {
        admin.configSet(Map.of(
                "tls-cert-file",
                certificates.serverCertificate().toString(),
                "tls-key-file",
                certificates.serverKey().toString()));
    }

    @ParameterizedTest
    @CsvSource({"RESP3, not-" + SECRET, "RESP2, not-" + SECRET, "RESP3,", "RESP2,"})
    void aWrongOrMissingPasswordIsNamed(Protocol protocol, String password) {
        target.protocol(protocol).password(password);

        assertRefused(Reason.LOGIN, "username and password");
    }

    @Test
    void aUserWhoMayNotSeeTheSlotsIsToldTheRule() {
        cluster.version().assume("Redis 7.0", "Denying a subcommand");
        addUser("blind", "~* +@all -cluster|slots");
        target.username("blind");

        assertRefused(Reason.CLUSTER, "NOPERM", "+cluster|slots");
    }

    @Test
    void aPrimaryThatLacksTheUserIsNamedThoughTheSeedHasIt() {
        cluster.servers().get(0).command("ACL", "SETUSER", "local", "on", ">" + SECRET, "~*", "+@all");
        target.username("local");

        assertThatThrownBy(this::connect)
                .isInstanceOf(HandshakeException.class)
                .hasMessageContainingAll(cluster.nodes().get(1), "WRONGPASS");
    }
}
