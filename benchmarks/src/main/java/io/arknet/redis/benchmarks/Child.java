package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/** A process that answers in lines. Its other output is passed on, because JVM flags can make it print anything. */
final class Child implements AutoCloseable {
    static final String ANSWER = "arknet-bench: ";
    private static final Duration GRACE = Duration.ofMinutes(1);

    private final String name;
    private final Process process;
    private final BlockingQueue<Optional<String>> lines = new LinkedBlockingQueue<>();

    Child(String name, ProcessBuilder builder) throws IOException {
        this.name = name;
        process = builder.redirectErrorStream(true).start();
        Load.startDaemon(() -> {
            try {
                process.inputReader(UTF_8).lines().forEach(line -> lines.add(Optional.of(line)));
            } finally {
                lines.add(Optional.empty());
            }
        });
    }

    void tell(String line) throws IOException {
        process.getOutputStream().write((line + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
    }

    /** Returns the rest of the next line that starts with the prefix, and throws if none comes. */
    String await(String prefix, Duration expected) throws InterruptedException {
        Duration limit = expected.plus(GRACE);
        long deadline = System.nanoTime() + limit.toNanos();
        StringBuilder output = new StringBuilder();
        while (true) {
            Optional<String> line = lines.poll(deadline - System.nanoTime(), NANOSECONDS);
            if (line == null) {
                process.destroyForcibly();
                throw new IllegalStateException(
                        name + " had not answered after " + limit.toSeconds() + " s:\n" + output);
            }
            String text = line.orElseThrow(() -> new IllegalStateException(name + " failed:\n" + output));
            if (text.startsWith(prefix)) {
                System.err.print(output);
                return text.substring(prefix.length());
            }
            output.append(text).append('\n');
        }
    }

    /** Ends its input and lets it exit by itself, so that a flight recording gets written. */
    @Override
    public void close() {
        try {
            process.getOutputStream().close();
            process.waitFor(GRACE.toMillis(), MILLISECONDS);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            process.toHandle().destroyForcibly();
        }
    }
}
