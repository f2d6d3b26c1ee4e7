package io.arknet.redis.data;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.Command;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.args.FlushMode;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.data.redis.connection.RedisNode;
import org.springframework.data.redis.connection.RedisServerCommands;
import org.springframework.data.redis.connection.convert.Converters;
import org.springframework.data.redis.core.types.RedisClientInfo;
import org.springframework.util.Assert;

/** Administration of the server and its clients. */
sealed class ServerGroup extends CommandGroup implements RedisServerCommands permits ClusterServerGroup {

    ServerGroup(Session session) {
        super(session);
    }

    @Override
    public void bgReWriteAof() {
        bgReWriteAofForStatus();
    }

    @Nullable
    String bgReWriteAofForStatus() {
        return callUnreported(() -> COMMANDS.bgrewriteaof().decodedBy(Reply::asString));
    }

    @Override
    public void bgSave() {
        bgSaveForStatus();
    }

    @Nullable
    String bgSaveForStatus() {
        return callUnreported(() -> COMMANDS.bgsave().decodedBy(Reply::asString));
    }

    @Override
    public @Nullable Long lastSave() {
        return call(COMMANDS::lastsave, Instant::toEpochMilli);
    }

    @Override
    public void save() {
        callUnreported(COMMANDS::save);
    }

    @Override
    public @Nullable Long dbSize() {
        return call(COMMANDS::dbsize);
    }

    @Override
    public void flushDb() {
        callUnreported(COMMANDS::flushdb);
    }

    @Override
    public void flushDb(@Nullable FlushOption option) {
        callUnreported(() -> COMMANDS.flushdb(mode(option)));
    }

    @Override
    public void flushAll() {
        callUnreported(COMMANDS::flushall);
    }

    @Override
    public void flushAll(@Nullable FlushOption option) {
        callUnreported(() -> COMMANDS.flushall(mode(option)));
    }

    @Override
    public @Nullable Properties info() {
        return call(() -> COMMANDS.info().decodedBy(ServerGroup::properties));
    }

    @Override
    public @Nullable Properties info(String section) {
        return call(() -> COMMANDS.info(section).decodedBy(ServerGroup::properties));
    }

    @Override
    public void shutdown() {
        shutdown(ShutdownOption.SAVE);
    }

    @Override
    public void shutdown(@Nullable ShutdownOption option) {
        Command<Reply> shutdown = Command.builder("SHUTDOWN")
                .arg(option == ShutdownOption.NOSAVE ? "NOSAVE" : "SAVE")
                .build(reply -> reply);
        if (session.isQueueing()) {
            session.callUnreported(shutdown);
            return;
        }
        session.runAlone(runner -> {
            try {
                runner.call(shutdown);
            } catch (RedisException e) {
                // A server that obeys does not answer: it hangs up.
                if (e.code() != ErrorCode.DISCONNECTED) {
                    throw e;
                }
            }
        });
    }

    @Override
    public @Nullable Properties getConfig(String pattern) {
        return call(() -> COMMANDS.configGet(pattern), settings -> Converters.toProperties(settings));
    }

    @Override
    public void setConfig(String name, String value) {
        callUnreported(() -> COMMANDS.configSet(name, value));
    }

    @Override
    public void resetConfigStats() {
        callUnreported(COMMANDS::configResetstat);
    }

    @Override
    public void rewriteConfig() {
        callUnreported(COMMANDS::configRewrite);
    }

    @Override
    public @Nullable Long time(TimeUnit unit) {
        Assert.notNull(unit, "The unit is null");
        return call(COMMANDS::time, now -> unit.convert(Duration.between(Instant.EPOCH, now)));
    }

    @Override
    public void killClient(String host, int port) {
        Assert.hasText(host, "The host is empty");
        call(() -> Command.builder("CLIENT").arg("KILL").arg(host + ":" + port).build(Reply::asString));
    }

    /** Names a lease, until this connection is closed. The shared connection has the name in {@code client_name}. */
    @Override
    public void setClientName(byte[] name) {
        session.keepLease();
        callForOk(() -> COMMANDS.clientSetname(new String(name, UTF_8)));
    }

    @Override
    public @Nullable String getClientName() {
        return call(COMMANDS::clientGetname);
    }

    @Override
    public @Nullable List<RedisClientInfo> getClientList() {
        return call(
                () -> COMMANDS.clientList().decodedBy(Reply::asString),
                clients -> each(clients.lines().toList(), RedisClientInfo.RedisClientInfoBuilder::fromString));
    }

    @Override
    public void replicaOf(String host, int port) {
        call(() -> Command.builder("REPLICAOF").arg(host).arg(port).build(Reply::asString));
    }

    @Override
    public void replicaOfNoOne() {
        call(() -> Command.builder("REPLICAOF").arg("NO").arg("ONE").build(Reply::asString));
    }

    @Override
    public void migrate(byte[] key, RedisNode target, int database, @Nullable MigrateOption option) {
        migrate(key, target, database, option, Long.MAX_VALUE);
    }

    @Override
    public void migrate(
            byte[] key, RedisNode target, int database, @Nullable MigrateOption option, long timeoutMillis) {
        call(
                () -> {
                    ConnectOptions to = ConnectOptions.builder()
                            .host(target.getRequiredHost())
                            .port(target.getRequiredPort())
                            .database(database)
                            .build();
                    Duration timeout = Duration.ofMillis(Math.max(0, timeoutMillis));
                    return option == MigrateOption.COPY
                            ? COMMANDS.migrateCopy(to, timeout, List.of(key), false)
                            : COMMANDS.migrate(to, timeout, List.of(key), option == MigrateOption.REPLACE);
                },
                moved -> moved ? "OK" : "NOKEY");
    }

    private static FlushMode mode(@Nullable FlushOption option) {
        return option == FlushOption.ASYNC ? FlushMode.ASYNC : FlushMode.SYNC;
    }

    private static Properties properties(Reply info) {
        return Converters.toProperties(info.asString());
    }
}
