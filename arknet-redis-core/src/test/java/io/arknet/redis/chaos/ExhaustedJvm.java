package io.arknet.redis.chaos;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.PoolOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.support.DirectCalls;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * A program that really runs out of stack or heap while it calls Redis. It has a JVM to itself, since either error can
 * leave a class that was being initialized unusable for good.
 */
final class ExhaustedJvm {
    enum Resource {
        STACK,
        HEAP
    }

    private static final int SMALL_STACK = 256 * 1024;
    private static volatile Object ballast;
    private static volatile boolean stopped;

    private ExhaustedJvm() {}

    /** Runs the program against these servers, and fails with its output unless all its checks pass. */
    static void assertSurvives(Resource resource, Deployment servers, long seed, Path folder)
            throws IOException, InterruptedException {
        ConnectOptions target = servers.target();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx32m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                ExhaustedJvm.class.getName(),
                resource.name(),
                Long.toString(seed),
                String.join(",", servers.tags())));
        if (target.sentinel() != null) {
            command.addAll(List.of(
                    "sentinel",
                    String.join(",", target.sentinel().nodes()),
                    target.sentinel().master()));
        } else if (target.cluster() != null) {
            command.addAll(List.of("cluster", String.join(",", target.cluster().nodes())));
        } else {
            command.addAll(List.of("server", target.endpoint()));
        }
        Path output = folder.resolve("output");
        Process child = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            boolean ended = child.waitFor(90, TimeUnit.SECONDS);
            String text = Files.readString(output);
            assertThat(ended && child.exitValue() == 0)
                    .withFailMessage(
                            "With -Dchaos.seed=%d the program %s:%n%s",
                            seed, ended ? "failed" : "hung", text.substring(Math.max(0, text.length() - 6000)))
                    .isTrue();
            // Netty says so when a wake-up was cut short. It then ignores every caller's for a second.
            assertThat(text).as("output with -Dchaos.seed=%d", seed).doesNotContain("Missed eventfd write");
        } finally {
            child.destroyForcibly();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        start(ExhaustedJvm::reportIfHung, 0);
        Resource resource = Resource.valueOf(args[0]);
        SplittableRandom random = new SplittableRandom(Long.parseLong(args[1]));
        String[] tags = args[2].split(",", -1);
        ConnectOptions target = targetOf(args);
        RedisClient client = RedisClient.connect(target);
        RedisPool pool = RedisPool.create(target, ClientOptions.defaults(), PoolOptions.defaults());
        List<FrugalCaller> callers = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            callers.add(new FrugalCaller(resource + ":" + tags[i % tags.length] + i, client, pool));
        }
        FrugalCaller recursing = callers.get(0);
        callers.forEach(FrugalCaller::callEachWay);
        DirectCalls direct = new DirectCalls(client);
        callers.forEach(caller -> caller.openDirectSocket(direct));
        List<Thread> bystanders = callers.stream()
                .skip(1)
                .map(caller -> start(() -> keepCalling(caller, resource), 0))
                .toList();

        if (resource == Resource.STACK) {
            start(() -> overflowTheStack(recursing, direct, random), SMALL_STACK)
                    .join();
        } else {
            exhaustTheHeap(random);
        }
        stopped = true;
        for (Thread bystander : bystanders) {
            bystander.join(ofSeconds(30).toMillis());
            assertThat(bystander.isAlive())
                    .as("stuck at %s", List.of(bystander.getStackTrace()))
                    .isFalse();
        }

        callers.forEach(FrugalCaller::assertEveryCallHasCompleted);
        Chaos.assertEverythingIsGivenBackAndWorks(List.of(client), pool, List.of(tags));
        callers.forEach(FrugalCaller::assertOutcomesWereTrue);
        if (resource == Resource.STACK) {
            assertThat(recursing.errors()).as("overflows inside a call").isPositive();
            callers.stream().skip(1).forEach(FrugalCaller::assertNoCallFailed);
        }
        pool.closeAndWait();
        client.closeAndWait();
    }

    private static void reportIfHung() {
        for (int second = 0; second < 60; second++) {
            LockSupport.parkNanos(1_000_000_000);
        }
        Thread.getAllStackTraces()
                .forEach((thread, stack) -> System.out.println(
                        thread.getName() + " " + Stream.of(stack).limit(8).toList()));
        throw new AssertionError("Not finished after a minute");
    }

    private static ConnectOptions targetOf(String[] args) {
        List<String> nodes = List.of(args[4].split(",", -1));
        return switch (args[3]) {
            case "sentinel" ->
                ConnectOptions.builder()
                        .sentinel(SentinelOptions.builder()
                                .nodes(nodes)
                                .master(args[5])
                                .build())
                        .build();
            case "cluster" ->
                ConnectOptions.builder()
                        .cluster(ClusterOptions.builder().nodes(nodes).build())
                        .build();
            default -> ConnectOptions.fromUrl("redis://" + args[4]);
        };
    }

    private static Thread start(Runnable work, int stackSize) {
        Thread thread = new Thread(null, work, "caller", stackSize);
        thread.setDaemon(true);
        thread.setUncaughtExceptionHandler((dead, thrown) -> {
            try {
                thrown.printStackTrace();
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
        thread.start();
        return thread;
    }

    private static void keepCalling(FrugalCaller caller, Resource resource) {
        while (!stopped) {
            caller.callEachWay();
            // Mostly idle beside a recursion, so that no later call wakes the IO thread for one that could not.
            LockSupport.parkNanos(resource == Resource.STACK ? 20_000_000 : 1_000_000);
        }
    }

    private static void overflowTheStack(FrugalCaller caller, DirectCalls direct, SplittableRandom random) {
        for (int round = 0; round < 15; round++) {
            // An overflow costs the socket, so wider steps let it fall on a later part of the call.
            caller.openDirectSocket(direct);
            descend(caller, FrugalCaller.Way.PLAIN, 1 + random.nextInt(30), 0);
            for (FrugalCaller.Way way : FrugalCaller.WAYS) {
                descend(caller, way, 1 + random.nextInt(3), 0);
            }
        }
    }

    /**
     * Recurses until the stack overflows, and then tries the call with ever more room until it fits, so that the
     * overflow falls on each of its steps in turn.
     */
    @SuppressWarnings("InfiniteRecursion") // The overflow ends it.
    private static boolean descend(FrugalCaller caller, FrugalCaller.Way way, int framesBetweenCalls, int depth) {
        try {
            if (descend(caller, way, framesBetweenCalls, depth + 1)) {
                return true;
            }
        } catch (StackOverflowError expected) {
            // This frame has a little more room.
        }
        return depth % framesBetweenCalls == 0 && caller.call(way);
    }

    private static void exhaustTheHeap(SplittableRandom random) throws InterruptedException {
        for (int shortage = 0; shortage < 4; shortage++) {
            fillTheHeapFor(TimeUnit.MILLISECONDS.toNanos(200 + random.nextInt(400)));
            Thread.sleep(random.nextInt(400));
        }
    }

    /** Takes ever smaller pieces, and whatever the collector frees, so that even small allocations fail. */
    private static void fillTheHeapFor(long nanos) {
        long end = System.nanoTime() + nanos;
        int piece = 1 << 16;
        while (piece > 8 || System.nanoTime() < end) {
            try {
                ballast = new Object[] {ballast, new byte[piece]};
            } catch (OutOfMemoryError full) {
                piece = Math.max(8, piece / 16);
            }
        }
        ballast = null;
    }
}
