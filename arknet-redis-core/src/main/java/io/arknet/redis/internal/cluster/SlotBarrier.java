package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Keeps each thread's commands on a key in order while the key's slot moves.
 *
 * <p>A redirected sub-command starts again at the back of another connection, where later ones could pass it. So the
 * first refusal, or a change of owner, closes the slot. Refused sub-commands and new ones wait in its {@link SlotQueue}
 * until all that was in flight for the slot has come back, and then leave in their original order. Other slots are not
 * held up.
 */
final class SlotBarrier {
    /** The queue in which sub-commands that keep no order wait out their pause. */
    private static final int UNORDERED = -1;

    private final Loop loop;
    private final Consumer<List<SubCommand>> sender;
    private final Alarm alarm;
    private final int[] inFlight = new int[HashSlots.COUNT];
    private final Map<Integer, SlotQueue> closed = new HashMap<>();
    private boolean reviewRequested;

    /** @param sender takes released sub-commands of one call, in order, also if the call has failed */
    SlotBarrier(Loop loop, Consumer<List<SubCommand>> sender) {
        this.loop = loop;
        this.sender = sender;
        this.alarm = new Alarm(loop, this::review);
    }

    boolean holdsUp(SubCommand command) {
        return !closed.isEmpty() && command.isOrdered() && closed.containsKey(command.slot());
    }

    void onSlotMoved(int slot) {
        SlotQueue queue = inFlight[slot] > 0 ? closed.computeIfAbsent(slot, same -> new SlotQueue()) : closed.get(slot);
        if (queue != null) {
            queue.waiting.stream().forEach(SubCommand::forgetMigration);
        }
    }

    void onSent(SubCommand command) {
        if (isInFlight(command)) {
            inFlight[command.slot()]++;
        }
    }

    /** An attempt is over, one way or another. Call it before the sub-command leaves the state that it was sent in. */
    void onBack(SubCommand command) {
        if (isInFlight(command) && --inFlight[command.slot()] == 0 && holdsUp(command)) {
            requestReview();
        }
    }

    private static boolean isInFlight(SubCommand command) {
        return command.state() == SubCommand.State.SENT && command.isOrdered();
    }

    /** Keeps a sub-command, which meanwhile counts against the node's limits. */
    void add(SubCommand command, Node charged, long pause) {
        SlotQueue queue = closed.computeIfAbsent(queueOf(command), same -> new SlotQueue());
        queue.waiting.pause(loop.now(), pause);
        queue.add(command, charged);
        requestReview();
    }

    /** False if the sub-command is no longer here. */
    boolean remove(SubCommand command) {
        SlotQueue queue = closed.get(queueOf(command));
        requestReview();
        return queue != null && queue.remove(command);
    }

    /** Removes the refused sub-commands that had to come before one that has run on a closed slot. */
    List<SubCommand> removeOvertakenBy(SubCommand later) {
        return requireNonNull(closed.get(later.slot())).removeOvertakenBy(later);
    }

    List<SubCommand> removeAll() {
        List<SubCommand> all = new ArrayList<>();
        closed.values().forEach(queue -> all.addAll(queue.removeIf(command -> true)));
        closed.clear();
        alarm.cancel();
        return all;
    }

    /** Forgets everything without allocating, once all calls have been aborted. */
    void clear() {
        closed.clear();
        Arrays.fill(inFlight, 0);
        reviewRequested = false;
        alarm.cancel();
    }

    void requestReview() {
        if (!reviewRequested && !closed.isEmpty()) {
            reviewRequested = true;
            loop.execute(this::review);
        }
    }

    private void review() {
        reviewRequested = false;
        long now = loop.now();
        List<SubCommand> released = new ArrayList<>();
        closed.entrySet().removeIf(entry -> release(entry.getKey(), entry.getValue(), now, released));
        released.sort(SubCommand.IN_ORDER);
        for (int from = 0, to = 0; from < released.size(); from = to) {
            while (to < released.size() && released.get(to).call == released.get(from).call) {
                to++;
            }
            sender.accept(List.copyOf(released.subList(from, to)));
        }
        if (!released.isEmpty()) {
            requestReview(); // What stayed behind may be waiting for something that was never sent.
        }
    }

    /** Adds what may leave the queue to the list, and tells whether the slot can open. */
    private boolean release(int slot, SlotQueue queue, long now, List<SubCommand> released) {
        released.addAll(queue.removeIf(command -> command.call.hasFailedBy(now)));
        boolean opens = false;
        if (queue.waiting.isDue(now, alarm)
                && (slot == UNORDERED || inFlight[slot] == 0)
                && queue.waiting.stream().noneMatch(command -> command.state() == SubCommand.State.VERIFYING)) {
            List<SubCommand> free = slot == UNORDERED ? queue.removeIf(command -> true) : queue.removeThoseInOrder();
            released.addAll(free);
            queue.waiting.endPause();
            opens = queue.waiting.isEmpty() && free.stream().noneMatch(SubCommand::keysMayBeApart);
        }
        queue.waiting.stream().forEach(command -> alarm.ringBy(command.call.request.deadline()));
        return opens;
    }

    private static int queueOf(SubCommand command) {
        return command.isOrdered() ? command.slot() : UNORDERED;
    }
}
