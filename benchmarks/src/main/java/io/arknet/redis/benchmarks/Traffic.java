package io.arknet.redis.benchmarks;

import io.arknet.redis.testkit.RedisServer;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The calls that a workload makes.
 *
 * @param depth how many commands are unanswered at once: the calls in flight, the threads, or a pipeline's length
 */
record Traffic(Style style, int depth, Verb verb, int valueBytes) {
    static final int THREADS_TAKING_TURNS = 200;

    enum Verb {
        GET,
        ECHO,
        LRANGE,
        HGETALL
    }

    static Traffic gets(Style style, int depth) {
        return new Traffic(style, depth, Verb.GET, Dataset.SMALL);
    }

    Dataset data() {
        return new Dataset(valueBytes);
    }

    void storeIn(RedisServer server) {
        switch (verb) {
            case GET -> data().storeStrings(server);
            case LRANGE -> data().storeLists(server);
            case HGETALL -> data().storeHashes(server);
            case ECHO -> {}
        }
    }

    /** One of its commands, word by word. */
    List<String> sampleCommand() {
        return switch (verb) {
            case GET -> List.of("GET", data().gets().get(0).request());
            case ECHO -> List.of("ECHO", data().echoes().get(0).request());
            case LRANGE -> List.of("LRANGE", data().lists().get(0).request(), "0", "-1");
            case HGETALL -> List.of("HGETALL", data().hashes().get(0).request());
        };
    }

    /** Builds the calls once. Each use of the result starts a new load of them. */
    Supplier<Load> on(Client client) {
        Consumer<Load> starter = switch (verb) {
            case GET ->
                switch (style) {
                    case ASYNC, CLUSTER, REACTIVE -> inFlight(data().gets(), client::getAsync);
                    case PIPELINED -> pipelines(data().gets(), client::getPipelined);
                    case TURNS -> turns(data().gets(), client::get);
                    case WEB -> throw new IllegalStateException("Its requests go over HTTP, not through a client");
                    case LEASED -> threads(data().gets(), client::getLeased);
                    case CACHEABLE -> cacheHits(data().gets(), client);
                    case SHARED, VIRTUAL, ALONE, TEMPLATE, FIRST_REPLY -> threads(data().gets(), client::get);
                };
            case ECHO ->
                style == Style.PIPELINED
                        ? pipelines(data().echoes(), client::echoPipelined)
                        : threads(data().echoes(), client::echo);
            case LRANGE -> threads(data().lists(), client::lrange);
            case HGETALL -> threads(data().hashes(), client::hgetall);
        };
        return () -> {
            Load load =
                    new Load(style.timeOneCallIn(), style == Style.VIRTUAL ? Traffic::startVirtual : Load::startDaemon);
            starter.accept(load);
            return load;
        };
    }

    private Consumer<Load> inFlight(List<Call<String>> calls, BiConsumer<String, Load.Callback> send) {
        return load -> load.inFlight(depth, calls, send);
    }

    private Consumer<Load> threads(List<Call<String>> calls, Function<String, ? extends @Nullable Object> send) {
        return load -> load.threads(depth, calls, send);
    }

    private Consumer<Load> turns(List<Call<String>> calls, Function<String, ? extends @Nullable Object> send) {
        return load -> load.takingTurns(THREADS_TAKING_TURNS, depth, calls, send);
    }

    /** The client stores the entries, because their keys and encoding are Spring's. */
    private Consumer<Load> cacheHits(List<Call<String>> calls, Client client) {
        calls.forEach(call -> client.cacheIfAbsent(call.request(), call.expected()));
        return threads(calls, client::getCached);
    }

    private Consumer<Load> pipelines(List<Call<String>> calls, Function<List<String>, Object> send) {
        List<Call<List<String>>> pipelines = Dataset.pipelines(calls, depth);
        return load -> load.threads(1, pipelines, send);
    }

    /** By reflection, because this is compiled for Java 17. */
    private static void startVirtual(Runnable task) {
        try {
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Java " + Runtime.version() + " could not start a virtual thread", e);
        }
    }
}
