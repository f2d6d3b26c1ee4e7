package io.arknet.redis.internal.cluster;

import io.arknet.redis.ClusterStatus;
import io.arknet.redis.internal.connection.Budget;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Deadlines;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.status.DefaultClusterStatus;
import io.arknet.redis.internal.status.DefaultNodeStatus;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** What other threads see of a {@link Topology}. */
final class Roster {
    /** {@code CLUSTER SLOTS} leaves out a node that has failed, which is just the one that somebody should hear of. */
    private static final long REMEMBERED = TimeUnit.MINUTES.toNanos(10);

    private record Entry(Member member, List<ClusterStatus.SlotRange> slots, String replicaOf, long until) {
        ClusterStatus.Node describe() {
            return new DefaultNodeStatus(
                    member.address().toString(),
                    slots,
                    replicaOf,
                    member.isReportedReachable(),
                    member.budgets().mapToInt(Budget::commands).sum(),
                    member.budgets().mapToLong(Budget::bytes).sum());
        }
    }

    private final Loop loop;
    private volatile Map<String, Entry> entries = Map.of();

    Roster(Loop loop) {
        this.loop = loop;
    }

    void update(List<Member> primaries, List<Member> members, List<Member> listed) {
        Map<String, Entry> next = new TreeMap<>(entries);
        next.values().removeIf(entry -> entry.until < loop.now());
        Map<Member, String> primaryOf = new HashMap<>();
        for (Member primary : primaries) {
            primary.replicas.forEach(
                    replica -> primaryOf.put(replica, primary.address().toString()));
        }
        for (Member member : members) {
            if (listed.contains(member) || next.containsKey(member.address().toString())) {
                String replicaOf = member.isPrimary() ? "" : primaryOf.getOrDefault(member, "");
                next.put(member.address().toString(), new Entry(member, member.slots, replicaOf, Deadlines.NEVER));
            }
        }
        entries = next;
    }

    void retire(Member member) {
        Map<String, Entry> next = new TreeMap<>(entries);
        next.computeIfPresent(
                member.address().toString(),
                (same, entry) ->
                        member.isReachable() ? null : new Entry(member, List.of(), "", loop.now() + REMEMBERED));
        entries = next;
    }

    ClusterStatus status() {
        return new DefaultClusterStatus(entries.values().stream()
                .filter(entry -> entry.until >= loop.now())
                .map(Entry::describe)
                .toList());
    }

    Stream<Budget> budgets() {
        return entries.values().stream().flatMap(entry -> entry.member.budgets());
    }

    /** What one of the nodes says of itself. */
    ServerInfo server() {
        return entries.values().stream()
                .map(entry -> entry.member.node().server())
                .filter(server -> server.name() != null)
                .findFirst()
                .orElse(ServerInfo.UNKNOWN);
    }
}
