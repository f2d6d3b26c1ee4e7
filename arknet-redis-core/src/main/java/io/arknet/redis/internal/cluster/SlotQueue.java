package io.arknet.redis.internal.cluster;

import io.arknet.redis.internal.node.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The sub-commands that wait behind the {@link SlotBarrier} for one slot. */
final class SlotQueue {
    /** What a sub-command counts as meanwhile, against which node's limits. */
    private record Charge(Node node, int commands, long heap) {}

    /** What a waiting command holds on the heap, beside its bytes. */
    private static final long HEAP_PER_COMMAND = 800;

    private final Map<SubCommand, Charge> waiting = new LinkedHashMap<>();

    /** May still hold sub-commands that have left. */
    private final Map<SubCommand.Key, List<SubCommand>> refusedByKey = new HashMap<>();

    /** When the pause that a refusal asked for is over, or 0. */
    long notBefore;

    Set<SubCommand> commands() {
        return waiting.keySet();
    }

    void add(SubCommand command, Node charged) {
        // A command that was split counts no more than it did whole.
        int commands = command.call.waitingCommands++ < command.call.request.size() ? command.size() : 0;
        long heap = Math.min(
                command.bytes() + HEAP_PER_COMMAND * commands,
                charged.parked().mostHeapFor(command.call.request) - command.call.waitingHeap);
        waiting.put(command, new Charge(charged, commands, heap));
        charged.parked().overdraw(commands, command.bytes(), heap);
        command.call.waitingHeap += heap;
        // A lone pop may be waiting for its thread's next call, so that may pass it.
        if (command.refusal() != null && command.isOrdered() && !command.isLoneBlocking()) {
            command.keys()
                    .forEach(key -> refusedByKey
                            .computeIfAbsent(key, same -> new ArrayList<>())
                            .add(command));
        }
    }

    /** False if it was not here. */
    boolean remove(SubCommand command) {
        Charge charge = waiting.remove(command);
        if (charge != null) {
            command.call.waitingCommands--;
            command.call.waitingHeap -= charge.heap;
            charge.node.parked().release(charge.commands, command.bytes(), charge.heap);
        }
        return charge != null;
    }

    List<SubCommand> removeIf(Predicate<SubCommand> which) {
        List<SubCommand> removed = commands().stream().filter(which).toList();
        removed.forEach(this::remove);
        refusedByKey
                .values()
                .removeIf(
                        commands -> commands.removeIf(command -> !waiting.containsKey(command)) && commands.isEmpty());
        return removed;
    }

    /** Removes the refused sub-commands that had to come before one that has run. */
    List<SubCommand> removeOvertakenBy(SubCommand later) {
        List<SubCommand> overtaken = new ArrayList<>();
        for (SubCommand.Key key : later.keys()) {
            for (SubCommand earlier : refusedByKey.getOrDefault(key, List.of())) {
                boolean conflicts = earlier.sequence < later.sequence && !(earlier.isReadOnly() && later.isReadOnly());
                if (conflicts && remove(earlier)) {
                    overtaken.add(earlier);
                }
            }
        }
        return overtaken;
    }

    /** Removes all that can leave without overtaking an earlier sub-command on one of its keys. Reads may pass reads. */
    List<SubCommand> removeThoseInOrder() {
        Map<SubCommand.Key, SubCommand> lastWrite = new HashMap<>();
        Map<SubCommand.Key, List<SubCommand>> readsSince = new HashMap<>();
        Set<SubCommand> staying = new HashSet<>();
        for (SubCommand command :
                commands().stream().sorted(SubCommand.IN_ORDER).toList()) {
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
