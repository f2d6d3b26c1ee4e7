package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.list;
import static io.arknet.redis.internal.command.Decoders.map;
import static io.arknet.redis.internal.command.Decoders.nullable;
import static io.arknet.redis.internal.command.Decoders.unsent;

import io.arknet.redis.Command;
import io.arknet.redis.args.FlushMode;
import io.arknet.redis.internal.command.Arguments;
import io.arknet.redis.internal.command.Codecs;
import io.arknet.redis.result.InfoReport;
import io.arknet.redis.result.Role;
import io.arknet.redis.result.SlowlogEntry;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The commands about the whole server that applications use. */
public final class ServerCommands<K, V> extends Definitions<K, V> {
    public ServerCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /**
     * Returns the server's report on itself: the named sections, such as {@code memory} or {@code everything}, or the
     * usual ones if none is named. Unknown sections are left out.
     */
    public Command<InfoReport> info(String... sections) {
        return write("INFO").args(sections).returns(ServerDecoders::info);
    }

    /** Returns the time on the server's clock, to the microsecond. */
    public Command<Instant> time() {
        return write("TIME").returns(ServerDecoders.TIME);
    }

    /** Returns the server's part in replication. */
    public Command<Role> role() {
        return write("ROLE").returns(ServerDecoders::role);
    }

    /** Returns how many keys the connection's database has, counting expired ones that are not yet removed. */
    public Command<Long> dbsize() {
        return read("DBSIZE").returns(LONG);
    }

    /** Deletes every key in the connection's database. The server's {@code lazyfree-lazy-user-flush} picks the mode. */
    public Command<Void> flushdb() {
        return write("FLUSHDB").returns(OK);
    }

    /** Deletes every key in the connection's database. */
    public Command<Void> flushdb(FlushMode mode) {
        return write("FLUSHDB").arg(mode).returns(OK);
    }

    /** Deletes every key in every database. The server's {@code lazyfree-lazy-user-flush} picks the mode. */
    public Command<Void> flushall() {
        return write("FLUSHALL").returns(OK);
    }

    /** Deletes every key in every database. */
    public Command<Void> flushall(FlushMode mode) {
        return write("FLUSHALL").arg(mode).returns(OK);
    }

    /** Exchanges the contents of two databases, for all clients at once. */
    public Command<Void> swapdb(int first, int second) {
        return write("SWAPDB").arg(first).arg(second).returns(OK);
    }

    /** Returns the settings whose names match one or more glob patterns. They can include the server's passwords. */
    public Command<Map<String, String>> configGet(String... patterns) {
        return write("CONFIG", "GET")
                .args(patterns)
                .returns(patterns.length == 0 ? unsent(LinkedHashMap::new) : map(TEXT, TEXT));
    }

    /** Changes a setting of the running server. */
    public Command<Void> configSet(String name, String value) {
        return write("CONFIG", "SET").arg(name).arg(value).returns(OK);
    }

    /** Changes one or more settings of the running server: all of them, or none if one is refused. */
    public Command<Void> configSet(Map<String, String> settings) {
        Arguments<K, V> command = write("CONFIG", "SET");
        settings.forEach((name, value) -> command.arg(name).arg(value));
        return command.returns(settings.isEmpty() ? unsent(() -> null) : OK);
    }

    /** Writes the current settings to the server's configuration file. Fails if it was started without one. */
    public Command<Void> configRewrite() {
        return write("CONFIG", "REWRITE").returns(OK);
    }

    /** Sets the counters that {@code info} reports back to zero. */
    public Command<Void> configResetstat() {
        return write("CONFIG", "RESETSTAT").returns(OK);
    }

    /** Writes a snapshot to disk. The server serves nobody else meanwhile, so prefer {@code bgsave}. */
    public Command<Void> save() {
        return write("SAVE").returns(OK);
    }

    /** Starts writing a snapshot in the background. Fails while another is written or the append-only file rewritten. */
    public Command<Void> bgsave() {
        return write("BGSAVE").returns(OK);
    }

    /** As {@code bgsave}, but if the append-only file is being rewritten, the snapshot follows that. */
    public Command<Void> bgsaveSchedule() {
        return write("BGSAVE").arg("SCHEDULE").returns(OK);
    }

    /** Starts rewriting the append-only file in the background, after any snapshot that is being written. */
    public Command<Void> bgrewriteaof() {
        return write("BGREWRITEAOF").returns(OK);
    }

    /** Returns when the last snapshot was finished, or else when the server started, in whole seconds. */
    public Command<Instant> lastsave() {
        return write("LASTSAVE").returns(in -> Instant.ofEpochSecond(in.integer()));
    }

    /** Estimates the bytes that a key takes, from five of its elements, or returns null if it does not exist. */
    public Command<@Nullable Long> memoryUsage(K key) {
        return read("MEMORY", "USAGE").key(key).returns(nullable(LONG));
    }

    /**
     * Estimates the bytes that a key takes, from so many of its elements, where zero means all. Returns null if it
     * does not exist.
     */
    public Command<@Nullable Long> memoryUsage(K key, long samples) {
        return read("MEMORY", "USAGE").key(key).option("SAMPLES", samples).returns(nullable(LONG));
    }

    /** Returns the latest ten entries of the slow log, newest first. */
    public Command<List<SlowlogEntry>> slowlogGet() {
        return write("SLOWLOG", "GET").returns(list(ServerDecoders::slowlogEntry));
    }

    /** Returns up to so many entries of the slow log, newest first, or all of them for -1. */
    public Command<List<SlowlogEntry>> slowlogGet(long count) {
        return write("SLOWLOG", "GET").arg(count).returns(list(ServerDecoders::slowlogEntry));
    }

    /** Returns how many entries the slow log has. */
    public Command<Long> slowlogLen() {
        return write("SLOWLOG", "LEN").returns(LONG);
    }

    /** Empties the slow log. */
    public Command<Void> slowlogReset() {
        return write("SLOWLOG", "RESET").returns(OK);
    }

    /** Returns the name of the user that the connection is logged in as. */
    public Command<String> aclWhoami() {
        return write("ACL", "WHOAMI").returns(TEXT);
    }

    /** Returns the names of the server's users. */
    public Command<List<String>> aclUsers() {
        return write("ACL", "USERS").returns(list(TEXT));
    }

    /** Returns the fields, such as {@code id}, {@code addr} and {@code name}, of each connection to the server. */
    public Command<List<Map<String, String>>> clientList() {
        return write("CLIENT", "LIST")
                .returns(in -> in.text().lines().map(ServerDecoders::client).toList());
    }
}
