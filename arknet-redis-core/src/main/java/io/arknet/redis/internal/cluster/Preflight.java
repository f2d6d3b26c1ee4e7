package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Holds a call that cannot be routed until the cluster has answered a question: which keys an unknown command has, or
 * which nodes a broadcast must reach. Its thread's later calls wait behind it, and other threads' calls go by. A call
 * counts as queued in the front send queue while it is here.
 */
final class Preflight {
    /** How often waiting calls are looked at, for deadlines and for nodes that have been connected or lost. */
    private static final long INTERVAL = TimeUnit.MILLISECONDS.toNanos(10);

    /** A thread's further calls stay in the front send queue, where they cost less. */
    private static final int MOST_PER_THREAD = 128;

    private record Waiting(ClusterCall call, List<KeyLookup.Task> lookups) {}

    private final Loop loop;
    private final ClusterTopology topology;
    private final NodeViews views;
    private final KeyLookup keys;
    private final Consumer<ClusterCall> sender;
    private final Runnable flush;
    private final Alarm alarm;

    @SuppressWarnings("JdkObsolete") // Calls leave from the middle.
    private final List<Waiting> waiting = new LinkedList<>();

    private Map<Thread, Integer> waitingOrigins = new HashMap<>();
    private @Nullable PrimarySearch latestSearch;
    private boolean reviewRequested;

    /** @param sender takes the calls that leave, also those that have failed here */
    Preflight(Loop loop, ClusterTopology topology, NodeViews views, Consumer<ClusterCall> sender, Runnable flush) {
        this.loop = loop;
        this.topology = topology;
        this.views = views;
        this.keys = new KeyLookup(topology, this::requestReview);
        this.sender = sender;
        this.flush = flush;
        this.alarm = new Alarm(loop, this::review);
    }

    boolean isFullFor(Thread origin) {
        return !waiting.isEmpty() && waitingOrigins.getOrDefault(origin, 0) >= MOST_PER_THREAD;
    }

    /** Takes a new call, unless it can be sent at once. */
    boolean holds(ClusterCall call) {
        List<KeyLookup.Task> lookups = call.chosenNode == null ? prepare(call) : List.of();
        if (!lookups.isEmpty()) {
            call.noteDelay("no node said in time which of its arguments are keys");
        } else if (call.search != null) {
            call.noteDelay("the primaries could not be asked in time");
        } else if (!waiting.isEmpty() && waitingOrigins.containsKey(call.request.origin())) {
            call.noteDelay("it waited behind an earlier call that could not be routed yet");
        } else {
            return false;
        }
        waitingOrigins.merge(call.request.origin(), 1, Integer::sum);
        waiting.add(new Waiting(call, lookups));
        requestReview();
        return true;
    }

    /** Returns the lookups that the call needs, and gives it a search for the primaries if it needs one. */
    private List<KeyLookup.Task> prepare(ClusterCall call) {
        List<KeyLookup.Task> lookups = List.of();
        for (int i = 0; i < call.request.size(); i++) {
            CommandSpec<?> command = call.command(i);
            if (command.hasUnknownKeys()) {
                CommandSpec<?> described = keys.recall(command);
                if (described != null) {
                    call.describe(i, described, null);
                } else {
                    lookups = lookups.isEmpty() ? new ArrayList<>() : lookups;
                    lookups.add(keys.start(call, i));
                }
            } else if (CommandSplitter.isBroadcast(command)) {
                if (latestSearch == null || latestSearch.hasStarted()) {
                    latestSearch = new PrimarySearch(topology, views, this::requestReview);
                }
                call.search = latestSearch;
            }
        }
        return lookups;
    }

    void requestReview() {
        if (!reviewRequested && !waiting.isEmpty()) {
            reviewRequested = loop.executeUnlessStopped(this::review);
        }
    }

    private void review() {
        reviewRequested = false;
        Map<Thread, Integer> stillWaiting = new HashMap<>();
        for (Iterator<Waiting> each = waiting.iterator(); each.hasNext(); ) {
            Waiting next = each.next();
            ClusterCall call = next.call;
            boolean ready = !call.hasFailedBy(loop.now()) && advance(next);
            if (call.hasFailed() || (ready && !stillWaiting.containsKey(call.request.origin()))) {
                each.remove();
                sender.accept(call);
            } else {
                stillWaiting.merge(call.request.origin(), 1, Integer::sum);
            }
        }
        waitingOrigins = stillWaiting;
        if (waiting.isEmpty()) {
            alarm.cancel();
            keys.forgetQuestions();
            latestSearch = null;
        } else {
            alarm.ringBy(loop.now() + INTERVAL);
        }
        flush.run();
    }

    private static boolean advance(Waiting next) {
        if (!next.lookups.isEmpty()) {
            next.lookups.removeIf(KeyLookup.Task::advance);
        }
        PrimarySearch search = next.call.search;
        if (search != null && !search.advance()) {
            next.call.noteDelay("no reply came in time from " + search.awaited() + ", which it must reach");
            return false;
        }
        // An earlier write that is being redirected would land after the flush, and survive it.
        if (search != null && next.call.flushesEverything() && OpenCalls.hasOneAhead(next.call)) {
            next.call.noteDelay("it waited for its thread's earlier calls");
            return false;
        }
        return next.lookups.isEmpty();
    }

    /** Forgets the waiting calls, which have been failed. */
    void clear() {
        waiting.clear();
        waitingOrigins.clear();
        keys.forgetQuestions();
        latestSearch = null;
        reviewRequested = false;
        alarm.cancel();
    }

    void terminate(Failure failure) {
        alarm.cancel();
        while (!waiting.isEmpty()) {
            ClusterCall call = waiting.remove(0).call;
            call.noteFailure(failure);
            sender.accept(call);
        }
    }
}
