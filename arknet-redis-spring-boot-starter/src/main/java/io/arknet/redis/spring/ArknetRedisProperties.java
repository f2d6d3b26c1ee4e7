package io.arknet.redis.spring;

import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.ResetPolicy;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;
import org.springframework.util.unit.DataSize;

/**
 * Every option under {@code arknet.redis}; one that is not set is null. {@link OptionBinding} binds it, because
 * as a bean it would take a bare {@code 5} as milliseconds, refuse {@code 16 MiB} and print secrets when it fails.
 *
 * <p>The descriptions become IDE metadata. The defaults in force are the core's; the additional metadata file repeats
 * them for the IDE, and a test holds it to them.
 *
 * @param enabled Whether to provide the client, the pool and their health contributors.
 * @param url Server and login as one redis:// or rediss:// URL. Separate options fill in what it leaves out.
 * @param host Server's name, or its IPv4 or IPv6 address.
 * @param port Server's port, with or without TLS.
 * @param socket Path of the server's Unix socket, in place of url, host and port.
 * @param addressMap Entries of announced=reachable, each side host or host:port, for servers behind NAT or Docker.
 * @param servers A primary and its replicas, each as host or host:port, in place of url, host and port.
 * @param discoverCluster Whether to use the whole cluster if the host turns out to be one of its nodes.
 * @param username ACL user. Without one, a password logs in as the default user.
 * @param password Login password. Quote it in YAML.
 * @param clientName Name that CLIENT LIST shows: printable ASCII without spaces.
 * @param database Number of the database to select.
 * @param protocol Wire protocol. There is no fallback from resp3 to resp2.
 * @param readFrom Where reads go on a cluster, behind sentinels or among servers. A replica may be behind its primary.
 * @param availabilityZone Zone that the application runs in. Reads prefer replicas that report the same one.
 * @param failFast Whether an unreachable server stops start-up. A refusal by the server always does.
 * @param shutdownTimeout Time that the pool and the client together get to finish accepted requests at shutdown.
 */
@ConfigurationProperties(OptionGroup.PREFIX)
@Conditional(ArknetRedisProperties.NeverABean.class)
record ArknetRedisProperties(
        @Nullable Boolean enabled,
        @Nullable String url,
        @Nullable String host,
        @Nullable Integer port,
        @Nullable String socket,
        @Nullable List<String> addressMap,
        @Nullable List<String> servers,
        @Nullable Boolean discoverCluster,
        @Nullable String username,
        @Nullable String password,
        @Nullable String clientName,
        @Nullable Integer database,
        @Nullable Protocol protocol,
        @Nullable ReadFrom readFrom,
        @Nullable String availabilityZone,
        @Nullable Boolean failFast,
        @Nullable Duration shutdownTimeout,
        @DefaultValue Sentinel sentinel,
        @DefaultValue Cluster cluster,
        @DefaultValue Ssl ssl,
        @DefaultValue Client clientOptions,
        @DefaultValue Pool poolOptions,
        @DefaultValue Cache cache) {

    /**
     * The sentinels that say where the primary is, in place of url, host and port.
     *
     * @param nodes Sentinels to ask, each as host or host:port. The default port is 26379.
     * @param master Name under which the sentinels monitor the primary.
     * @param username Sentinels' ACL user. The primary's login is never sent to them.
     * @param password Sentinels' password. Quote it in YAML.
     * @param tls Whether the sentinels use TLS. If unset, they do if the primary does or a TLS option here is set.
     * @param tlsCertificateAuthority Path or resource location of the PEM certificates to trust for the sentinels, if
     *     not those of the client options.
     * @param tlsCertificateFile Path or resource location of the PEM certificate to present to the sentinels, if not
     *     that of the client options.
     * @param tlsPrivateKeyFile Path or resource location of that certificate's PEM private key.
     * @param tlsPrivateKeyPassword Password of that key, if it is encrypted. Quote it in YAML.
     * @param tlsServerName Name that the sentinels' certificates must bear, if not that of the client options.
     */
    record Sentinel(
            @Nullable List<String> nodes,
            @Nullable String master,
            @Nullable String username,
            @Nullable String password,
            @Nullable Boolean tls,
            @Nullable String tlsCertificateAuthority,
            @Nullable String tlsCertificateFile,
            @Nullable String tlsPrivateKeyFile,
            @Nullable String tlsPrivateKeyPassword,
            @Nullable String tlsServerName) {

        @Override
        public String toString() {
            return "Sentinel[may hold secrets]";
        }
    }

    /**
     * The Redis Cluster to use, in place of url, host and port.
     *
     * @param nodes Nodes to ask for the others, each as host or host:port. One that answers is enough.
     * @param refreshInterval How often the slots are looked up when nothing suggests that they have moved.
     */
    record Cluster(@Nullable List<String> nodes, @Nullable Duration refreshInterval) {}

    /**
     * TLS from Boot's SSL bundles.
     *
     * @param bundle Name of the SSL bundle that has the certificates to trust and the client's key. It turns TLS on.
     */
    record Ssl(@Nullable String bundle) {}

    /**
     * One connection's options, for the client and again as the pool's overrides.
     *
     * @param maxPendingCommands Most commands admitted at once, including abandoned ones whose replies are still due.
     * @param maxPendingBytes Largest total encoded size of the commands admitted.
     * @param maxQueuedBytes Most heap held by async calls that wait for admission. With 0, none wait.
     * @param maxPipelineResponseBytes Most memory that one pipeline's replies may retain.
     * @param maxDirectSockets Most extra sockets to each primary, on which blocking callers read their own replies while
     *     the shared connection is idle. With 0, there are none. A pool has none.
     * @param connectTimeout One deadline over DNS, TCP, TLS and the handshake.
     * @param commandTimeout Time from a command's submission until its whole reply is delivered.
     * @param drainTimeout Wait for replies to abandoned requests, after which the connection closes.
     * @param heartbeatInterval Idle time after which a connection is checked, by a PING and by TCP keep-alive.
     * @param reconnect Whether the client opens a new connection when it loses one. A lease never does.
     * @param tls Whether to use TLS with the JVM's trust store. Any other TLS option, or rediss://, also turns TLS on.
     * @param tlsCertificateAuthority Path or resource location of the PEM certificates to trust.
     * @param tlsCertificateFile Path or resource location of the client's PEM certificate, for mutual TLS.
     * @param tlsPrivateKeyFile Path or resource location of the client's PEM private key, for mutual TLS.
     * @param tlsPrivateKeyPassword Password of an encrypted private key. Quote it in YAML.
     * @param tlsServerName Name that the server's certificate must bear, if it is not the host.
     */
    record Client(
            @Nullable Integer maxPendingCommands,
            @Nullable DataSize maxPendingBytes,
            @Nullable DataSize maxQueuedBytes,
            @Nullable DataSize maxPipelineResponseBytes,
            @Nullable Integer maxDirectSockets,
            @Nullable Duration connectTimeout,
            @Nullable Duration commandTimeout,
            @Nullable Duration drainTimeout,
            @Nullable Duration heartbeatInterval,
            @Nullable Boolean reconnect,
            @Nullable Boolean tls,
            @Nullable String tlsCertificateAuthority,
            @Nullable String tlsCertificateFile,
            @Nullable String tlsPrivateKeyFile,
            @Nullable String tlsPrivateKeyPassword,
            @Nullable String tlsServerName,
            @DefaultValue Limits responseLimits) {

        @Override
        public String toString() {
            return "Client[may hold secrets]";
        }
    }

    /**
     * Bounds on what the server may send.
     *
     * @param maxBufferBytes Most input buffered but not yet decoded. More closes the connection.
     * @param maxMessageBytes Largest RESP message. A larger one fails only its own request.
     * @param maxBulkBytes Largest bulk value. A larger one fails only its own request.
     * @param maxLineBytes Longest protocol line. A longer one closes the connection.
     * @param maxValues Most values in one message, nested ones included. More fail only their own request.
     * @param maxDepth Most levels of nesting, up to 128. More close the connection.
     */
    record Limits(
            @Nullable DataSize maxBufferBytes,
            @Nullable DataSize maxMessageBytes,
            @Nullable DataSize maxBulkBytes,
            @Nullable DataSize maxLineBytes,
            @Nullable Integer maxValues,
            @Nullable Integer maxDepth) {}

    /**
     * The pool's options.
     *
     * @param maxConnections Most pooled connections, which are opened on demand.
     * @param maxWaiters Most pending acquisitions, including those whose connection is being opened.
     * @param acquireTimeout One deadline over queueing, connecting and the handshake.
     * @param resetTimeout One deadline over a returned lease's outstanding replies, RESET and the new handshake.
     * @param resetPolicy When a returned connection is reset: always, or only if a command may have changed its state.
     * @param leaseWarningAfter Time that a lease may be held before a warning is logged with the stack that took it.
     * @param certificateAuthority Path or resource location of the PEM certificates that pooled connections trust in
     *     place of any others.
     */
    record Pool(
            @Nullable Integer maxConnections,
            @Nullable Integer maxWaiters,
            @Nullable Duration acquireTimeout,
            @Nullable Duration resetTimeout,
            @Nullable ResetPolicy resetPolicy,
            @Nullable Duration leaseWarningAfter,
            @Nullable String certificateAuthority,
            @DefaultValue Client clientConfiguration) {}

    record Cache(@DefaultValue Local local) {}

    /**
     * The local cache behind Spring's caches.
     *
     * @param enabled Whether Spring's caches serve hits from memory. Needs arknet-redis-spring-data and RESP3.
     * @param maxBytes Most memory that the local cache may take.
     * @param maxAge Longest time that an entry is served without asking the server.
     */
    record Local(
            @Nullable Boolean enabled,
            @Nullable DataSize maxBytes,
            @Nullable Duration maxAge) {}

    @Override
    public String toString() {
        return "ArknetRedisProperties[may hold secrets]";
    }

    /** Keeps an application's {@code @ConfigurationPropertiesScan} from handing this record to Boot's own converters. */
    static final class NeverABean implements Condition {
        @Override
        public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
            return false;
        }
    }
}
