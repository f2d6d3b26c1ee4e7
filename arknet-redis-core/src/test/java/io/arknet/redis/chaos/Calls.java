package io.arknet.redis.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.arknet.redis.Codec;
import io.arknet.redis.Command;
import io.arknet.redis.CommandRunner;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.Queued;
import io.arknet.redis.RedisBatch;
import io.arknet.redis.RedisException;
import io.arknet.redis.RedisFuture;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Makes one thread's random calls, and judges each outcome. Every method returns when its calls have completed. */
final class Calls {
    static final String QUEUE = "queue:";

    private static final Duration HUNG = ofSeconds(30);
    private static final Codec<String> BAD_ENCODER =
            Codec.of(text -> Step.sabotage(text.length()).getBytes(UTF_8), bytes -> "");
    private static final Codec<String> BAD_DECODER =
            Codec.of(text -> text.getBytes(UTF_8), bytes -> Step.sabotage(bytes.length));

    private final String name;
    private final SplittableRandom random;
    private final Findings findings;
    private final List<Ledger> ledgers;
    private long texts;

    Calls(String name, SplittableRandom random, Findings findings, List<Ledger> ledgers) {
        this.name = name;
        this.random = random;
        this.findings = findings;
        this.ledgers = ledgers;
    }

    void blocking(CommandRunner runner) {
        Step step = newStep(anyLedger());
        judge(
                step,
                Ledger.Told.RAN_IN_ORDER,
                () -> oneIn(20) ? runner.call(step.command(), shortTimeout()) : runner.call(step.command()));
    }

    /** With no decoder of the user's, so that a listener is told of it by whoever reads the reply. */
    void read(CommandRunner runner) {
        try {
            runner.sync().exists(anyLedger().key());
        } catch (RedisException failure) {
            findings.noteFailure(failure);
        }
    }

    void blockingBatch(CommandRunner runner) {
        List<Step> steps = new ArrayList<>();
        Ledger only = oneIn(3) ? anyLedger() : null;
        RedisBatch<String, String> batch = newBatch(runner, only);
        // Now and then larger than the budget, so that a pipeline is fed through it.
        List<Queued<String>> results = fill(batch, only, steps, oneIn(10) ? 700 : 60);
        try {
            batch.execute();
        } catch (RedisException expected) {
            // Each command's own result tells what this meant for it.
        }
        judgeAll(steps, results);
    }

    /** Async calls and batches, some of them cancelled, and then whatever is to happen while they are in flight. */
    void burst(CommandRunner runner, Runnable meanwhile) {
        List<Step> steps = new ArrayList<>();
        List<Queued<String>> results = new ArrayList<>();
        List<Watched<?>> calls = new ArrayList<>();
        for (int i = random.nextInt(40); i >= 0; i--) {
            if (oneIn(15)) {
                Ledger only = oneIn(3) ? anyLedger() : null;
                RedisBatch<String, String> batch = newBatch(runner, only);
                results.addAll(fill(batch, only, steps, 20));
                calls.add(watch(batch.executeAsync()));
            } else {
                Step step = newStep(anyLedger());
                var call = watch(
                        oneIn(100)
                                ? runner.callAsync(step.command(), shortTimeout())
                                : runner.callAsync(step.command()));
                steps.add(step);
                results.add(call::result);
                calls.add(call);
            }
        }
        meanwhile.run();
        while (oneIn(4)) {
            calls.get(random.nextInt(calls.size())).future.cancel(false);
            LockSupport.parkNanos(random.nextInt(200_000));
        }
        calls.forEach(Watched::awaitCallback);
        judgeAll(steps, results);
    }

    /** Moves a number into the ledger with a blocking pop. It is offered twice, so that a replay would show. */
    void pop(CommandRunner consumer, CommandRunner producer) {
        Ledger ledger = anyLedger();
        String queue = QUEUE + ledger.tag() + uniqueText();
        Step step = Step.move(ledger, queue);
        Watched<String> early = oneIn(2) ? watch(consumer.callAsync(step.command())) : null;
        var offer = producer.transaction();
        offer.rpush(queue, step.expected(), step.expected());
        offer.call(Command.of("PEXPIRE", queue, "2000"));
        var unused = offer.executeAsync();
        if (early != null && oneIn(4)) {
            early.future.cancel(false);
        }
        judge(step, Ledger.Told.RAN, () -> {
            String moved = early == null ? consumer.call(step.command()) : early.result();
            if (moved.equals(Step.NOTHING)) {
                throw new RedisException(ErrorCode.TIMEOUT, false, "the queue stayed empty", null);
            }
            return moved;
        });
    }

    /** A codec that throws harms its own call alone. */
    void badCodec(CommandRunner runner) {
        if (catchThrowable(() -> runner.async(BAD_ENCODER).echo(uniqueText())) == null) {
            findings.violation(name + " did not get what its encoder threw");
        }
        String text = uniqueText();
        Queued<String> echo = oneIn(2)
                ? () -> runner.sync(BAD_DECODER).echo(text)
                : watch(runner.async(BAD_DECODER).echo(text))::result;
        judge(new Step(null, null, 0, text, true), Ledger.Told.RAN, echo);
    }

    /** A transaction if it is for one ledger only, and otherwise a pipeline, which on a cluster spans the nodes. */
    private RedisBatch<String, String> newBatch(CommandRunner runner, Ledger only) {
        RedisBatch<String, String> batch = only != null ? runner.transaction() : runner.pipeline();
        return oneIn(20) ? batch.withTimeout(shortTimeout()) : batch;
    }

    private List<Queued<String>> fill(RedisBatch<String, String> batch, Ledger only, List<Step> steps, int most) {
        List<Queued<String>> results = new ArrayList<>();
        // Only a batch with no read in it is refused whole by a replica, and goes again.
        boolean onlyWrites = oneIn(3);
        for (int i = random.nextInt(most); i >= 0; i--) {
            Ledger ledger = only == null ? anyLedger() : only;
            Step step = onlyWrites ? Step.append(ledger, false) : newStep(ledger);
            steps.add(step);
            results.add(batch.call(step.command()));
        }
        return results;
    }

    private Ledger anyLedger() {
        return ledgers.get(random.nextInt(ledgers.size()));
    }

    private Step newStep(Ledger ledger) {
        if (oneIn(2)) {
            return Step.echo(uniqueText() + (oneIn(2000) ? "x".repeat(random.nextInt(100_000)) : ""));
        }
        return oneIn(30) ? Step.script(ledger, uniqueText(), oneIn(10)) : Step.append(ledger, oneIn(200));
    }

    private void judgeAll(List<Step> steps, List<Queued<String>> results) {
        for (int i = 0; i < steps.size(); i++) {
            judge(steps.get(i), Ledger.Told.RAN_IN_ORDER, results.get(i));
        }
    }

    private void judge(Step step, Ledger.Told ifAcknowledged, Queued<String> result) {
        Ledger.Told told;
        try {
            String reply = result.get();
            if (step.decoderThrows() || !step.expected().equals(reply)) {
                findings.violation(String.format("%s got %.40s in place of %.40s", name, reply, step.expected()));
            }
            told = ifAcknowledged;
            findings.noteSuccess(
                    step.command() == null ? "ECHO" : step.command().name());
        } catch (RedisException failure) {
            if (failure.code() == ErrorCode.PROTOCOL_ERROR
                    || (failure.code() == ErrorCode.CODEC_ERROR && !step.decoderThrows())) {
                findings.violation(name + " got a reply that made no sense: " + failure.getMessage());
            }
            told = failure.mayHaveRun() ? Ledger.Told.UNSURE : Ledger.Told.NOT_RUN;
            findings.noteFailure(failure);
        }
        if (step.ledger() != null) {
            step.ledger().record(step.write(), told);
        }
    }

    private String uniqueText() {
        return name + ":" + texts++;
    }

    private Duration shortTimeout() {
        return ofNanos(1 + random.nextInt(3_000_000));
    }

    private boolean oneIn(int chances) {
        return random.nextInt(chances) == 0;
    }

    private <T> Watched<T> watch(RedisFuture<T> future) {
        if (oneIn(200)) {
            long choice = random.nextInt(2);
            var unused = future.whenComplete((value, failure) -> Step.sabotage(choice));
        }
        return new Watched<>(future);
    }

    /** A future, and what its callback saw. */
    private final class Watched<T> {
        private final RedisFuture<T> future;
        private final CountDownLatch calledBack = new CountDownLatch(1);
        private Object outcome;
        private boolean mayHaveRun;

        Watched(RedisFuture<T> future) {
            this.future = future;
            Thread caller = Thread.currentThread();
            var unused = future.whenComplete((value, failure) -> {
                findings.checkCallbackThread(caller);
                outcome = failure == null ? value : failure;
                mayHaveRun = future.mayHaveRun();
                calledBack.countDown();
            });
        }

        void awaitCallback() {
            try {
                if (!calledBack.await(HUNG.toSeconds(), TimeUnit.SECONDS)) {
                    throw new AssertionError("a call has not completed after " + HUNG);
                }
            } catch (InterruptedException meantForABlockingCall) {
                awaitCallback();
            }
        }

        T result() {
            awaitCallback();
            Object now = future.handle((value, failure) -> failure == null ? value : failure)
                    .join();
            if (!Objects.equals(now, outcome) || future.mayHaveRun() != mayHaveRun) {
                findings.violation("a call of " + name + " completed with " + outcome + " and then with " + now);
            }
            if (outcome instanceof CancellationException cancelled) {
                throw new RedisException(ErrorCode.CANCELLED, mayHaveRun, "cancelled", cancelled);
            } else if (outcome instanceof RedisException failure) {
                throw failure;
            }
            return future.join();
        }
    }
}
