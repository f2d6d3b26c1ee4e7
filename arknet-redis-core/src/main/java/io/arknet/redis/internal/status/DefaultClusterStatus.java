package io.arknet.redis.internal.status;

import io.arknet.redis.ClusterStatus;
import java.util.List;

/** The implementation of {@link ClusterStatus}. */
public record DefaultClusterStatus(List<ClusterStatus.Node> nodes) implements ClusterStatus {}
