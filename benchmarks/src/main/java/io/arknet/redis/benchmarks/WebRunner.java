package io.arknet.redis.benchmarks;

import io.arknet.redis.benchmarks.WebApplication.Question;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Keeps a {@link WebApplication} in a JVM of its own and sends it requests from this one, so that the CPU, heap and
 * compiler that are measured are the application's alone.
 */
final class WebRunner implements Runner {
    private final Child application;
    private final Traffic traffic;
    private final Options options;
    private final List<WebUser> users = new ArrayList<>();
    private final List<Call<Visit>> visits = new ArrayList<>();

    private record Visit(WebUser user, String path) {
        @Override
        public String toString() {
            return "GET " + path;
        }
    }

    WebRunner(Trial trial, URI server, List<String> java, Options options) throws IOException {
        this.options = options;
        traffic = trial.workload().traffic();
        application = Fork.launch(
                trial,
                java,
                WebApplication.class,
                trial.workload().name(),
                trial.contender().name(),
                server.toString());
    }

    @Override
    public void warmUp() throws IOException, InterruptedException {
        logIn(Integer.parseInt(application.await(Child.ANSWER, Duration.ofMinutes(1))));
        options.warmup()
                .of(traffic.style())
                .run(
                        time -> {
                            Load load = startLoad();
                            load.runFor(time);
                            load.stop();
                            ask(Question.AWAIT_IDLE_COMPILER);
                        },
                        () -> Boolean.parseBoolean(ask(Question.WAS_COMPILER_QUIET)));
    }

    @Override
    public Measurement measure() throws InterruptedException {
        Measurement measurement = Measurement.take(
                startLoad(), options.window(), operations -> Counters.decode(ask(Question.COUNTERS), operations));
        ask(Question.AWAIT_IDLE_COMPILER);
        return measurement;
    }

    @Override
    public void close() {
        try (application) {
            users.forEach(WebUser::close);
        }
    }

    /** Visits are dealt to the users as {@link Load} deals them to its lanes, so no two threads share a socket. */
    private void logIn(int port) throws IOException {
        for (int i = 0; i < traffic.depth(); i++) {
            users.add(new WebUser(port));
            users.get(i).get("/login/user" + i);
        }
        for (Call<String> get : traffic.data().gets()) {
            int user = visits.size() % users.size();
            Visit visit = new Visit(users.get(user), "/values/" + get.request());
            visits.add(new Call<>(visit, "user" + user + " " + get.expected(), 1));
        }
    }

    private Load startLoad() {
        Load load = new Load(traffic.style().timeOneCallIn(), Load::startDaemon);
        load.threads(users.size(), visits, visit -> visit.user().get(visit.path()));
        return load;
    }

    private String ask(Question question) {
        try {
            application.tell(question.name());
            return application.await(Child.ANSWER, Duration.ZERO);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new IllegalStateException("Interrupted while waiting for the application", e);
        }
    }
}
