package io.arknet.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A client on default options in a JVM with a 64 MiB heap, which takes its orders line by line. */
final class SmallHeapClient implements AutoCloseable {
    private final Process process;
    private final PrintStream orders;
    private final BufferedReader answers;
    private final Path log;

    SmallHeapClient(Path log) throws IOException {
        this.log = log;
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        process = new ProcessBuilder(
                        java, "-Xmx64m", "-cp", System.getProperty("java.class.path"), SmallHeapClient.class.getName())
                .redirectError(log.toFile())
                .start();
        orders = new PrintStream(process.getOutputStream(), true, UTF_8);
        answers = process.inputReader(UTF_8);
    }

    /** Closes the client that there is, and connects a new one. */
    void connect(String url) throws IOException {
        assertThat(call(url)).isEqualTo("connected");
    }

    /** Runs a command without arguments. The answer is the reply's kind and size, or a failure's code and message. */
    String call(String command) throws IOException {
        orders.println(command);
        String answer = answers.readLine();
        if (answer == null) {
            throw new AssertionError("The JVM ended: " + Files.readString(log));
        }
        return answer;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] arguments) throws IOException {
        PrintStream answers = System.out;
        System.setOut(System.err); // The log must not mix with the answers.
        BufferedReader orders = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        RedisClient client = null;
        try {
            for (String order = orders.readLine(); order != null; order = orders.readLine()) {
                if (order.startsWith("redis://")) {
                    if (client != null) {
                        client.closeAndWait(Duration.ZERO);
                    }
                    client = RedisClient.connect(order);
                    answers.println("connected");
                } else {
                    answers.println(outcome(client, order));
                }
            }
        } finally {
            answers.close();
            if (client != null) {
                client.close();
            }
        }
    }

    private static String outcome(RedisClient client, String command) {
        try {
            Reply reply = client.call(command);
            return reply instanceof Reply.Array array
                    ? array.elements().size() + " values"
                    : reply.asBytes().length + " bytes";
        } catch (RedisException e) {
            return e.code() + ": " + e.getMessage() + " Cause: " + e.getCause();
        }
    }
}
