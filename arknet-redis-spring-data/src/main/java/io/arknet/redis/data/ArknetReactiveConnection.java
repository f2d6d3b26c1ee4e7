package io.arknet.redis.data;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisPool;
import org.springframework.data.redis.connection.ReactiveClusterGeoCommands;
import org.springframework.data.redis.connection.ReactiveClusterHashCommands;
import org.springframework.data.redis.connection.ReactiveClusterHyperLogLogCommands;
import org.springframework.data.redis.connection.ReactiveClusterKeyCommands;
import org.springframework.data.redis.connection.ReactiveClusterListCommands;
import org.springframework.data.redis.connection.ReactiveClusterNumberCommands;
import org.springframework.data.redis.connection.ReactiveClusterScriptingCommands;
import org.springframework.data.redis.connection.ReactiveClusterSetCommands;
import org.springframework.data.redis.connection.ReactiveClusterStreamCommands;
import org.springframework.data.redis.connection.ReactiveClusterStringCommands;
import org.springframework.data.redis.connection.ReactiveClusterZSetCommands;
import org.springframework.data.redis.connection.ReactivePubSubCommands;
import org.springframework.data.redis.connection.ReactiveRedisConnection;
import org.springframework.data.redis.connection.ReactiveServerCommands;
import reactor.core.publisher.Mono;

/** Spring's view of a {@link ReactiveSession}. One is made for nearly every call, so it holds little and opens nothing. */
sealed class ArknetReactiveConnection implements ReactiveRedisConnection permits ArknetReactiveClusterConnection {
    final ReactiveSession session;
    private final ReactivePubSubGroup pubSub;
    private final PolledGroups polled;

    ArknetReactiveConnection(RedisClient client, RedisPool pool, PolledGroups polled) {
        this.polled = polled;
        session = new ReactiveSession(client, pool);
        pubSub = new ReactivePubSubGroup(session);
    }

    @Override
    public ReactiveClusterKeyCommands keyCommands() {
        return new ReactiveKeyGroup(session);
    }

    @Override
    public ReactiveClusterStringCommands stringCommands() {
        return new ReactiveStringGroup(session);
    }

    @Override
    public ReactiveClusterNumberCommands numberCommands() {
        return new ReactiveNumberGroup(session);
    }

    @Override
    public ReactiveClusterListCommands listCommands() {
        return new ReactiveListGroup(session);
    }

    @Override
    public ReactiveClusterSetCommands setCommands() {
        return new ReactiveSetGroup(session);
    }

    @Override
    public ReactiveClusterZSetCommands zSetCommands() {
        return new ReactiveSortedSetGroup(session);
    }

    @Override
    public ReactiveClusterHashCommands hashCommands() {
        return new ReactiveHashGroup(session);
    }

    @Override
    public ReactiveClusterGeoCommands geoCommands() {
        return new ReactiveGeoGroup(session);
    }

    @Override
    public ReactiveClusterHyperLogLogCommands hyperLogLogCommands() {
        return new ReactiveHyperLogLogGroup(session);
    }

    @Override
    public ReactiveClusterStreamCommands streamCommands() {
        return new ReactiveStreamGroup(session, polled);
    }

    @Override
    public ReactiveClusterScriptingCommands scriptingCommands() {
        return new ReactiveScriptGroup(session);
    }

    @Override
    public ReactiveServerCommands serverCommands() {
        return new ReactiveServerGroup(session);
    }

    @Override
    public ReactivePubSubCommands pubSubCommands() {
        return pubSub;
    }

    @Override
    public Mono<String> ping() {
        return ping(session);
    }

    @Override
    public Mono<Void> closeLater() {
        return Mono.fromRunnable(this::close);
    }

    /** Never waits, unlike the inherited method, so any thread may call it. */
    @Override
    public void close() {
        pubSub.close();
        session.close();
    }

    static Mono<String> ping(ReactiveSession session) {
        return new ReactiveCall<String, String>(session, on -> new ConnectionGroup(on).ping(), pong -> pong);
    }
}
