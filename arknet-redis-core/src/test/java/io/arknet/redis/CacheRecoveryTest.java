package io.arknet.redis;

import static io.arknet.redis.support.Failures.notRun;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.testkit.RedisServer;
import java.net.InetAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The local cache after the IO thread has run out of heap. */
class CacheRecoveryTest {
    @RegisterExtension
    final RedisServer server = RedisServer.builder().build();

    /** The class in which reading the clock throws, once. */
    final AtomicReference<String> faultIn = new AtomicReference<>();

    final IoThread io = new IoThread("exhausted") {
        @Override
        public long now() {
            String culprit = faultIn.get();
            Predicate<StackWalker.StackFrame> inCulprit =
                    frame -> frame.getClassName().endsWith(culprit);
            if (culprit != null
                    && isCurrent()
                    && StackWalker.getInstance().walk(frames -> frames.anyMatch(inCulprit))) {
                faultIn.set(null);
                throw new OutOfMemoryError("Made by the test");
            }
            return super.now();
        }
    };

    RedisClient client;
    CachedClient cached;

    @BeforeEach
    void connect() {
        client = RedisClient.start(
                ConnectOptions.fromUrl(server.url()), ClientOptions.defaults(), () -> io, InetAddress::getAllByName);
        cached = client.cached();
        client.sync().set("k", "1");
    }

    @AfterEach
    void close() {
        client.closeAndWait();
    }

    @Test
    void anErrorWhileAReplyIsStoredFailsItsReadersAndLeavesNothingToJoin() {
        faultIn.set(".cache.LocalCache");

        CompletableFuture<String> read = cached.async().get("k");

        notRun(ErrorCode.DISCONNECTED, read);
        assertThat(cached.sync().get("k")).isEqualTo("1");
        assertThat(cached.async().get("k")).isCompletedWithValue("1");
    }

    @Test
    void anErrorThatCostsANoticeLeavesNoStaleEntry() {
        cached.sync().get("k");
        AtomicBoolean thrown = new AtomicBoolean();

        io.execute(() -> {
            server.command("SET", "k", "2");
            thrown.set(true);
            throw new OutOfMemoryError("Made by the test");
        });
        await().untilTrue(thrown);
        CompletableFuture.runAsync(() -> {}, io::execute).join();

        assertThat(cached.sync().get("k")).isEqualTo("2");
    }
}
