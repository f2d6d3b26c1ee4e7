package io.arknet.redis.data;

import static io.arknet.redis.data.CommandGroup.COMMANDS;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.SentinelOptions;
import java.util.List;
import java.util.Properties;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.InvalidDataAccessResourceUsageException;
import org.springframework.data.redis.RedisConnectionFailureException;
import org.springframework.data.redis.RedisSystemException;
import org.springframework.data.redis.connection.NamedNode;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.connection.RedisServer;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.util.Assert;

/** Commands for one sentinel. They are rare and callers often do not close this, so each connects for itself. */
final class ArknetSentinelConnection implements RedisSentinelConnection {
    private final ConnectOptions sentinel;
    private final ClientOptions options;
    private volatile boolean open = true;

    private ArknetSentinelConnection(ConnectOptions sentinel, ClientOptions options) {
        this.sentinel = sentinel;
        this.options = options;
    }

    /** Chooses the first of the client's sentinels that answers. */
    static RedisSentinelConnection open(RedisClient client) {
        SentinelOptions sentinels = client.connectOptions().sentinel();
        if (sentinels == null) {
            throw new InvalidDataAccessResourceUsageException("No sentinels are configured");
        }
        DataAccessException last = null;
        for (ConnectOptions target : sentinels.targets(client.connectOptions())) {
            var candidate = new ArknetSentinelConnection(target, sentinels.clientOptions(client.options()));
            try {
                candidate.run(COMMANDS.ping());
                return candidate;
            } catch (DataAccessException e) {
                last = e;
            }
        }
        throw new RedisConnectionFailureException("None of the sentinels " + sentinels.nodes() + " answered", last);
    }

    @Override
    public List<RedisServer> masters() {
        return run(Command.builder("SENTINEL").arg("MASTERS").build(ArknetSentinelConnection::servers));
    }

    @Override
    public List<RedisServer> replicas(NamedNode primary) {
        return run(about(primary, "REPLICAS").build(ArknetSentinelConnection::servers));
    }

    @Override
    public void failover(NamedNode primary) {
        run(about(primary, "FAILOVER").build(Reply::asString));
    }

    @Override
    public void remove(NamedNode primary) {
        run(about(primary, "REMOVE").build(Reply::asString));
    }

    @Override
    public void monitor(RedisServer primary) {
        Command.Builder command = about(primary, "MONITOR");
        Long quorum = primary.getQuorum();
        Assert.notNull(quorum, "The server has no quorum");
        run(command.arg(primary.getRequiredHost())
                .arg(primary.getRequiredPort())
                .arg((long) quorum)
                .build(Reply::asString));
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public void close() {
        open = false;
    }

    private <T> T run(Command<T> command) {
        if (!open) {
            throw new RedisSystemException("The sentinel connection is closed", null);
        }
        try (RedisClient client = RedisClient.connect(sentinel, options)) {
            return client.call(command);
        } catch (RedisException e) {
            throw Failures.translate(e);
        }
    }

    private static Command.Builder about(NamedNode primary, String subcommand) {
        Assert.notNull(primary, "The primary is null");
        String name = primary.getName();
        Assert.hasText(name, "The primary has no name");
        return Command.builder("SENTINEL").arg(subcommand).arg(name);
    }

    private static List<RedisServer> servers(Reply reply) {
        return CommandGroup.each(reply.asList(), fields -> {
            Properties details = Converters.toProperties(CommandGroup.each(fields.asList(), Reply::asString));
            return RedisServer.newServerFrom(details);
        });
    }
}
