package io.arknet.redis.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.time.Duration;
import java.util.List;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Registered for every test in the module: afterwards no library thread is alive and no buffer is in use. */
public final class NothingLeaks implements AfterEachCallback {
    static {
        Awaitility.setDefaultPollDelay(Duration.ZERO);
        Awaitility.setDefaultPollInterval(Duration.ofMillis(2));
        Awaitility.pollInSameThread();
    }

    public static List<String> libraryThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("arknet-redis-") || name.startsWith("globalEventExecutor"))
                .toList();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        await().untilAsserted(() -> assertThat(libraryThreads()).isEmpty());
        // An IDE does not set the build's allocator property, and then has no count to check.
        if (System.getProperty("io.netty.allocator.type") != null) {
            var metric = ((UnpooledByteBufAllocator) ByteBufAllocator.DEFAULT).metric();
            assertThat(metric.usedDirectMemory() + metric.usedHeapMemory())
                    .as("bytes in unreleased buffers")
                    .isZero();
        }
    }
}
