package io.arknet.redis.benchmarks;

import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Times a new JVM from the first line of {@code main()} to the reply to its first GET. */
record FirstReply(Trial trial, URI server, List<String> java) implements Runner {

    /** Brings the jars into the file cache. */
    @Override
    public void warmUp() throws IOException, InterruptedException {
        measure();
    }

    @Override
    public Measurement measure() throws IOException, InterruptedException {
        Call<String> call = trial.workload().traffic().data().gets().get(0);
        try (Child child =
                Fork.launch(trial, java, Timed.class, trial.contender().name(), server.toString(), call.request())) {
            String[] answer = child.await(Child.ANSWER, Duration.ZERO).split(" ", 2);
            call.check(answer[1]);
            return Measurement.ofSpeed(1e9 / Long.parseLong(answer[0]));
        }
    }

    /** Uses as little of the harness as it can, so that the classes loaded are the client's. */
    static final class Timed {
        private Timed() {}

        public static void main(String[] args) {
            long start = System.nanoTime();
            try {
                String reply = Contender.valueOf(args[0])
                        .connect(URI.create(args[1]), Style.FIRST_REPLY)
                        .get(args[2]);
                long nanos = System.nanoTime() - start;
                System.out.println(Child.ANSWER + nanos + " " + reply);
            } catch (Throwable failure) {
                failure.printStackTrace();
                System.exit(1);
            }
            System.exit(0);
        }
    }
}
