package io.arknet.redis.benchmarks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;
import org.jspecify.annotations.Nullable;

/**
 * A closed loop of checked calls. It is made of lanes, each of which makes its next call when its last one is answered.
 *
 * <p>Lanes do not know whether they are warming up or being measured: a branch first taken when the window opens would
 * throw away the code that the warm-up compiled.
 */
final class Load {
    private static final int STOP_SECONDS = 20;

    /** Takes the reply to an async call, or its failure. */
    interface Callback extends BiConsumer<@Nullable Object, @Nullable Throwable> {}

    private final int timeOneCallIn;
    private final Executor newThreads;
    private final LongAdder operations = new LongAdder();
    private final Recorder latencies = new Recorder(Duration.ofHours(1).toNanos(), 3);
    private final BlockingQueue<Throwable> firstFailure = new ArrayBlockingQueue<>(1);
    private final Semaphore endedLanes = new Semaphore(0);
    private int startedLanes;
    private volatile boolean running = true;

    Load(int timeOneCallIn, Executor newThreads) {
        this.timeOneCallIn = timeOneCallIn;
        this.newThreads = newThreads;
    }

    static void startDaemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
    }

    /** Starts threads that each make one blocking call after another. */
    <Q> void threads(int count, List<Call<Q>> calls, Function<Q, ? extends @Nullable Object> send) {
        startThreads(count, calls, lane -> lane.finish(send.apply(lane.begin())));
    }

    /**
     * Starts threads of which only a few call at once. Each then passes its turn to the one that has waited longest, as
     * a web server's pool does with requests. The wait for a turn is no part of a call's latency.
     */
    <Q> void takingTurns(int count, int atOnce, List<Call<Q>> calls, Function<Q, ? extends @Nullable Object> send) {
        Semaphore turns = new Semaphore(atOnce, true);
        startThreads(count, calls, lane -> {
            turns.acquireUninterruptibly();
            try {
                lane.finish(send.apply(lane.begin()));
            } finally {
                turns.release();
            }
        });
    }

    private <Q> void startThreads(int count, List<Call<Q>> calls, Consumer<Lane<Q>> call) {
        // Threads that were already calling would slow the start of the rest.
        Phaser gate = new Phaser(1);
        for (int i = 0; i < count; i++) {
            Lane<Q> lane = new Lane<>(calls, i, count);
            startedLanes++;
            newThreads.execute(() -> {
                gate.awaitAdvance(0);
                runBlocking(lane, call);
            });
        }
        gate.arrive();
    }

    /** Starts async calls whose completions each issue the next. */
    <Q> void inFlight(int count, List<Call<Q>> calls, BiConsumer<Q, Callback> send) {
        for (int i = 0; i < count; i++) {
            Chain<Q> chain = new Chain<>(new Lane<>(calls, i, count), send);
            startedLanes++;
            chain.issue();
        }
    }

    /** Lets the load run for a while, and throws as soon as a call fails or gets a wrong reply. */
    void runFor(Duration time) throws InterruptedException {
        Throwable failure = firstFailure.poll(time.toNanos(), NANOSECONDS);
        if (failure != null) {
            throw new IllegalStateException("A call failed: " + failure, failure);
        }
    }

    /** Returns within about a millisecond of the next right reply. */
    void runToNextReply() throws InterruptedException {
        long before = operations();
        while (operations() == before) {
            runFor(Duration.ofMillis(1));
        }
    }

    /** Waits for the calls in flight, whose replies are checked like any other. */
    void stop() throws InterruptedException {
        running = false;
        boolean ended = endedLanes.tryAcquire(startedLanes, STOP_SECONDS, SECONDS);
        runFor(Duration.ZERO);
        if (!ended) {
            throw new IllegalStateException("Calls were still unanswered after " + STOP_SECONDS + " s");
        }
    }

    /** The commands answered rightly so far. */
    long operations() {
        return operations.sum();
    }

    /** The nanoseconds that timed calls took, since this was last called. */
    Histogram takeLatencies() {
        return latencies.getIntervalHistogram();
    }

    private <Q> void runBlocking(Lane<Q> lane, Consumer<Lane<Q>> call) {
        try {
            while (running) {
                call.accept(lane);
            }
            endedLanes.release();
        } catch (Throwable failure) {
            failLane(failure);
        }
    }

    private void failLane(Throwable failure) {
        running = false;
        firstFailure.offer(failure);
        endedLanes.release();
    }

    /** Cycles through its own share of the calls, so no two lanes ever expect the same reply. */
    private final class Lane<Q> {
        private final List<Call<Q>> calls;
        private final int first;
        private final int step;
        private int position;
        private int callsUntilTimed;
        private long beganAt;

        Lane(List<Call<Q>> calls, int index, int lanes) {
            if (calls.size() < 2 * lanes) {
                throw new IllegalArgumentException(lanes + " lanes need two calls each, but there are " + calls.size());
            }
            this.calls = calls;
            first = index;
            step = lanes;
            position = index;
            // Staggered, or lanes that move in step would all time the same moments.
            callsUntilTimed = index % timeOneCallIn;
        }

        Q begin() {
            if (callsUntilTimed == 0) {
                beganAt = System.nanoTime();
            }
            return calls.get(position).request();
        }

        void finish(@Nullable Object reply) {
            if (callsUntilTimed-- == 0) {
                latencies.recordValue(System.nanoTime() - beganAt);
                callsUntilTimed = timeOneCallIn - 1;
            }
            Call<Q> call = calls.get(position);
            call.check(reply);
            operations.add(call.operations());
            position = position + step < calls.size() ? position + step : first;
        }
    }

    /** Drives a lane from completions. It is its own callback, so none is allocated per call. */
    private final class Chain<Q> implements Callback {
        private final Lane<Q> lane;
        private final BiConsumer<Q, Callback> send;

        Chain(Lane<Q> lane, BiConsumer<Q, Callback> send) {
            this.lane = lane;
            this.send = send;
        }

        void issue() {
            if (running) {
                send.accept(lane.begin(), this);
            } else {
                endedLanes.release();
            }
        }

        @Override
        public void accept(@Nullable Object reply, @Nullable Throwable failure) {
            if (failure != null) {
                failLane(failure);
                return;
            }
            try {
                lane.finish(reply);
                issue();
            } catch (Throwable thrown) {
                failLane(thrown);
            }
        }
    }
}
