package io.arknet.redis.testkit;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The servers of a cluster, and how they are first joined. A server stays in its shard, whatever its role. */
final class ClusterFormation {
    private static final int BUS_PORT_OFFSET = 10_000;

    private final List<List<RedisServer>> shards = new ArrayList<>();
    private final Map<String, RedisServer> serversById = new LinkedHashMap<>();
    private final Map<RedisServer, String> busPorts = new HashMap<>();

    /** Starts a server. The first of each shard is its primary. */
    void add(int shard, RedisServer.Builder settings) {
        boolean choosesBusPort = settings.build().version().isAtLeast("Redis 7.0");
        String chosen = Integer.toString(Loopback.freePort());
        RedisServer server = (choosesBusPort ? settings.config("cluster-port", chosen) : settings).start();
        String busPort = choosesBusPort ? chosen : Integer.toString(server.port() + BUS_PORT_OFFSET);
        if (shard == shards.size()) {
            shards.add(new ArrayList<>());
        }
        shards.get(shard).add(server);
        busPorts.put(server, busPort);
    }

    /** Deals out the slots and introduces the servers. They take a moment more to agree. */
    void join(RedisCluster cluster) {
        for (RedisServer server : servers()) {
            serversById.put(id(server), server);
            // Equal epochs would take rounds of gossip to tell apart.
            server.command("CLUSTER", "SET-CONFIG-EPOCH", Integer.toString(serversById.size()));
        }
        for (int shard = 0; shard < shards.size(); shard++) {
            Stream<String> slots = IntStream.range(
                            HashSlots.COUNT * shard / shards.size(), HashSlots.COUNT * (shard + 1) / shards.size())
                    .mapToObj(Integer::toString);
            shards.get(shard)
                    .get(0)
                    .command(Stream.concat(Stream.of("CLUSTER", "ADDSLOTS"), slots)
                            .toArray(String[]::new));
        }
        introduceAll();
        cluster.await("the nodes to meet", () -> survey().allHaveMet());
        for (List<RedisServer> shard : shards) {
            String primary = id(shard.get(0));
            shard.stream().skip(1).forEach(replica -> replica.command("CLUSTER", "REPLICATE", primary));
        }
        cluster.awaitReplication();
        cluster.flushAll(); // Something to replicate: a replica that has had nothing is hidden from clients.
        introduceAll();
    }

    /** Meeting again also spreads news at once, where gossip takes up to half the node timeout. */
    private void introduceAll() {
        for (RedisServer server : servers()) {
            busPorts.forEach((other, busPort) -> {
                if (!other.equals(server)) {
                    server.command("CLUSTER", "MEET", other.host(), Integer.toString(other.port()), busPort);
                }
            });
        }
    }

    private static String id(RedisServer server) {
        return String.valueOf(server.command("CLUSTER", "MYID"));
    }

    List<RedisServer> servers() {
        return shards.stream().flatMap(List::stream).toList();
    }

    /** The other servers of its shard. */
    List<RedisServer> partnersOf(RedisServer server) {
        return shards.stream()
                .filter(shard -> shard.contains(server))
                .flatMap(List::stream)
                .filter(other -> !other.equals(server))
                .toList();
    }

    ClusterSurvey survey() {
        return new ClusterSurvey(serversById);
    }
}
