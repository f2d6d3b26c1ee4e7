package io.arknet.redis.chaos;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SentinelGroup;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** A primary, its replica and three sentinels, and their faults. */
final class Sentinels extends Replicated {
    private static final int QUORUM = 2;
    private static final int QUORUM_OUT_OF_REACH = 4;

    private final SentinelGroup group = SentinelGroup.builder().start();
    private final int watchers;
    private volatile RedisServer primary = group.primary();
    private RedisServer replica = group.replica();

    /** @param watchers how many clients and pools use it when faults strike */
    Sentinels(int watchers) {
        this.watchers = watchers;
        group.sentinels().forEach(sentinel -> setQuorum(sentinel, QUORUM_OUT_OF_REACH));
    }

    @Override
    public ConnectOptions target() {
        var sentinels =
                SentinelOptions.builder().nodes(group.sentinelAddresses()).master(group.masterName());
        return ConnectOptions.builder().sentinel(sentinels.build()).build();
    }

    @Override
    List<Mishap> upsets() {
        return List.of(
                new Mishap(
                        "CLIENT KILL", random -> killClients(List.of(primary, replica, anySentinel(random)), random)),
                new Mishap("replies lost", random -> loseReplies(primary)),
                new Mishap("the primary stalled", random -> stall(primary, random)),
                new Mishap("the replica frozen", random -> stall(replica, random)),
                new Mishap("the replica killed", this::restartReplica),
                new Mishap("a sentinel frozen", random -> stall(anySentinel(random), random)),
                new Mishap("a sentinel killed", this::restartSentinel),
                new Mishap("SENTINEL FAILOVER", random -> failOver()));
    }

    @Override
    List<Mishap> failovers() {
        return List.of(
                new Mishap("the primary killed", random -> lose(RedisServer::stop, random)),
                new Mishap("the primary frozen", random -> lose(RedisServer::freeze, random)));
    }

    private void restartReplica(SplittableRandom random) throws InterruptedException {
        replica.stop();
        Thread.sleep(random.nextInt(300));
        rejoin();
    }

    /** It comes back naming the first primary, until it hears from the others. */
    private void restartSentinel(SplittableRandom random) throws InterruptedException {
        RedisServer sentinel = anySentinel(random);
        sentinel.stop();
        Thread.sleep(random.nextInt(300));
        sentinel.start();
        setQuorum(sentinel, QUORUM_OUT_OF_REACH);
    }

    private void failOver() {
        awaitStable();
        awaitReplication(); // A replica that has just synchronized gets nothing for up to a second.
        group.failover();
        swapRoles();
        rejoin();
    }

    /** A client cannot know of a failover whose leader it has not yet been able to reach again. */
    private void awaitWatchers() {
        await().atMost(ofSeconds(30))
                .until(() -> group.sentinels().stream().allMatch(one -> subscribersOf(one) >= watchers));
    }

    private static long subscribersOf(RedisServer sentinel) {
        return ((String) sentinel.command("CLIENT", "LIST", "TYPE", "pubsub"))
                .lines()
                .count();
    }

    /** Half the time, a sentinel sleeps through it. */
    private void lose(Consumer<RedisServer> how, SplittableRandom random) throws InterruptedException {
        int first = random.nextInt(3);
        RedisServer leader = group.sentinels().get(first);
        RedisServer sleeper = group.sentinels().get((first + 1) % 3);
        depose(primary, () -> how.accept(primary));
        if (random.nextBoolean()) {
            sleeper.freeze();
        }
        setQuorum(leader, QUORUM);
        group.awaitPromotion(primary);
        swapRoles();
        await().atMost(ofSeconds(45)).until(() -> group.primary().equals(primary));
        setQuorum(leader, QUORUM_OUT_OF_REACH);
        // It wakes up as a primary, but the clients have been told of its successor.
        Thread.sleep(300 + random.nextInt(700));
        sleeper.thaw();
        rejoin();
    }

    private void swapRoles() {
        RedisServer old = primary;
        primary = replica;
        replica = old;
    }

    /** The sentinels would give it its role too, but seconds later. */
    private void rejoin() {
        revive(replica);
        await().ignoreExceptions() // When they do, they kill its clients.
                .until(() -> replica.command("REPLICAOF", primary.host(), "" + primary.port()) != null);
    }

    private RedisServer anySentinel(SplittableRandom random) {
        return oneOf(group.sentinels(), random);
    }

    private void setQuorum(RedisServer sentinel, int quorum) {
        sentinel.command("SENTINEL", "SET", group.masterName(), "quorum", "" + quorum);
    }

    @Override
    RedisServer primaryOf(String tag) {
        return primary;
    }

    @Override
    void awaitStable() {
        group.awaitStable();
        awaitWatchers();
    }

    @Override
    void awaitReplication() {
        group.awaitReplication();
    }

    @Override
    public void close() {
        group.close();
    }
}
