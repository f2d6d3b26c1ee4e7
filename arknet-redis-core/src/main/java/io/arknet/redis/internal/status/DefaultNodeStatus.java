package io.arknet.redis.internal.status;

import io.arknet.redis.ClusterStatus;
import java.util.List;

/** The implementation of {@link ClusterStatus.Node}. */
public record DefaultNodeStatus(
        String endpoint,
        List<ClusterStatus.SlotRange> slots,
        String replicaOf,
        boolean reachable,
        int pendingCommands,
        long pendingBytes)
        implements ClusterStatus.Node {}
