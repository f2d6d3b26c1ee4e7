package io.arknet.redis.internal.discovery;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Address;
import io.arknet.redis.internal.connection.DialerFactory;
import io.arknet.redis.internal.connection.Role;
import io.arknet.redis.internal.discovery.ListedServer.Report;
import io.arknet.redis.internal.loop.Alarm;
import io.arknet.redis.internal.loop.Loop;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Finds the primary among a fixed list of servers by asking each for its role. Somebody else promotes and demotes them.
 *
 * <p>Of several that claim to be the primary, the one with the most replicas wins, then the present one, then the first
 * listed. While the present one is merely out of reach, a {@linkplain Report#bare bare} one does not take its place.
 */
final class ServerList implements ShardSource {
    private final Loop loop;
    private final Observer observer;
    private final List<ListedServer> servers;
    private final Alarm patience;
    private @Nullable ListedServer primary;
    private boolean started;
    private boolean refreshing;

    ServerList(
            Loop loop,
            List<Address> addresses,
            Protocol protocol,
            ClientOptions options,
            DialerFactory dialers,
            Observer observer) {
        this.loop = loop;
        this.observer = observer;
        this.servers = addresses.stream()
                .map(address -> new ListedServer(loop, address, dialers, protocol, options, this::review))
                .toList();
        this.patience = new Alarm(loop, this::decide);
    }

    @Override
    public String name() {
        return "listed servers";
    }

    @Override
    public @Nullable Address primary() {
        return primary == null ? null : primary.address;
    }

    @Override
    public Map<Address, Health> replicas() {
        return servers.stream()
                .filter(server -> !server.equals(primary))
                .collect(Collectors.toMap(server -> server.address, server -> healthOf(server.report())));
    }

    private Health healthOf(@Nullable Report replica) {
        if (replica == null) {
            return Health.DOWN;
        }
        Report own = primary == null ? null : primary.report();
        boolean followsAnother = own != null
                && own.history() != null
                && replica.history() != null
                && !own.history().equals(replica.history());
        return replica.role() == Role.REPLICA && replica.linked() && !followsAnother ? Health.IN_SYNC : Health.ADRIFT;
    }

    @Override
    public String whyNoReplica() {
        return "none of the listed servers is up and linked to the primary";
    }

    @Override
    public void refreshIfStale() {
        refreshing |= !started;
        started = true;
        servers.forEach(ListedServer::refresh);
    }

    @Override
    public boolean isRefreshing() {
        return refreshing;
    }

    @Override
    public boolean haveAllFailed() {
        return primary == null && haveAllBeenHeard();
    }

    private boolean haveAllBeenHeard() {
        return servers.stream().allMatch(server -> server.report() != null || server.failure != null);
    }

    /** It is definite if any server has refused, even while others are down. */
    @Override
    public RedisException failure() {
        String message = servers.stream()
                .map(ServerList::describe)
                .collect(Collectors.joining(" ", "None of the listed servers says that it is the primary. ", ""));
        for (ListedServer server : servers) {
            if (server.failure instanceof HandshakeException refusal) {
                return new HandshakeException(refusal.reason(), message, refusal);
            }
        }
        return new RedisException(
                haveAllBeenHeard() ? ErrorCode.CONNECTION_FAILED : ErrorCode.TIMEOUT, false, message, null);
    }

    private static String describe(ListedServer server) {
        RedisException failure = server.failure;
        return failure != null
                ? String.valueOf(failure.getMessage())
                : server.address + (server.report() == null ? " has not answered." : " is a replica.");
    }

    @Override
    public void recover() {
        patience.cancel();
        servers.forEach(ListedServer::recover);
    }

    private void review() {
        if (!refreshing || haveAllBeenHeard()) {
            decide();
        } else if (servers.stream().anyMatch(this::mayBePrimary)) {
            patience.ringBy(loop.now() + SECOND_OPINION);
        }
    }

    private void decide() {
        patience.cancel();
        refreshing = false;
        primary = servers.stream()
                .filter(this::mayBePrimary)
                .max(Comparator.comparingInt((ListedServer server) ->
                                Objects.requireNonNull(server.report()).replicas())
                        .thenComparing(server -> server.equals(primary)))
                .orElse(primary);
        observer.onNews();
    }

    private boolean mayBePrimary(ListedServer server) {
        Report said = server.report();
        boolean presentIsOutOfReach = primary != null && primary.report() == null;
        return said != null && said.role() == Role.PRIMARY && !(said.bare() && presentIsOutOfReach);
    }
}
