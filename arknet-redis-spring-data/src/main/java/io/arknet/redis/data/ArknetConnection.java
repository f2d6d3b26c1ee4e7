package io.arknet.redis.data;

import io.arknet.redis.Lease;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.InvalidDataAccessApiUsageException;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.RedisCommands;
import org.springframework.data.redis.connection.RedisConnection;
import org.springframework.data.redis.connection.RedisGeoCommands;
import org.springframework.data.redis.connection.RedisHashCommands;
import org.springframework.data.redis.connection.RedisHyperLogLogCommands;
import org.springframework.data.redis.connection.RedisJsonCommands;
import org.springframework.data.redis.connection.RedisKeyCommands;
import org.springframework.data.redis.connection.RedisListCommands;
import org.springframework.data.redis.connection.RedisScriptingCommands;
import org.springframework.data.redis.connection.RedisSentinelConnection;
import org.springframework.data.redis.connection.RedisServerCommands;
import org.springframework.data.redis.connection.RedisSetCommands;
import org.springframework.data.redis.connection.RedisStreamCommands;
import org.springframework.data.redis.connection.RedisStringCommands;
import org.springframework.data.redis.connection.RedisSubscribedConnectionException;
import org.springframework.data.redis.connection.RedisZSetCommands;
import org.springframework.data.redis.connection.Subscription;

/** Spring's view of a {@link BlockingSession}. One is made for nearly every call, so it holds little and opens nothing. */
sealed class ArknetConnection implements RedisConnection permits ArknetClusterConnection {

    final BlockingSession session;

    private volatile @Nullable ArknetSubscription subscription;

    ArknetConnection(RedisClient client, RedisPool pool) {
        session = new BlockingSession(client, pool);
    }

    @Override
    public RedisCommands commands() {
        return this;
    }

    @Override
    public RedisKeyCommands keyCommands() {
        return new KeyGroup(session);
    }

    @Override
    public RedisStringCommands stringCommands() {
        return new StringGroup(session);
    }

    @Override
    public RedisHashCommands hashCommands() {
        return new HashGroup(session);
    }

    @Override
    public RedisSetCommands setCommands() {
        return new SetGroup(session);
    }

    @Override
    public RedisListCommands listCommands() {
        return new ListGroup(session);
    }

    @Override
    public RedisZSetCommands zSetCommands() {
        return new SortedSetGroup(session);
    }

    @Override
    public RedisGeoCommands geoCommands() {
        return new GeoGroup(session);
    }

    @Override
    public RedisHyperLogLogCommands hyperLogLogCommands() {
        return new HyperLogLogGroup(session);
    }

    @Override
    public RedisStreamCommands streamCommands() {
        return new StreamGroup(session);
    }

    @Override
    public RedisJsonCommands jsonCommands() {
        return JsonGroup.on(session);
    }

    @Override
    public RedisScriptingCommands scriptingCommands() {
        return new ScriptGroup(session);
    }

    @Override
    public RedisServerCommands serverCommands() {
        return new ServerGroup(session);
    }

    @Override
    public @Nullable Object execute(String command, byte[]... args) {
        return new RawCommands(session).execute(command, args);
    }

    @Override
    public void select(int database) {
        new ConnectionGroup(session).select(database);
    }

    @Override
    public byte @Nullable [] echo(byte[] message) {
        return new ConnectionGroup(session).echo(message);
    }

    @Override
    public @Nullable String ping() {
        return new ConnectionGroup(session).ping();
    }

    @Override
    public boolean isPipelined() {
        return session.isPipelined();
    }

    @Override
    public void openPipeline() {
        session.openPipeline();
    }

    @Override
    public List<@Nullable Object> closePipeline() {
        return session.closePipeline();
    }

    @Override
    public boolean isQueueing() {
        return session.isQueueing();
    }

    @Override
    public void multi() {
        session.multi();
    }

    @Override
    public @Nullable List<@Nullable Object> exec() {
        return session.exec();
    }

    @Override
    public void discard() {
        session.discard();
    }

    @Override
    public void watch(byte[]... keys) {
        session.watch(keys);
    }

    @Override
    public void unwatch() {
        session.unwatch();
    }

    @Override
    public @Nullable Long publish(byte[] channel, byte[] message) {
        return new ConnectionGroup(session).publish(channel, message);
    }

    @Override
    public void subscribe(MessageListener listener, byte[]... channels) {
        newSubscription(listener).run(started -> started.subscribe(channels));
    }

    @Override
    public void pSubscribe(MessageListener listener, byte[]... patterns) {
        newSubscription(listener).run(started -> started.pSubscribe(patterns));
    }

    @Override
    public boolean isSubscribed() {
        Subscription current = subscription;
        return current != null && current.isAlive();
    }

    @Override
    public @Nullable Subscription getSubscription() {
        return subscription;
    }

    /** The {@link RedisClient}, or the {@link Lease} while one is held. */
    @Override
    public Object getNativeConnection() {
        return session.runner();
    }

    @Override
    public RedisSentinelConnection getSentinelConnection() {
        return ArknetSentinelConnection.open(session.client());
    }

    @Override
    public boolean isClosed() {
        return session.isClosed() && !isSubscribed();
    }

    @Override
    public void close() {
        Subscription current = subscription;
        if (current != null) {
            current.close();
        }
        session.close();
    }

    private ArknetSubscription newSubscription(MessageListener listener) {
        if (isSubscribed()) {
            throw new RedisSubscribedConnectionException(
                    "The connection is already subscribed; add channels through getSubscription()");
        }
        if (session.defers()) {
            throw new InvalidDataAccessApiUsageException("A subscription cannot be part of a pipeline or transaction");
        }
        ArknetSubscription started = new ArknetSubscription(session.client(), listener);
        subscription = started;
        return started;
    }
}
