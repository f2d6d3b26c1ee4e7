package io.arknet.redis;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.testkit.RedisServer;
import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.spi.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Compiles and runs modular applications. Every other test is on the class path. */
class ModulePathIT {
    private static final String MAIN = """
            package app;

            import io.arknet.redis.*;
            import io.arknet.redis.args.*;
            import io.arknet.redis.result.*;
            import java.nio.file.Path;
            import java.util.*;

            public class Main {
                public static void main(String[] args) {
                    ClientOptions options = ClientOptions.builder()
                            .tlsCertificateAuthority(Path.of(args[1]))
                            .tlsCertificateFile(Path.of(args[2]))
                            .tlsPrivateKeyFile(Path.of(args[3]))
                            .build();
                    try (RedisClient client = RedisClient.connect(ConnectOptions.fromUrl(args[0]), options)) {
                        %s
                    }
                }
            }
            """;

    // A call that has already ended runs its callback on the caller, so it may take a few to see the IO thread.
    private static final String PRINT_TRANSPORT = """
            Optional<String> handler = Optional.empty();
            while (handler.isEmpty()) {
                handler = Arrays.stream(client.async().ping().thenApply(pong -> new Throwable()).join().getStackTrace())
                        .map(StackTraceElement::getClassName)
                        .filter(name -> name.endsWith("IoHandler"))
                        .findFirst();
            }
            System.out.println(handler.get());
            """;

    @RegisterExtension
    static RedisServer redis = RedisServer.builder().mutualTls().build();

    @TempDir
    Path folder;

    @Test
    void anApplicationWithoutReactorOrCaffeineRunsOnTheNativeTransport() throws Exception {
        assertThat(compile(RuntimeJar::required, "", "client.sync().set(\"from\", \"a module\");" + PRINT_TRANSPORT))
                .isEmpty();

        assertThat(run(RuntimeJar::required, "--enable-native-access=io.netty.common"))
                .contains(OS.MAC.isCurrentOs() ? "KQueueIoHandler" : "EpollIoHandler")
                .doesNotContain("restricted method");
        assertThat(redis.command("GET", "from")).isEqualTo("a module");
        assertThat(run(RuntimeJar::required, "-Dio.netty.transport.noNative=true"))
                .contains("NioIoHandler");
    }

    @Test
    void requiringReactorAndCaffeineGivesTheReactiveViewAndTheLocalCache() throws Exception {
        String requires = "requires reactor.core; requires org.reactivestreams; requires com.github.benmanes.caffeine;";
        assertThat(compile(jar -> true, requires, """
                        client.reactive().set("k", "reactive").block();
                        CachedClient cached = client.cached(CacheOptions.defaults());
                        System.out.println(cached.sync().get("k") + " " + cached.sync().get("k"));
                        System.out.println("hits: " + cached.stats().hits());
                        """)).isEmpty();

        assertThat(run(jar -> true, "--enable-native-access=io.netty.common")).contains("reactive reactive", "hits: 1");
    }

    @Test
    void internalClassesDoNotCompile() throws Exception {
        assertThat(compile(RuntimeJar::required, "", """
                        io.arknet.redis.internal.resp.RespParser hidden;
                        io.arknet.redis.internal.command.Codecs<String, String> alsoHidden;
                        """))
                .contains(
                        "compiler.misc.not.def.access.not.exported: io.arknet.redis.internal.resp,",
                        "compiler.misc.not.def.access.not.exported: io.arknet.redis.internal.command,");
    }

    /** Returns the compiler's complaints. */
    private String compile(Predicate<RuntimeJar> jars, String requires, String statements) throws Exception {
        Path module = Files.writeString(
                folder.resolve("module-info.java"), "module app { requires io.arknet.redis; " + requires + " }");
        Path main = Files.writeString(folder.resolve("Main.java"), MAIN.formatted(statements));
        // Under Netty's or Spring Boot's BOM, Maven keeps the native libraries from the compiler.
        String path = modulePath(jars.and(jar -> !jar.path().toString().matches(".*-native-(epoll|kqueue)-.*")));
        // Without a class path of its own, the compiler would take this JVM's.
        String[] arguments = {
            "-XDrawDiagnostics", "-cp", classes(), "-p", path, "-d", classes(), module.toString(), main.toString()
        };
        StringWriter complaints = new StringWriter();
        PrintWriter out = new PrintWriter(complaints);
        ToolProvider.findFirst("javac").orElseThrow().run(out, out, arguments);
        return complaints.toString();
    }

    /** Returns all that the application printed. */
    private String run(Predicate<RuntimeJar> jars, String option) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(option, "-p", classes() + File.pathSeparator + modulePath(jars), "-m", "app/app.Main"));
        command.addAll(List.of(
                redis.url(),
                redis.certificates().certificateAuthority().toString(),
                redis.certificates().clientCertificate().toString(),
                redis.certificates().clientKey().toString()));
        Path log = folder.resolve("log");
        Process app = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            boolean succeeded = app.waitFor(1, TimeUnit.MINUTES) && app.exitValue() == 0;
            String printed = Files.readString(log);
            assertThat(succeeded).as("%s", printed).isTrue();
            return printed;
        } finally {
            app.destroyForcibly();
        }
    }

    private String classes() {
        return folder.resolve("classes").toString();
    }

    private static String modulePath(Predicate<RuntimeJar> jars) throws Exception {
        return RuntimeJar.all().stream()
                .filter(jars)
                .map(jar -> jar.path().toString())
                .collect(joining(File.pathSeparator));
    }
}
