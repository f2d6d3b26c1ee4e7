package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.connection.ReactiveServerCommands;
import org.springframework.data.redis.connection.RedisServerCommands.FlushOption;
import org.springframework.data.redis.core.types.RedisClientInfo;
import org.springframework.util.Assert;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reactive administration of the server and its clients. */
sealed class ReactiveServerGroup extends ReactiveGroup<ServerGroup> implements ReactiveServerCommands
        permits ReactiveClusterServerGroup {
    ReactiveServerGroup(ReactiveSession session) {
        super(session, ServerGroup::new);
    }

    @Override
    public Mono<String> bgReWriteAof() {
        return mono(ServerGroup::bgReWriteAofForStatus);
    }

    @Override
    public Mono<String> bgSave() {
        return mono(ServerGroup::bgSaveForStatus);
    }

    @Override
    public Mono<Long> lastSave() {
        return mono(ServerGroup::lastSave);
    }

    @Override
    public Mono<String> save() {
        return ok(ServerGroup::save);
    }

    @Override
    public Mono<Long> dbSize() {
        return mono(ServerGroup::dbSize);
    }

    @Override
    public Mono<String> flushDb() {
        return ok(ServerGroup::flushDb);
    }

    @Override
    public Mono<String> flushDb(FlushOption option) {
        return ok(server -> server.flushDb(option));
    }

    @Override
    public Mono<String> flushAll() {
        return ok(ServerGroup::flushAll);
    }

    @Override
    public Mono<String> flushAll(FlushOption option) {
        return ok(server -> server.flushAll(option));
    }

    @Override
    public Mono<Properties> info() {
        return mono(ServerGroup::info);
    }

    @Override
    public Mono<Properties> info(String section) {
        return mono(server -> server.info(section));
    }

    @Override
    public Mono<Properties> getConfig(String pattern) {
        return mono(server -> server.getConfig(pattern));
    }

    @Override
    public Mono<String> setConfig(String name, String value) {
        return ok(server -> server.setConfig(name, value));
    }

    @Override
    public Mono<String> resetConfigStats() {
        return ok(ServerGroup::resetConfigStats);
    }

    @Override
    public Mono<Long> time(TimeUnit unit) {
        return mono(server -> server.time(unit));
    }

    @Override
    public Mono<String> killClient(String host, int port) {
        return ok(server -> server.killClient(host, port));
    }

    @Override
    public Mono<String> setClientName(String name) {
        Assert.hasText(name, "The name is empty");
        return ok(server -> server.setClientName(name.getBytes(UTF_8)));
    }

    @Override
    public Mono<String> getClientName() {
        return mono(ServerGroup::getClientName);
    }

    @Override
    public Flux<RedisClientInfo> getClientList() {
        return flux(ServerGroup::getClientList);
    }
}
