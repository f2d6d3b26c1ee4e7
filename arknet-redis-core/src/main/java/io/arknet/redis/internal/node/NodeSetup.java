package io.arknet.redis.internal.node;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.loop.Loop;
import java.util.List;

/**
 * What the nodes of one topology have in common.
 *
 * @param queueSpace one for all, so that its limit holds however many of them are down
 * @param listeners a live view
 * @param watchedClosely whether a node is in doubt as soon as a reply is late, because another may take its calls
 */
public record NodeSetup(
        Loop loop,
        ClientOptions options,
        DialerFactory dialers,
        QueueSpace queueSpace,
        List<? extends NodeListener> listeners,
        boolean watchedClosely) {}
