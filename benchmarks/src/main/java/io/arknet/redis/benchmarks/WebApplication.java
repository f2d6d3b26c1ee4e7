package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import jakarta.servlet.http.HttpSession;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.URI;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.bind.annotation.SessionAttribute;

/** A Boot web application on Tomcat, with its sessions and its cache in Redis. {@link WebRunner} starts and loads it. */
@RestController
final class WebApplication {
    /** What the runner can ask, one to a line of input. */
    enum Question {
        COUNTERS,
        WAS_COMPILER_QUIET,
        AWAIT_IDLE_COMPILER
    }

    private final SpringClient.Lookup lookup;

    WebApplication(SpringClient.Lookup lookup) {
        this.lookup = lookup;
    }

    @GetMapping("/login/{user}")
    String login(@PathVariable("user") String user, HttpSession session) {
        session.setAttribute("user", user);
        return user;
    }

    @GetMapping("/values/{key}")
    String value(@PathVariable("key") String key, @SessionAttribute("user") String user) {
        return user + " " + lookup.find(key);
    }

    /** Takes a workload, a contender and the server's URL. Prints its port, then answers until its input ends. */
    public static void main(String[] args) {
        SpringApplicationBuilder web = new SpringApplicationBuilder(WebApplication.class)
                // Each user keeps one connection, also through the other application's turns.
                .properties("server.tomcat.max-keep-alive-requests=-1", "server.tomcat.keep-alive-timeout=-1");
        System.setProperty("server.address", WebUser.HOST);
        System.setProperty("server.port", "0");
        try (ConfigurableApplicationContext context =
                SpringClient.start(Contender.valueOf(args[1]), URI.create(args[2]), web)) {
            Client cache = new SpringClient(context);
            Workloads.named(args[0])
                    .traffic()
                    .data()
                    .gets()
                    .forEach(call -> cache.cacheIfAbsent(call.request(), call.expected()));
            // Reading the counters loads classes the first time, which must not happen as a window opens.
            Counters.read(0);
            System.out.println(Child.ANSWER + context.getEnvironment().getRequiredProperty("local.server.port"));
            Warmup.JitWatch compiler = new Warmup.JitWatch();
            BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                System.out.println(Child.ANSWER + answer(Question.valueOf(line), compiler));
            }
        } catch (Throwable failure) {
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    private static String answer(Question question, Warmup.JitWatch compiler) throws InterruptedException {
        return switch (question) {
            case COUNTERS -> Counters.read(0).encode();
            case WAS_COMPILER_QUIET -> Boolean.toString(compiler.getAsBoolean());
            case AWAIT_IDLE_COMPILER -> {
                Warmup.awaitIdleCompiler();
                yield "idle";
            }
        };
    }
}
