package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.connection.RetryQueue;
import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The sub-commands that wait behind the {@link SlotBarrier} for one slot, and what they count as meanwhile. */
final class SlotQueue {
    /** What a sub-command counts as meanwhile, against which node's limits. */
    private record Charge(Node node, int commands, long heap) {}

    /** What a waiting command holds on the heap, beside its bytes. */
    private static final long HEAP_PER_COMMAND = 800;

    final RetryQueue<SubCommand> waiting = new RetryQueue<>();

    private final Map<SubCommand, Charge> charges = new HashMap<>();

    void add(SubCommand command, Node charged) {
        // A command that was split counts no more than it did whole.
        int commands = command.call.waitingCommands++ < command.call.request.size() ? command.size() : 0;
        long heap = Math.min(
                command.bytes() + HEAP_PER_COMMAND * commands,
                charged.parked().mostHeapFor(command.call.request) - command.call.waitingHeap);
        charges.put(command, new Charge(charged, commands, heap));
        charged.parked().overdraw(commands, command.bytes(), heap);
        command.call.waitingHeap += heap;
        // A lone pop may be waiting for its thread's next call, so that may pass it.
        boolean keepsPlace = command.refusal() != null && command.isOrdered() && !command.isLoneBlocking();
        waiting.add(command, keepsPlace ? command.keys() : Set.of());
    }

    /** False if it was not here. */
    boolean remove(SubCommand command) {
        Charge charge = charges.remove(command);
        if (charge != null) {
            waiting.remove(command);
            command.call.waitingCommands--;
            command.call.waitingHeap -= charge.heap;
            charge.node.parked().release(charge.commands, command.bytes(), charge.heap);
        }
        return charge != null;
    }

    List<SubCommand> removeIf(Predicate<SubCommand> which) {
        List<SubCommand> removed = waiting.stream().filter(which).toList();
        removed.forEach(this::remove);

        return removed;
    }

    /** Removes the refused sub-commands that had to come before one that has run. */
    List<SubCommand> removeOvertakenBy(SubCommand later) {
        List<SubCommand> overtaken = waiting.overtakenOn(later.keys()).stream()
                .filter(earlier -> earlier.sequence < later.sequence && !(earlier.isReadOnly() && later.isReadOnly()))
                .toList();
        overtaken.forEach(this::remove);
        return overtaken;
    }

    /** Removes all that can leave without overtaking an earlier sub-command on one of its keys. Reads may pass reads. */
    List<SubCommand> removeThoseInOrder() {
        Map<SubCommand.Key, SubCommand> lastWrite = new HashMap<>();
        Map<SubCommand.Key, List<SubCommand>> readsSince = new HashMap<>();
        Set<SubCommand> staying = new HashSet<>();
        for (SubCommand command : waiting.stream().sorted(SubCommand.IN_ORDER).toList()) {
            for (SubCommand.Key key : command.keys()) {
                List<SubCommand> reads = readsSince.computeIfAbsent(key, same -> new ArrayList<>());
                Stream<SubCommand> ahead = Stream.concat(
                        Stream.ofNullable(lastWrite.get(key)), command.isReadOnly() ? Stream.empty() : reads.stream());
                if (ahead.anyMatch(earlier -> staying.contains(earlier) || couldPass(command, earlier))) {
                    staying.add(command);
                }
                if (command.isReadOnly()) {
                    reads.add(command);
                } else {
                    lastWrite.put(key, command);
                    reads.clear();
                }
            }
        }
        // Those that stay go to the slot's owner next time, so that they can leave together.
        staying.forEach(command -> command.askAt(null));
        return removeIf(command -> !staying.contains(command));
    }

    /** A later command could pass an earlier one that goes to another node, or that may be refused again for other keys. */
    private static boolean couldPass(SubCommand command, SubCommand earlier) {
        return !Objects.equals(earlier.askedNode(), command.askedNode())
                || (earlier.keysMayBeApart() && !earlier.keys().equals(command.keys()));
    }
}
