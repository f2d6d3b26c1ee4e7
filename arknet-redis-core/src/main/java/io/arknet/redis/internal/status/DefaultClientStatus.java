package io.arknet.redis.internal.status;

import io.arknet.redis.ClientStatus;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.Protocol;
import org.jspecify.annotations.Nullable;

/** The implementation of {@link ClientStatus}. */
public record DefaultClientStatus(
        String endpoint,
        boolean connected,
        Protocol protocol,
        @Nullable String server,
        @Nullable String serverVersion,
        int pendingCommands,
        long pendingBytes,
        double saturation,
        @Nullable ClusterStatus cluster)
        implements ClientStatus {}
