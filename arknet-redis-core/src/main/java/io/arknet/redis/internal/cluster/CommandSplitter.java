package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.internal.call.CommandValidator;
import io.arknet.redis.internal.call.PipelineRequest;
import io.arknet.redis.internal.cluster.SubCommand.Pin;
import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.Fanout;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.Trait;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.node.Node;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.topology.ClusterTopology;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Cuts a call into sub-commands, or notes why a cluster cannot run it. */
final class CommandSplitter {
    private final ClusterCall call;
    private final Request<?> request;
    private final ClusterTopology topology;
    private final ClusterScan scans;
    private final ClientOptions options;
    private final List<SubCommand> parts = new ArrayList<>();
    private long gatheredBytes;

    private CommandSplitter(ClusterCall call, ClusterTopology topology, ClusterScan scans, ClientOptions options) {
        this.call = call;
        this.request = call.request;
        this.topology = topology;
        this.scans = scans;
        this.options = options;
    }

    static List<SubCommand> split(
            ClusterCall call, ClusterTopology topology, ClusterScan scans, ClientOptions options) {
        Request<?> request = call.request;
        if (call.chosenNode != null) {
            return List.of(new SubCommand.Whole(call, HashSlots.NONE, new Pin(call.chosenNode, Pin.Kind.CHOSEN)));
        }
        int slot = isSingle(request) ? HashSlots.of(call.command(0)) : HashSlots.NONE;
        if (slot >= 0 && !call.command(0).is(Trait.SCANS_ELEMENTS)) {
            return List.of(new SubCommand.Whole(call, slot, null));
        }
        CommandSplitter splitter = new CommandSplitter(call, topology, scans, options);
        if (request.size() == 1 || request instanceof PipelineRequest) {
            splitter.addEach();
        } else {
            splitter.addWhole();
        }
        return splitter.parts;
    }

    static boolean isSingle(Request<?> request) {
        return request.size() == 1 && !(request instanceof PipelineRequest);
    }

    private void addWhole() {
        int slot = HashSlots.NONE;
        for (int i = 0; i < request.size(); i++) {
            CommandSpec<?> command = call.command(i);
            Failure refusal = CommandValidator.checkClusterTransaction(command, slot);
            if (refusal != null) {
                call.noteFailure(refusal);
            }
            slot = HashSlots.both(slot, HashSlots.of(command));
        }
        parts.add(new SubCommand.Whole(call, slot, null));
    }

    private void addEach() {
        int count = request.size();
        if (count > 1 && request.blocks() && call.command(count - 1).awaitsDurability()) {
            call.closingWait = new ClosingWait(call.command(--count));
        }
        for (int i = 0; i < count; i++) {
            int index = i;
            Consumer<ReplyReader> receiver = reply -> call.accept(index, reply);
            Node rejecter = call.rejecterOf(i);
            if (rejecter == null) {
                add(call.command(i), receiver);
            } else {
                addFor(rejecter, false, call.command(i), receiver);
            }
        }
    }

    private void add(CommandSpec<?> command, Consumer<ReplyReader> receiver) {
        int slot = HashSlots.of(command);
        if (slot == HashSlots.SEVERAL) {
            splitBySlot(command, receiver);
        } else if (slot == HashSlots.NONE && isBroadcast(command)) {
            spread(command, requireNonNull(command.fanout()), receiver);
        } else if (slot == HashSlots.NONE && command.is(Trait.SCANS_KEYSPACE) && command.argumentCount() > 1) {
            scan(command, receiver);
        } else if (command.is(Trait.SCANS_ELEMENTS) && ElementScanPage.hasNumericCursor(command)) {
            parts.add(new ElementScanPage(call, slot, command, receiver));
        } else {
            int place = slot == HashSlots.NONE ? HashSlots.affinityOf(command) : slot;
            parts.add(
                    isSingle(request)
                            ? new SubCommand.Whole(call, place, null)
                            : new SubCommand.Part(call, place, null, command, receiver));
        }
    }

    private void splitBySlot(CommandSpec<?> command, Consumer<ReplyReader> receiver) {
        int width = HashSlots.splitWidth(command);
        if (width == 0) {
            call.noteFailure(Failure.acrossSlots(command + "'s"));
            return;
        }
        Map<Integer, List<Integer>> bySlot = new LinkedHashMap<>();
        for (int at = 1; at < command.argumentCount(); at += width) {
            List<Integer> positions =
                    bySlot.computeIfAbsent(HashSlots.of(command.argument(at)), same -> new ArrayList<>());
            IntStream.range(at, at + width).forEach(positions::add);
        }
        List<List<Integer>> groups = List.copyOf(bySlot.values());
        Gather gather =
                new Gather(groups.size(), Merges.of(command, requireNonNull(command.fanout()), groups), receiver);
        bySlot.forEach((slot, positions) ->
                parts.add(new SubCommand.Part(call, slot, null, command.only(positions), gather.next())));
    }

    static boolean isBroadcast(CommandSpec<?> command) {
        Fanout fanout = command.fanout();
        return fanout != null && fanout.target() != Fanout.Target.SLOTS;
    }

    private void spread(CommandSpec<?> command, Fanout fanout, Consumer<ReplyReader> receiver) {
        PrimarySearch search = requireNonNull(call.search);
        List<Node> nodes = switch (fanout.target()) {
            case PRIMARIES, SLOTS -> search.primaries();
            case NODES -> search.nodes();
            case REACHABLE_NODES ->
                Stream.concat(
                                Stream.of(topology.snapshot().primaryFor(HashSlots.NONE)),
                                search.nodes().stream().filter(Node::isReachable))
                        .distinct()
                        .toList();
        };
        Gather gather = new Gather(nodes.size(), Merges.of(command, fanout, List.of()), receiver);
        for (Node node : nodes) {
            addFor(node, fanout.target() == Fanout.Target.PRIMARIES && node.isPrimary(), command, gather.next());
        }
    }

    private void scan(CommandSpec<?> command, Consumer<ReplyReader> receiver) {
        SubCommand page = scans.pageFor(call, command, receiver);
        if (page == null) {
            call.noteFailure(new Failure(ErrorCode.INVALID_COMMAND, "the cursor is not a number that SCAN gave"));
        } else {
            parts.add(page);
        }
    }

    private void addFor(Node node, boolean orSuccessor, CommandSpec<?> command, Consumer<ReplyReader> receiver) {
        int slot = orSuccessor ? topology.snapshot().slotsOf(node).nextSetBit(0) : HashSlots.NONE;
        parts.add(new SubCommand.Part(call, slot, new Pin(node.address(), Pin.Kind.WHILE_PRIMARY), command, receiver));
    }

    /** Collects the replies to the parts of one command, and passes on one reply for them all. */
    private final class Gather {
        private final ReplyReader[] replies;
        private final Merges.Merge merge;
        private final Consumer<ReplyReader> receiver;
        private int given;
        private int received;
        private long bytes;

        Gather(int parts, Merges.Merge merge, Consumer<ReplyReader> receiver) {
            this.replies = new ReplyReader[parts];
            this.merge = merge;
            this.receiver = receiver;
        }

        /** The receiver for the next part. */
        Consumer<ReplyReader> next() {
            int index = given++;
            return reply -> {
                bytes += reply.size();
                gatheredBytes += reply.size();
                String limit = brokenLimit();
                if (limit != null) {
                    String reason =
                            "the nodes' replies together exceed " + limit + "; read less at once or raise the limit";
                    call.noteFailure(new Failure(ErrorCode.RESPONSE_LIMIT, reason));
                    return;
                }
                replies[index] = reply.copy();
                if (++received == replies.length) {
                    receiver.accept(merge.apply(Arrays.asList(replies)));
                }
            };
        }

        /** A pipeline counts a reply only when it is whole, and a slow node can keep all of them in parts. */
        private @Nullable String brokenLimit() {
            if (bytes > options.responseLimits().maxMessageBytes()) {
                return "response_limits.max_message_bytes";
            }
            return !isSingle(request) && gatheredBytes > options.maxPipelineResponseBytes()
                    ? "max_pipeline_response_bytes"
                    : null;
        }
    }
}
