package io.arknet.redis;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.support.ScarceHeapIoThread;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Real data servers behind scripted sentinels, which stay wrong or behind for as long as a test needs. */
class SentinelOpinionsTest extends SentinelScenario {
    @ParameterizedTest
    @EnumSource
    void aReplicaIsNotUsedUntilItHasBeenPromoted(Protocol protocol) {
        RedisServer primary = another();
        server().command("REPLICAOF", primary.host(), Integer.toString(primary.port()));
        var target = through(all(new Fake(server(), 1))).protocol(protocol);

        RedisException failure = failureOf(target, options());

        assertThat(failure.code()).isEqualTo(ErrorCode.CONNECTION_FAILED);
        assertThat(failure).hasMessageContainingAll(addressOf(server()), "did not confirm");
        var write = start(target, options()).async().incr("n");
        server().command("REPLICAOF", "NO", "ONE");
        assertThat(write.join()).isOne();
    }

    @Test
    void theNewestEpochWinsOverAMajorityThatIsBehind() {
        RedisServer old = another();

        RedisClient client = connect(through(all(new Fake(old, 1), new Fake(old, 1), new Fake(server(), 2))));

        awaitOn(server(), client);
    }

    @Test
    void aSentinelThatIsBehindDoesNotLeadBackWhenTheOthersAreGone() {
        Fake behind = new Fake(another(), 1);
        Fake informed = new Fake(server(), 2);
        RedisClient client = connect(through(all(behind, informed)));
        awaitOn(server(), client);
        long id = connectionId(client);

        informed.script.close();
        behind.awaitPolls(3);

        assertThat(connectionId(client)).isEqualTo(id);
        assertThat(isOn(server(), client)).isTrue();
    }

    @Test
    void anOlderEpochIsBelievedOnceThePrimaryIsGone() {
        RedisServer rebuilt = another();
        Fake sentinel = new Fake(server(), 7);
        RedisClient client = connect(through(all(sentinel)));

        sentinel.name(rebuilt, 0);
        server().stop();

        awaitOn(rebuilt, client);
    }

    @Test
    void withEverySentinelGoneItReconnectsToTheLastPrimary() {
        Fake sentinel = new Fake(server(), 1);
        RedisClient client = connect(through(all(sentinel)));

        sentinel.script.close();
        server().restart();

        awaitOn(server(), client);
    }

    @Test
    void eachAnnouncementIsCheckedWithoutWaitingForAPoll() throws IOException {
        RedisServer next = another();
        Fake sentinel = new Fake(server(), 1);
        RedisClient client = connect(through(all(sentinel)));
        sentinel.name(next, 2);

        // Polling alone would take longer than a test may.
        for (int i = 0; i < 100; i++) {
            long before = sentinel.answers();
            sentinel.announce("+switch-master", "main");
            await().until(() -> sentinel.answers() > before);
        }

        awaitOn(next, client);
    }

    @Test
    void aSwitchCutsThePauseBetweenAttemptsShort() throws IOException {
        RedisServer next = another();
        ScriptedServer broken = scripted(session -> {});
        Fake sentinel = new Fake(next, 1);
        sentinel.port = broken.port();
        RedisClient client = start(through(all(sentinel)), options());
        await().pollInterval(ofMillis(30)).until(() -> {
            boolean pausesAreLong = broken.connections() > 8;
            // In the end the clock goes back, so that the present pause outlasts the test.
            io.skip(ofSeconds(pausesAreLong ? -30 : 5));
            return pausesAreLong;
        });

        sentinel.name(next, 2);
        sentinel.announce("+switch-master", "main");

        await().until(() -> client.status().connected());
    }

    @Test
    void aPlainSentinelCanNameATlsPrimaryAndLearnsNothingOfItsLogin() {
        server(secured -> secured.tls().user("app", "data-secret", "~*", "+@all"));
        Fake sentinel = new Fake(server(), 1);

        RedisClient client = connect(
                through(all(sentinel).tls(false)).credentials(() -> new Credentials("app", "data-secret")),
                options().tlsCertificateAuthority(server().certificates().certificateAuthority()));

        assertThat(client.sync().incr("n")).isOne();
        assertThat(sentinel.script.received().toString()).contains("HELLO").doesNotContain("AUTH", "data-secret");
    }

    @Test
    void anAnnouncedFailoverHoldsWritesForTheNewPrimary() throws IOException {
        RedisServer next = another();
        Fake leader = new Fake(server(), 1);
        Fake bystander = new Fake(server(), 1);
        RedisClient client = connect(through(all(leader, bystander)));
        leader.beginFailover();

        var write = heldWrite(client);
        leader.name(next, 2);
        leader.failoverState = "reconf_slaves";

        assertThat(write.join()).isOne();
        assertThat(next.command("GET", "n")).isEqualTo("1");
        assertThat(server().command("GET", "n")).isNull();
    }

    @Test
    void anAbortedFailoverReleasesWritesOnTheSameConnection() throws IOException {
        Fake leader = new Fake(server(), 1);
        RedisClient client = connect(through(all(leader)));
        long id = connectionId(client);
        io.skip(ofSeconds(100));
        leader.beginFailover();
        var write = heldWrite(client);
        io.skip(ofSeconds(-100)); // The hold's own bound now outlasts the test.

        leader.failoverState = "none";
        leader.announce("+promoted-slave", "anything that prompts a question");

        assertThat(write.join()).isOne();
        assertThat(connectionId(client)).isEqualTo(id);
    }

    @Test
    void aClientThatStartsInAStuckFailoverReadsAtOnceAndWritesAtTheBound() {
        Fake leader = new Fake(server(), 1);
        leader.failoverState = "wait_promotion";
        RedisClient client = connect(through(all(leader)));
        assertThat(client.sync().get("n")).isNull();
        var write = heldWrite(client);

        io.skip(ofSeconds(4));

        assertThat(write.join()).isOne();
    }

    @Test
    void anotherMastersFailoverHoldsNothing() throws IOException {
        Fake sentinel = new Fake(server(), 1);
        RedisClient client = connect(through(all(sentinel)));
        long before = sentinel.questions();
        sentinel.mute = true; // So that no answer could end a hold.

        sentinel.announce("+try-failover", "master main-2 127.0.0.1 6379");
        await().until(() -> sentinel.questions() > before);
        var write = client.async().incr("n");
        io.skip(Duration.ZERO);

        assertThat(write.mayHaveRun()).isTrue();
    }

    @Test
    void afterLosingEveryConnectionItAsksTheSentinelsBeforeItWrites() {
        RedisServer next = another();
        Fake sentinel = new Fake(server(), 1);
        RedisClient client = connect(through(all(sentinel)));
        sentinel.down = true;
        await().pollInterval(ofMillis(30)).until(() -> {
            boolean pausesAreLong = sentinel.script.connections() > 8;
            // In the end the clock goes back, so that the present pause outlasts the test.
            io.skip(ofSeconds(pausesAreLong ? -30 : 5));
            return pausesAreLong;
        });
        sentinel.name(next, 2);
        sentinel.down = false;

        server().command("CLIENT", "KILL", "TYPE", "normal");
        await().until(() -> log.lines().stream().anyMatch(line -> line.contains("sentinel:main was lost")));

        assertThat(client.sync().incr("n")).isOne();
        assertThat(next.command("GET", "n")).isEqualTo("1");
    }

    @Test
    void afterAHeapShortageAtAnyPointItFollowsTheNextFailover() {
        List<RedisServer> servers = List.of(server(), another());
        SplittableRandom random = new SplittableRandom(1);
        Fake sentinel = new Fake(server(), 0);
        ConnectOptions target = through(all(sentinel)).build();
        for (int round = 0; round < 30; round++) {
            ScarceHeapIoThread scarce = new ScarceHeapIoThread();
            int oneIn = 2 + random.nextInt(60);
            scarce.beginShortage(random.split(), oneIn);
            RedisClient client = clients.track(
                    OnIoThread.startClient(scarce, target, options().build()));
            await().until(() -> {
                sentinel.switchTo(servers.get(random.nextInt(2)));
                return scarce.errorsThrown() > 1;
            });
            scarce.endShortage();

            for (RedisServer next : servers) {
                sentinel.switchTo(next);
                awaitOn(next, client);
            }
            client.closeAndWait();
        }
    }

    private RedisFuture<Long> heldWrite(RedisClient client) {
        var write = client.async().incr("n");
        io.skip(Duration.ZERO);
        assertThat(write.mayHaveRun()).as("written").isFalse();
        return write;
    }

    private RedisServer another() {
        return own(RedisServer.builder().start());
    }

    private static SentinelOptions.Builder all(Fake... sentinels) {
        return SentinelOptions.builder()
                .master("main")
                .nodes(Stream.of(sentinels)
                        .map(one -> one.script.host() + ":" + one.script.port())
                        .toList());
    }

    private static String bulk(Object value) {
        return "$" + value.toString().length() + "\r\n" + value + "\r\n";
    }

    private final class Fake {
        final ScriptedServer script = scripted(this::play);
        volatile int port;
        volatile String failoverState = "none";
        volatile boolean mute;
        volatile boolean down;
        private volatile int epoch;
        private volatile ScriptedServer.Session latest;

        Fake(RedisServer primary, int epoch) {
            name(primary, epoch);
        }

        void name(RedisServer primary, int newEpoch) {
            port = primary.port();
            epoch = newEpoch;
        }

        void send(String frame) throws IOException {
            latest.write(frame);
        }

        void announce(String channel, String text) throws IOException {
            send(">3\r\n" + bulk("message") + bulk(channel) + bulk(text));
        }

        void switchTo(RedisServer primary) {
            name(primary, epoch + 1);
            try {
                if (latest != null) {
                    announce("+switch-master", "main");
                }
            } catch (IOException clientHasGone) {
                // It asks when it is back.
            }
        }

        /** Returns when the client has heard of it. */
        void beginFailover() throws IOException {
            failoverState = "wait_start";
            long before = answers();
            announce("+try-failover", "master main 127.0.0.1 " + port);
            await().until(() -> answers() > before + 1);
        }

        long questions() {
            return script.received().stream()
                    .filter(command -> command.contains("MASTER"))
                    .count();
        }

        long answers() {
            return script.received().stream()
                    .filter(command -> command.contains("GET-MASTER-ADDR-BY-NAME"))
                    .count();
        }

        void awaitPolls(int count) {
            long enough = answers() + count;
            await().until(() -> {
                io.skip(ofSeconds(1));
                return answers() >= enough;
            });
        }

        private void play(ScriptedServer.Session session) throws IOException {
            latest = session;
            if (down) {
                return;
            }
            session.answerHello();
            while (true) {
                List<String> command = session.readCommand();
                if (down) {
                    return;
                } else if (mute) {
                    continue;
                }
                session.write(
                        switch (command.get(Math.min(1, command.size() - 1))) {
                            case "PING" -> "+PONG\r\n";
                            case "MASTER" ->
                                "%2\r\n" + bulk("failover-state") + bulk(failoverState) + bulk("config-epoch")
                                        + bulk(epoch);
                            case "MYID", "SENTINELS" -> "-NOPERM not for this user\r\n";
                            case "GET-MASTER-ADDR-BY-NAME" -> "*2\r\n" + bulk("127.0.0.1") + bulk(port);
                            default -> ">3\r\n" + bulk("subscribe") + bulk(command.get(1)) + ":1\r\n";
                        });
            }
        }
    }
}
