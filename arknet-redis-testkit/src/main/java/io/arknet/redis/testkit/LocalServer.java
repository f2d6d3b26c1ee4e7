package io.arknet.redis.testkit;

import static io.arknet.redis.testkit.ServerConfig.line;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A server that runs as a child process, in a temporary folder. */
final class LocalServer implements Launcher.Running {
    private static final String LOG_FILE = "server.log";
    private static final String CLUSTER_FILE = "nodes.conf";
    private static final String SENTINEL_READY = "Sentinel ID is";

    // Its input is a pipe from this JVM, which closes however the JVM ends. A shutdown hook would miss
    // halt() and SIGKILL, and would race with the hooks of an application that still needs the server.
    // It reads the server's process id, and an empty line once that id may belong to someone else.
    private static final String WATCHDOG = """
            trap '' HUP INT TERM
            while read -r line; do server=$line; done
            [ -n "$server" ] && kill -KILL "$server"
            rm -rf "$1"
            """;

    private final Path directory;
    private final Process watchdog;
    private final Process process;
    private String clusterState = "";

    private LocalServer(Path program, ServerConfig config, int port) throws IOException {
        directory = TempDirectories.create();
        watchdog = shell(WATCHDOG, directory.toString());
        try {
            Path file = Files.writeString(
                    directory.resolve("server.conf"), config.render(port, network(program), Path::toString));
            if (!config.clusterState().isEmpty()) {
                Files.writeString(directory.resolve(CLUSTER_FILE), config.clusterState());
            }
            ProcessBuilder server = new ProcessBuilder(program.toString(), file.toString())
                    .directory(directory.toFile())
                    .redirectErrorStream(true)
                    .redirectOutput(directory.resolve(LOG_FILE).toFile());
            if (config.isSentinel()) {
                server.command().add("--sentinel");
            }
            // The server refuses to start in a locale that the machine lacks, and its errors are read in English.
            server.environment().put("LC_ALL", "C");
            process = server.start();
        } catch (IOException e) {
            cleanUp();
            throw e;
        }
        tellWatchdog(Long.toString(process.pid()));
        var unused = process.onExit().thenRun(() -> tellWatchdog(""));
    }

    /** Older servers always allow DEBUG, and Redis 6.0 passes over an address that the machine lacks unasked. */
    private static List<String> network(Path program) {
        ServerVersion version = ServerVersion.ofProgram(program);
        String bind = line("bind", Loopback.HOST, version.isAtLeast("Redis 6.2") ? "-::1" : "::1");
        return version.isAtLeast("Redis 7.0") ? List.of(bind, line("enable-debug-command", "local")) : List.of(bind);
    }

    static LocalServer launch(Path program, ServerConfig config, int port) {
        LocalServer server;
        try {
            server = new LocalServer(program, config, port);
        } catch (IOException e) {
            throw new UncheckedIOException("Could not run " + program, e);
        }
        try {
            server.awaitReady(program, port, config.isSentinel() ? SENTINEL_READY : Launcher.READY_MESSAGE);
            return server;
        } catch (RuntimeException e) {
            server.kill();
            throw e;
        }
    }

    private void awaitReady(Path program, int port, String readyMessage) {
        long deadline = System.nanoTime() + Launcher.START_TIMEOUT.toNanos();
        try {
            while (!log().contains(readyMessage)) {
                if (process.waitFor(5, MILLISECONDS)) {
                    throw log().matches("(?s).*Address (already )?in use.*")
                            ? new Launcher.PortTakenException(port)
                            : failure(program + " exited with status " + process.exitValue());
                }
                if (System.nanoTime() - deadline > 0) {
                    throw failure(program + " was not ready after " + Launcher.START_TIMEOUT.toSeconds() + " s");
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while starting " + program, e);
        }
    }

    private IllegalStateException failure(String what) {
        return new IllegalStateException(what + ". Its log:\n" + log());
    }

    @Override
    public boolean isAlive() {
        return process.isAlive();
    }

    @Override
    public void freeze() {
        signal("STOP");
    }

    @Override
    public void thaw() {
        signal("CONT");
    }

    @Override
    public String log() {
        return read(LOG_FILE);
    }

    @Override
    public String clusterState() {
        return clusterState;
    }

    private String read(String file) {
        try {
            return new String(Files.readAllBytes(directory.resolve(file)), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void kill() {
        // A background save would otherwise go on writing into the folder.
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly().onExit().join();
        try {
            clusterState = Files.exists(directory.resolve(CLUSTER_FILE)) ? read(CLUSTER_FILE) : "";
        } finally {
            cleanUp();
        }
    }

    private void cleanUp() {
        watchdog.destroyForcibly().onExit().join();
        TempDirectories.delete(directory);
    }

    private void tellWatchdog(String line) {
        try {
            watchdog.getOutputStream().write((line + "\n").getBytes(UTF_8));
            watchdog.getOutputStream().flush();
        } catch (IOException dismissed) {
            // kill() got there first, and nothing is left to watch.
        }
    }

    private void signal(String name) {
        try {
            Process kill = shell("kill -s \"$1\" \"$2\"", name, Long.toString(process.pid()));
            if (kill.onExit().join().exitValue() != 0) {
                throw failure("Could not send SIG" + name + " to the server");
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Process shell(String script, String... arguments) throws IOException {
        ProcessBuilder shell = new ProcessBuilder("/bin/sh", "-c", script, "sh");
        shell.command().addAll(List.of(arguments));
        return shell.redirectOutput(Redirect.DISCARD)
                .redirectError(Redirect.DISCARD)
                .start();
    }
}
