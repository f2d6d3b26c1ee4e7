package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Keeps a client in a JVM of its own, so that it inherits nobody's compiled code or garbage. The JVM lives through all
 * the rounds of a workload, so it warms up once.
 */
final class Fork implements Runner {
    private final Child child;
    private final Options options;

    Fork(Trial trial, URI server, List<String> java, Options options) throws IOException {
        this.options = options;
        child = launch(
                trial,
                java,
                Fork.class,
                trial.workload().name(),
                trial.contender().name(),
                server.toString(),
                options.warmup().least().toString(),
                options.warmup().most().toString(),
                options.window().toString());
    }

    /** Starts a class of ours, where {@code java} is the program and its flags. */
    static Child launch(Trial trial, List<String> java, Class<?> main, String... args) throws IOException {
        List<String> command = new ArrayList<>(java);
        List<String> classPath = ClassPath.entries(
                trial.workload().traffic().style().usesSpring() || trial.contender() == Contender.ARKNET_WITH_METRICS);
        command.addAll(List.of("-cp", String.join(File.pathSeparator, classPath), main.getName()));
        command.addAll(List.of(args));
        return new Child(trial.name(), new ProcessBuilder(command));
    }

    @Override
    public void warmUp() throws InterruptedException {
        child.await(Child.ANSWER, options.warmup().most().multipliedBy(2));
    }

    @Override
    public Measurement measure() throws IOException, InterruptedException {
        child.tell("measure");
        return Measurement.decode(child.await(Child.ANSWER, options.window().multipliedBy(2)));
    }

    @Override
    public void close() {
        child.close();
    }

    /** The child: warms up, then measures one window for each line of input, until that ends. */
    public static void main(String[] args) {
        Traffic traffic = Workloads.named(args[0]).traffic();
        try (Client client = Contender.valueOf(args[1]).connect(URI.create(args[2]), traffic.style())) {
            Supplier<Load> loads = traffic.on(client);
            // Reading the counters loads classes the first time, which must not happen as a window opens.
            Counters.read(0);
            new Warmup(Duration.parse(args[3]), Duration.parse(args[4])).run(loads);
            System.out.println(Child.ANSWER + "warm");
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            while (input.readLine() != null) {
                Measurement measurement = Measurement.take(loads.get(), Duration.parse(args[5]), Counters::read);
                Warmup.awaitIdleCompiler();
                System.out.println(Child.ANSWER + measurement.encode());
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        // Netty keeps a thread for a second after its last task, which a whole run would wait for many times.
        System.exit(0);
    }
}
