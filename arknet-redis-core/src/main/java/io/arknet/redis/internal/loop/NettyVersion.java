package io.arknet.redis.internal.loop;

import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.util.concurrent.ThreadAwareExecutor;
import java.util.List;

/** Refuses Netty 4.1, which has no event loop to extend. Another library often brings it, for some jars or for all. */
final class NettyVersion {
    private NettyVersion() {}

    /** Looks for classes, since the version files of a shaded Netty are often left under Netty's own name. */
    @SuppressWarnings("ReturnValueIgnored") // Naming the classes loads them.
    static void require42() {
        try {
            List.of(ThreadAwareExecutor.class, IoHandlerFactory.class, EpollIoHandler.class, KQueueIoHandler.class);
        } catch (NoClassDefFoundError missing) {
            throw new IllegalStateException(
                    "arknet-redis needs Netty 4.2, but one of Netty's jars is older or missing. Another dependency, such"
                            + " as the AWS SDK, may have chosen 4.1. Import io.netty:netty-bom 4.2.x, first in Maven's"
                            + " <dependencyManagement> or as a Gradle platform.",
                    missing);
        }
    }
}
