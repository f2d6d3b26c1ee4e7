package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ReadFrom;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A server as a sentinel or a cluster node names it. */
public record Address(String host, int port) {
    /**
     * Reads {@code host:port}, where an IPv6 address may or may not have brackets.
     *
     * @throws IllegalArgumentException if it has no port
     */
    public static Address parse(String endpoint) {
        int colon = endpoint.lastIndexOf(':');
        if (colon < 0) {
            throw new IllegalArgumentException("An endpoint is host:port, but this one has no port");
        }
        String host = endpoint.substring(0, colon).replaceAll("^\\[|]$", "");
        return new Address(host, Integer.parseInt(endpoint.substring(colon + 1)));
    }

    /**
     * The options for this one server, with the login of a client that was told of it. Every dial gets its address here, so this is where {@code address_map} applies.
     *
     * @throws IllegalArgumentException if the host is not a name or an IP address
     */
    public ConnectOptions with(ConnectOptions client) {
        if (client.socket() != null) {
            return client;
        }
        Address reachable = mappedBy(client.addressMap());
        return client.toBuilder()
                .sentinel(null)
                .cluster(null)
                .servers(List.of())
                .availabilityZone(null)
                .readFrom(ReadFrom.PRIMARY)
                .host(reachable.host)
                .port(reachable.port)
                .build();
    }

    /** A redirect leaves out the host if the node does not know one. */
    public boolean hasHost() {
        return !host.isEmpty() && !host.equals("?");
    }

    private Address mappedBy(Map<String, String> map) {
        String endpoint = toString().toLowerCase(Locale.ROOT);
        String mapped = map.getOrDefault(endpoint, map.get(endpoint.substring(0, endpoint.lastIndexOf(':'))));
        return mapped == null ? this : parse(mapped.matches(".*:\\d+") ? mapped : mapped + ":" + port);
    }

    @Override
    public String toString() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
    }
}
