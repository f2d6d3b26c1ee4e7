package io.arknet.redis.features;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.arknet.redis.CommandRunner;
import io.arknet.redis.Lease;
import io.arknet.redis.RedisAsyncCommands;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.RedisPool;
import io.arknet.redis.RedisPubSub;
import io.arknet.redis.Reply;
import io.arknet.redis.Script;
import io.arknet.redis.Subscription;
import io.arknet.redis.args.ScanOptions;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Reactor is optional, and frameworks reflect over the beans that they hold. */
class WithoutReactorTest extends FeatureTest {
    @Test
    void theCoreLoadsWorksAndCanBeReflectedOverWithoutReactor() throws Exception {
        URL[] ours = {locationOf(RedisClient.class), locationOf(Application.class)};
        try (var loader = new URLClassLoader(ours, new OtherLibraries())) {
            assertThatThrownBy(() -> loader.loadClass(Mono.class.getName())).isInstanceOf(ClassNotFoundException.class);

            Object results = loader.loadClass(Application.class.getName())
                    .getMethod("run", String.class)
                    .invoke(null, server.url());

            assertThat(results).isEqualTo(List.of(1L, 2L, 3L, 4L, "n", "hello", true));
        }
    }

    private static URL locationOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }

    private static final class OtherLibraries extends ClassLoader {
        @Override
        protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (Stream.of("reactor.", "org.reactivestreams.", "io.arknet.").anyMatch(name::startsWith)) {
                throw new ClassNotFoundException(name);
            }
            return WithoutReactorTest.class.getClassLoader().loadClass(name);
        }
    }

    public static final class Application {
        private Application() {}

        public static List<Object> run(String url) {
            RedisClient client = RedisClient.connect(url);
            RedisPool pool = RedisPool.create(url);
            try {
                CompletableFuture<String> heard = new CompletableFuture<>();
                client.pubSub().subscribe(message -> heard.complete(message.payload()), "news");
                client.sync().publish("news", "hello");
                return List.of(
                        client.sync().incr("n"),
                        client.async().incr("n").join(),
                        client.sync()
                                .eval(Script.of("return redis.call('incr', KEYS[1])", Reply::asLong), List.of("n")),
                        pool.optimistic()
                                .run(List.of("n"), (reads, writes) -> writes.incr("n"))
                                .get(),
                        client.sync().scanAll(ScanOptions.all()).iterator().next(),
                        heard.join(),
                        signatures().stream().anyMatch(signature -> signature.endsWith(".reactive()")));
            } finally {
                // Their threads must end before the class loader is closed.
                pool.closeAndWait();
                client.closeAndWait();
            }
        }

        private static List<String> signatures() {
            return Stream.of(
                            RedisClient.class,
                            CommandRunner.class,
                            RedisPool.class,
                            Lease.class,
                            RedisCommands.class,
                            RedisAsyncCommands.class,
                            RedisBatch.class,
                            RedisPubSub.class,
                            Subscription.class)
                    .flatMap(type -> Stream.of(type.getMethods(), type.getDeclaredMethods()))
                    .flatMap(Arrays::stream)
                    .map(Method::toGenericString)
                    .toList();
        }
    }
}
