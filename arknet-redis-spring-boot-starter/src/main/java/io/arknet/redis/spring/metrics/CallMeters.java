package io.arknet.redis.spring.metrics;

import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisListener;
import io.micrometer.core.instrument.Counter;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** Times and counts what a listener hears. A call that succeeds costs one clock reading, one look-up and one timer. */
final class CallMeters implements RedisListener {
    private final Meters meters;

    private final Map<String, OutcomeTimers> commands = new ConcurrentHashMap<>();
    private final Map<String, Counter> serverErrors = new ConcurrentHashMap<>();
    private final Map<String, Counter> redirects = new ConcurrentHashMap<>();
    private final OutcomeTimers waits;
    private final Counter rejections;
    private final Counter timeouts;
    private final Counter unknownOutcomes;

    CallMeters(Meters meters) {
        this.meters = meters;

        waits = meters.timers("pool.wait", "Time spent waiting for a lease");
        // These start at zero, or a rate over them would miss the first failure.
        rejections = meters.counter("rejections", "Calls and acquisitions refused for lack of room");
        timeouts = meters.counter("timeouts", "Calls and acquisitions whose deadline passed");
        unknownOutcomes = meters.counter("unknown.outcomes", "Calls that may have run and got no readable answer");
    }

    @Override
    public Consumer<Outcome> onCall(Call call) {

        return outcome -> {
            long nanos = call.elapsedNanos();
            timersOf(call.knownOperation()).record(nanos, outcome);
            countFailure(outcome);
        };
    }

    @Override
    public void onRedirect(String kind) {
        redirects(kind).increment();
    }

    @Override
    public void onAcquisition(long waitedNanos, Outcome outcome) {
        waits.record(waitedNanos, outcome);
        countFailure(outcome);
    }

    Counter redirects(String kind) {
        return redirects.computeIfAbsent(
                kind,
                key -> meters.tagged("kind", key).counter("redirects", "Commands that a cluster node turned away"));
    }

    private OutcomeTimers timersOf(String operation) {
        OutcomeTimers timers = commands.get(operation);
        return timers != null ? timers : commands.computeIfAbsent(operation, this::newTimers);
    }

    private OutcomeTimers newTimers(String command) {
        return meters.tagged("command", command).timers("commands", "Time from a call's submission to its outcome");
    }

    private void countFailure(Outcome outcome) {
        ErrorCode code = outcome.code();
        if (code == null) {
            return;
        }
        if (code == ErrorCode.QUEUE_FULL) {
            rejections.increment();
        } else if (code == ErrorCode.TIMEOUT) {
            timeouts.increment();
        }
        String word = outcome.knownServerError();
        if (word != null) {
            serverErrors.computeIfAbsent(word, this::newErrorCounter).increment();
        } else if (outcome.mayHaveRun() && code != ErrorCode.CODEC_ERROR) {
            // A codec fails on a reply that did arrive, so its command's outcome is known.
            unknownOutcomes.increment();
        }
    }

    private Counter newErrorCounter(String word) {
        return meters.tagged("error", word).counter("server.errors", "Calls that the server answered with an error");
    }
}
