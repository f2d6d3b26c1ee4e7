package io.arknet.redis.chaos;

import static java.time.Duration.ofSeconds;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import io.arknet.redis.testkit.SlotMove;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A cluster of three primaries with a replica each, and its faults. They strike where the callers' keys are. */
final class Shards extends Replicated {
    private static final String NO_FAILOVER = "cluster-replica-no-failover";

    /** Nothing tells a client of it: it has to ask the nodes. */
    private static final Duration TIME_TO_LEARN_OF_A_PROMOTION = ofSeconds(3);

    /** At first two on the last primary, and one on each of the others. */
    private static final List<String> TAGS = List.of("{a}", "{b}", "{c}", "{d}");

    private final RedisCluster cluster =
            RedisCluster.builder().config(NO_FAILOVER, "yes").start();
    private final Map<String, RedisServer> owners = new ConcurrentHashMap<>();

    Shards() {
        findOwners();
    }

    @Override
    public ConnectOptions target() {
        return ConnectOptions.builder()
                .cluster(ClusterOptions.builder().nodes(cluster.nodes()).build())
                .build();
    }

    @Override
    public List<String> tags() {
        return TAGS;
    }

    @Override
    List<Mishap> upsets() {
        return List.of(
                new Mishap("slots moved", this::moveSlots),
                new Mishap("a slot held half moved", this::holdHalfMoved),
                new Mishap("CLIENT KILL", random -> killClients(cluster.servers(), random)),
                new Mishap("replies lost", random -> loseReplies(busyPrimary(random))),
                new Mishap("a primary stalled", random -> stall(busyPrimary(random), random)),
                new Mishap("a replica frozen", random -> stall(replicaOf(busyPrimary(random)), random)),
                new Mishap("a replica killed", this::restartReplica),
                new Mishap("CLUSTER FAILOVER", this::failOver));
    }

    @Override
    List<Mishap> failovers() {
        return List.of(
                new Mishap("a primary killed", random -> lose(busyPrimary(random), RedisServer::stop, random)),
                new Mishap("a primary frozen", random -> lose(busyPrimary(random), RedisServer::freeze, random)));
    }

    private void moveSlots(SplittableRandom random) {
        for (int i = 0; i < 3; i++) {
            String tag = oneOf(TAGS, random);
            RedisServer target = otherPrimary(tag, random);
            cluster.moveSlot(RedisCluster.slot(tag), target);
            owners.put(tag, target);
        }
    }

    private void holdHalfMoved(SplittableRandom random) throws InterruptedException {
        String tag = oneOf(TAGS, random);
        int slot = RedisCluster.slot(tag);
        RedisServer target = otherPrimary(tag, random);
        SlotMove move = cluster.beginMove(slot, target);
        for (String key : Deployment.strings(primaryOf(tag).command("CLUSTER", "GETKEYSINSLOT", "" + slot, "10000"))) {
            // A queue could expire before it is moved.
            if (!key.startsWith(Calls.QUEUE) && random.nextBoolean()) {
                move.moveKey(key);
                Thread.sleep(random.nextInt(30));
            }
        }
        Thread.sleep(random.nextInt(400));
        move.finish();
        owners.put(tag, target);
    }

    private void restartReplica(SplittableRandom random) throws InterruptedException {
        RedisServer primary = busyPrimary(random);
        RedisServer replica = replicaOf(primary);
        replica.stop();
        Thread.sleep(random.nextInt(300));
        replica.start();
        cluster.awaitReplication(); // Valkey moves no slot without it.
    }

    private void failOver(SplittableRandom random) {
        cluster.failOver(replicaOf(busyPrimary(random)));
        findOwners();
    }

    private void lose(RedisServer primary, Consumer<RedisServer> how, SplittableRandom random)
            throws InterruptedException {
        List<String> tags = tagsOn(primary);
        RedisServer heir = replicaOf(primary);
        depose(primary, () -> how.accept(primary));
        heir.command("CONFIG", "SET", NO_FAILOVER, "no");
        cluster.awaitPromotion(primary);
        heir.command("CONFIG", "SET", NO_FAILOVER, "yes");
        // It wakes up as a primary, and stays one until it hears otherwise.
        Runnable wakeUp = () -> {
            revive(primary);
            await().atMost(ofSeconds(45)).until(() -> ((List<?>) primary.command("ROLE")).contains("slave"));
        };
        if (random.nextBoolean()) {
            Thread.sleep(random.nextInt(1000));
            exposing("a primary woke before its clients could know of its successor", tags, wakeUp);
        } else {
            Thread.sleep(TIME_TO_LEARN_OF_A_PROMOTION.toMillis());
            wakeUp.run();
        }
        cluster.awaitStable();
        findOwners();
    }

    private RedisServer busyPrimary(SplittableRandom random) {
        return primaryOf(oneOf(TAGS, random));
    }

    private RedisServer otherPrimary(String tag, SplittableRandom random) {
        return oneOf(
                cluster.primaries().stream()
                        .filter(one -> !one.equals(primaryOf(tag)))
                        .toList(),
                random);
    }

    private RedisServer replicaOf(RedisServer primary) {
        return cluster.replicasOf(primary).get(0);
    }

    private void findOwners() {
        TAGS.forEach(tag -> owners.put(tag, cluster.primaryOf(tag)));
    }

    @Override
    RedisServer primaryOf(String tag) {
        return owners.get(tag);
    }

    @Override
    void awaitStable() {
        cluster.awaitStable();
    }

    @Override
    void awaitReplication() {
        cluster.awaitReplication();
    }

    @Override
    public void close() {
        cluster.close();
    }
}
