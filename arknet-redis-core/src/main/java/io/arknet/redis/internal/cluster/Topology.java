package io.arknet.redis.internal.cluster;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ClusterStatus;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.QueueSpace;
import io.arknet.redis.internal.connection.SocketDialer;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.IoThread;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.loop.Recoverable;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.tls.TlsSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A cluster's nodes and the owner of each slot, kept up to date. For the IO thread, except its {@link Roster}. */
public final class Topology implements Discovery.Client, Recoverable {
    /** Hears of the cluster's life, on the IO thread. */
    public interface Observer {
        /** Called before {@link #onChanged}, for each slot that has another owner than it had. */
        default void onSlotMoved(int slot) {}

        /** Slots or replicas have moved, or are known for the first time. */
        default void onChanged() {}

        /** Called about twice a second. */
        default void onTick() {}

        default void onNoMap(RedisException why) {}

        default void onConnected(Member member) {}

        default void onLost(Member member, RedisException why) {}

        default void onDialFailed(Member member, RedisException why) {}

        default void onPush(ReplyReader push) {}

        /** It has left the cluster, and its connections are about to close. */
        default void onRetired(Member member) {}
    }

    private static final long TICK = TimeUnit.MILLISECONDS.toNanos(500);

    /** How long a deposed primary has to answer. A planned failover pauses it, up to the moment that it steps down. */
    private static final long LAST_WORD = TimeUnit.MILLISECONDS.toNanos(100);

    /** How long a node outside the map is kept: it may be taking its first slot, or finishing calls. */
    private static final long UNLISTED_LIFE = TimeUnit.SECONDS.toNanos(5);

    private static final Comparator<Member> BY_ADDRESS =
            Comparator.comparing(member -> member.address().toString());

    private final Loop loop;
    private final ClientOptions options;
    private final ReadFrom readFrom;
    private final Function<Address, Dialer> dialers;
    private final Discovery discovery;
    private final Alarm tick;
    private final Alarm farewell;
    private final Roster roster;
    /** One for all nodes, so that the limit holds however many of them are down. */
    private final QueueSpace queueSpace;

    private final Map<Address, Member> members = new LinkedHashMap<>();
    private final @Nullable Member[] owners = new Member[HashSlots.COUNT];

    /** Spreads clients over the nodes where any would do. */
    private final int favourite = ThreadLocalRandom.current().nextInt(1 << 16);

    private Observer observer = new Observer() {};
    private List<SlotRange> lastMap = List.of();
    private Map<String, Address> addressesById = Map.of();
    private List<Member> primaries = List.of();
    private List<Member> listed = List.of();
    private int informants = favourite;
    private boolean started;
    private @Nullable Member retiring;
    private @Nullable Failure termination;

    private Topology(Loop loop, ConnectOptions target, ClientOptions options, Function<Address, Dialer> dialers) {
        this.loop = loop;
        this.options = options;
        this.readFrom = target.readFrom();
        this.dialers = dialers;
        this.discovery = new Discovery(loop, requireNonNull(target.cluster()), options, dialers, this);
        this.tick = new Alarm(loop, this::tick);
        this.farewell = new Alarm(loop, () -> members().forEach(this::giveUpIfGone));
        this.queueSpace = new QueueSpace(options);
        this.roster = new Roster(loop);
    }

    /** Reads the TLS files now, so that a bad one leaves no thread behind, and returns the maker of the topology. */
    public static Function<IoThread, Topology> of(
            ConnectOptions target, ClientOptions options, SocketDialer.Resolver resolver) {
        TlsSource tls = SocketDialer.loadTls(target, options);
        return io -> new Topology(
                io, target, options, node -> new SocketDialer(io, node.with(target), options, tls, resolver, true));
    }

    /** Begins to look for the cluster. Does nothing the second time. */
    public void start(Observer owner) {
        if (!started && termination == null) {
            observer = owner;
            loop.register(this);
            started = true;
            discovery.refresh();
        }
    }

    public void refreshSoon() {
        discovery.refreshSoon();
    }

    Roster roster() {
        return roster;
    }

    public boolean isKnown() {
        return !primaries.isEmpty();
    }

    /** In the order of their addresses. */
    public List<Member> primaries() {
        return primaries;
    }

    /** The primaries and their replicas. */
    List<Member> listed() {
        return listed;
    }

    /** Of the nodes in the latest map. */
    Map<String, Address> addressesById() {
        return addressesById;
    }

    BitSet assignedSlots() {
        BitSet assigned = new BitSet();
        primaries.forEach(primary -> assigned.or(primary.slotSet()));
        return assigned;
    }

    /** Also those that are not in the map. */
    List<Member> members() {
        return List.copyOf(members.values());
    }

    /** The slot's primary. Without a slot, or an owner, it is any primary that answers. The map must be known. */
    public Member primaryFor(int slot) {
        Member owner = slot < 0 ? null : owners[slot];
        if (owner != null) {
            return owner;
        }
        for (int i = 0; i < primaries.size(); i++) {
            Member primary = primaries.get((favourite + i) % primaries.size());
            if (primary.isReachable()) {
                return primary;
            }
        }
        return primaries.get(favourite % primaries.size());
    }

    @Nullable
    Member find(Address address) {
        return members.get(address);
    }

    /** Learns from a node's refusal, and returns the node that it names, if any. */
    public @Nullable Member note(Redirect redirect, Member from) {
        Member named = redirect.target() == null ? null : resolve(redirect.target(), from);
        if (redirect.isOfHalfMovedSlot() || (named != null && named == owners[redirect.slot()])) {
            return named;
        }
        // Only the owner's word counts. Anyone else's may be older than the map.
        if (named != null && named != from && primaryFor(redirect.slot()) == from) {
            move(redirect.slot(), from, named);
        }
        refreshSoon();
        return named;
    }

    /** Between two primaries only the slot changes hands; the refresh that follows brings the rest up to date. */
    private void move(int slot, Member from, Member to) {
        lastMap = List.of();
        owners[slot] = to;
        observer.onSlotMoved(slot);
        if (from.replicas.contains(to)) {
            to.replicas = from.replicas.stream()
                    .map(replica -> replica == to ? from : replica)
                    .toList();
            from.replicas = List.of();
            assign(Arrays.stream(owners)
                    .map(owner -> owner == from ? to : owner)
                    .toArray(Member[]::new));
        } else if (!to.isPrimary()) {
            assign(owners);
        }
    }

    private @Nullable Member resolve(Address target, Member from) {
        Address address = target;
        if (target.host().isEmpty() || target.host().equals("?")) {
            List<Address> onThatPort = members.keySet().stream()
                    .filter(known -> known.port() == target.port())
                    .toList();
            address = onThatPort.size() == 1
                    ? onThatPort.get(0)
                    : new Address(from.address().host(), target.port());
        }
        return memberAt(address);
    }

    /** The node at an address that another has named, dialled if it is new. Null if that is no address. */
    @Nullable
    Member memberAt(Address address) {
        try {
            return termination != null ? null : member(address);
        } catch (IllegalArgumentException notAnAddress) {
            return null;
        }
    }

    private Member member(Address address) {
        Member member = members.get(address);
        if (member == null) {
            member = new Member(loop, address, dialers.apply(address), options, queueSpace, observer);
            members.put(address, member);
            member.start();
        }
        member.namedAt = loop.now();
        return member;
    }

    /** A primary if possible: a node that has just come back may still believe that it is one. */
    @Override
    public @Nullable Member informant() {
        for (List<Member> group : List.of(primaries, listed)) {
            List<Member> reachable = group.stream().filter(Member::isReachable).toList();
            if (!reachable.isEmpty()) {
                return reachable.get(Math.floorMod(informants++, reachable.size()));
            }
        }
        return null;
    }

    @Override
    public void onMap(List<SlotRange> map) {
        if (map.equals(lastMap)) {
            return;
        }
        Member[] next = new Member[HashSlots.COUNT];
        Map<Member, List<Member>> replicas = new HashMap<>();
        Map<String, Address> ids = new HashMap<>();
        for (SlotRange range : map) {
            ids.putAll(range.addressesById());
            Member primary = member(range.primary());
            Arrays.fill(next, range.first(), range.last() + 1, primary);
            replicas.computeIfAbsent(
                    primary, same -> range.replicas().stream().map(this::member).toList());
        }
        members.values().forEach(member -> member.replicas = replicas.getOrDefault(member, List.of()));
        addressesById = ids;
        assign(next);
        lastMap = map;
    }

    @Override
    public void onNoMap(RedisException why) {
        observer.onNoMap(why);
    }

    private void assign(@Nullable Member[] next) {
        Map<Member, List<ClusterStatus.SlotRange>> ranges = new HashMap<>();
        for (int slot = 0, first = 0; slot < next.length; slot++) {
            Member owner = next[slot];
            if (owners[slot] != owner) {
                owners[slot] = owner;
                observer.onSlotMoved(slot);
            }
            if (slot + 1 == next.length || next[slot + 1] != owner) {
                if (owner != null) {
                    ranges.computeIfAbsent(owner, same -> new ArrayList<>())
                            .add(new ClusterStatus.SlotRange(first, slot));
                }
                first = slot + 1;
            }
        }
        for (Member member : members.values()) {
            boolean owns = ranges.containsKey(member);
            member.deposed = !owns && (member.deposed || member.isPrimary());
            member.slots = List.copyOf(ranges.getOrDefault(member, List.of()));
        }
        listed.forEach(member -> member.namedAt = loop.now());
        primaries = ranges.keySet().stream().sorted(BY_ADDRESS).toList();
        listed = primaries.stream()
                .flatMap(primary -> Stream.concat(Stream.of(primary), primary.replicas.stream()))
                .distinct()
                .toList();
        listed.forEach(member -> member.allowReads(readFrom != ReadFrom.PRIMARY && !member.isPrimary()));
        roster.update(primaries, members(), listed);
        tick.ringBy(loop.now() + TICK);
        farewell.ringBy(loop.now() + LAST_WORD);
        observer.onChanged();
    }

    private void tick() {
        tick.ringBy(loop.now() + TICK);
        for (Member member : members()) {
            member.tick();
            giveUpIfGone(member);
        }
        if (!primaries.stream().allMatch(Member::isReachable)) {
            refreshSoon();
        }
        observer.onTick();
    }

    /** One that has stepped down in good order still answers, with redirects, so it is left to finish. */
    private void giveUpIfGone(Member member) {
        if (member.deposed && !member.isReachable()) {
            member.sever();
        }
        boolean finished = !member.isReachable() || member.node().budgets().allMatch(budget -> budget.commands() == 0);
        if (finished && loop.now() - member.namedAt > UNLISTED_LIFE && !listed.contains(member)) {
            retire(member);
        }
    }

    private void retire(Member member) {
        retiring = member;
        members.remove(member.address());
        roster.retire(member);
        observer.onRetired(member);
        member.recall();
        member.node().terminate(new Failure(ErrorCode.DISCONNECTED, "it has left the cluster"));
        retiring = null;
    }

    /** A map that was half applied is only out of date, once all that follows from the owners is worked out again. */
    @Override
    public void recover() {
        if (retiring != null) {
            retire(retiring);
        }
        if (termination != null) {
            terminate(termination);
            return;
        }
        members().forEach(Member::recover);
        lastMap = List.of();
        tick.cancel();
        farewell.cancel();
        if (Arrays.stream(owners).anyMatch(Objects::nonNull)) {
            assign(owners);
        }
        discovery.recover();
    }

    public void terminate(Failure failure) {
        termination = failure;
        discovery.stop();
        tick.cancel();
        farewell.cancel();
        members().forEach(member -> member.node().terminate(failure));
    }
}
