package io.arknet.redis.internal.definitions;

import static io.arknet.redis.internal.command.Decoders.LONG;
import static io.arknet.redis.internal.command.Decoders.OK;
import static io.arknet.redis.internal.command.Decoders.TEXT;
import static io.arknet.redis.internal.command.Decoders.nullable;

import io.arknet.redis.Command;
import io.arknet.redis.internal.command.Codecs;
import java.util.Arrays;
import java.util.Collection;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Commands about the connection that carries them. */
public final class ConnectionCommands<K, V> extends Definitions<K, V> {
    public ConnectionCommands(Codecs<K, V> codecs) {
        super(codecs);
    }

    /** Returns {@code PONG}. */
    public Command<String> ping() {
        return write("PING").returns(TEXT);
    }

    /** Returns the message, and needs only the right to {@code PING}. */
    public Command<String> ping(String message) {
        return write("PING").arg(message).returns(TEXT);
    }

    /** Returns the message, after a round trip through the value codec and the server. */
    public Command<V> echo(V message) {
        return write("ECHO").value(message).returns(value());
    }

    /** Returns the server's number for this connection. A client gets a new one when it reconnects. */
    public Command<Long> clientId() {
        return write("CLIENT", "ID").returns(LONG);
    }

    /** Returns what the server knows of this connection, in fields such as {@code id}, {@code addr} and {@code db}. */
    public Command<Map<String, String>> clientInfo() {
        return write("CLIENT", "INFO").returns(in -> ServerDecoders.client(in.text()));
    }

    /** Returns the name of this connection, or null if it has none. */
    public Command<@Nullable String> clientGetname() {
        return write("CLIENT", "GETNAME").returns(nullable(TEXT));
    }

    /**
     * Names the connection until the lease is returned, in ASCII without spaces. Only on a lease: a client takes its
     * name from {@code client_name}.
     */
    public Command<Void> clientSetname(String name) {
        return write("CLIENT", "SETNAME").arg(name).returns(OK);
    }

    /**
     * Switches to another database until the lease is returned. Only on a lease: a client takes its database from
     * {@code database} or its URL.
     */
    public Command<Void> select(int database) {
        return write("SELECT").arg(database).returns(OK);
    }

    /** Makes the lease's next transaction abort if any of the keys changes first. Only on a lease. */
    @SafeVarargs
    public final Command<Void> watch(K... keys) {
        return watch(Arrays.asList(keys));
    }

    /** Makes the lease's next transaction abort if any of one or more keys changes first. Only on a lease. */
    public Command<Void> watch(Collection<? extends K> keys) {
        return write("WATCH").keys(keys).returns(OK);
    }

    /** Forgets all watched keys. Only on a lease. */
    public Command<Void> unwatch() {
        return write("UNWATCH").returns(OK);
    }
}
