package io.arknet.redis;

import io.arknet.redis.internal.cache.Caches;
import io.arknet.redis.internal.call.CommandExecutor;
import io.arknet.redis.internal.call.ConnectionMode;
import io.arknet.redis.internal.call.Telemetry;
import io.arknet.redis.internal.cluster.Cluster;
import io.arknet.redis.internal.connection.RequestSink;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.pubsub.Subscriptions;
import io.arknet.redis.internal.routing.ReplicaReads;
import io.arknet.redis.internal.routing.Router;
import io.arknet.redis.internal.routing.Service;
import io.arknet.redis.internal.routing.Services;
import io.arknet.redis.internal.routing.Standalone;
import io.arknet.redis.internal.topology.ClusterTopology;
import io.arknet.redis.internal.topology.SingleShardTopology;
import io.arknet.redis.internal.topology.Topology;
import java.util.function.Function;
import java.util.function.Supplier;

/** What a {@link RedisClient} is made of, put together for its topology. */
record ClientParts(
        IoThread io,
        Topology topology,
        CommandExecutor executor,
        Router router,
        Subscriptions subscriptions,
        Caches caches) {
    /** The TLS files are read before the thread is made, so that a bad one leaves nothing behind. */
    static ClientParts of(
            ConnectOptions target, ClientOptions options, Supplier<IoThread> thread, SocketDialer.Resolver resolver) {
        if (target.cluster() != null && !options.reconnect()) {
            throw OptionChecks.refusal("reconnect", "must be true on a cluster, whose nodes come and go");
        }
        Function<IoThread, Topology> topologies = Topology.load(target, options, resolver);
        IoThread io = thread.get();

        Telemetry telemetry = new Telemetry();
        Topology topology = topologies.apply(io);
        Caches caches = new Caches(io, () -> topology.asCluster() != null);
        Router router;
        Subscriptions subscriptions = new Subscriptions(io, io::offload, topology, options);
        Service services = new Services(caches, subscriptions);
        Function<ClusterTopology, Router> clusterRouter =
                cluster -> new Cluster(io, cluster, cluster.target(), options, services, telemetry);
        ReplicaReads replicaReads = null;
        if (topology instanceof SingleShardTopology shard) {
            if (target.readFrom() != ReadFrom.PRIMARY) {
                replicaReads = new ReplicaReads(io, shard, options);
            }
            router = new Standalone(
                    io,
                    shard,
                    target,
                    options,
                    replicaReads == null ? services : new Services(services, replicaReads),
                    clusterRouter);
        } else {
            router = clusterRouter.apply((ClusterTopology) topology);
        }
        router.pushHandler().observe(caches::onPush);
        Supplier<ConnectionMode> mode =
                () -> topology.asCluster() == null ? ConnectionMode.SERVER : ConnectionMode.CLUSTER;
        RequestSink servers = replicaReads == null ? router : divided(replicaReads, router);
        RequestSink sink = request -> caches.submit(request, servers);
        return new ClientParts(
                io,
                topology,
                new CommandExecutor(sink, io, options, target.endpoint(), mode, telemetry),
                router,
                subscriptions,
                caches);
    }

    private static RequestSink divided(RequestSink reads, RequestSink others) {
        return request -> (request.suitsReplica() ? reads : others).submit(request);
    }
}
