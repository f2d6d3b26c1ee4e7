package io.arknet.redis.spring;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisUrl;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.TlsRules;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.PropertyMapper;

/**
 * Combines {@code url} with the separate options. They fill in what the URL leaves out. Where the two disagree, the one
 * from the stronger property source wins, as for any property; within one source, start-up stops. {@link
 * BaseOptions} fill in what both leave out.
 */
final class ConnectOptionsReader {
    private static final Logger log = LoggerFactory.getLogger(ConnectOptionsReader.class);

    private static final PropertyMapper ifSet = PropertyMapper.get();

    private final OptionGroup settings;
    private final ArknetRedisProperties given;
    private final SentinelOptionsReader sentinels;

    ConnectOptionsReader(OptionGroup settings, ArknetRedisProperties given, SentinelOptionsReader sentinels) {
        this.settings = settings;
        this.given = given;
        this.sentinels = sentinels;
    }

    ConnectOptions read(OptionBeans beans) {
        ArknetRedisConnectionDetails details = beans.details();
        ConnectOptions options = details == null ? fromProperties(beans.base()) : fromDetails(details, beans.base());
        RedisCredentialsSupplier credentials = beans.credentials();
        if (credentials == null) {
            return options;
        }
        if (options.password() != null) {
            throw settings.invalid("The RedisCredentialsSupplier bean gives the login, but so does "
                    + sourceOfLogin(beans) + ". Remove one of the two.");
        }
        return options.toBuilder().credentials(credentials::get).build();
    }

    private String sourceOfLogin(OptionBeans beans) {
        if (beans.details() != null) {
            return "the ArknetRedisConnectionDetails bean";
        }
        for (String option : List.of("password", "username")) {
            if (settings.has(option)) {
                return settings.describe(option);
            }
        }
        String url = given.url();
        BaseOptions base = beans.base();
        return base == null || (url != null && ConnectOptions.fromUrl(url).password() != null)
                ? settings.describe("url")
                : base.name();
    }

    private ConnectOptions fromDetails(ArknetRedisConnectionDetails details, @Nullable BaseOptions base) {
        ConnectOptions theirs = details.getConnectOptions();
        ConnectOptions.Builder options = theirs.toBuilder();
        if (!TlsRules.mayTurnTlsOff(details) && ReplacedOptions.serverAsksForTls(settings, base)) {
            options.tls(true);
        }
        if (theirs.sentinel() != null) {
            options.sentinel(sentinels.withTls(theirs.sentinel()));
        }
        if (theirs.cluster() != null) {
            options.cluster(clusterOver(theirs.cluster()));
        }
        // A single container may stand in for a server with replicas.
        if (theirs.findsReplicas()) {
            ifSet.from(given.readFrom()).to(options::readFrom);
            ifSet.from(given.availabilityZone()).to(options::availabilityZone);
        } else {
            ifSet.from(given.discoverCluster()).to(options::discoverCluster);
        }
        ifSet.from(given.clientName()).to(options::clientName);
        ifSet.from(given.protocol()).to(options::protocol);
        return options.build();
    }

    private ConnectOptions fromProperties(@Nullable BaseOptions other) {
        String url = given.url();
        SentinelOptions named = sentinels.named();
        ClusterOptions namedCluster = given.cluster().nodes() == null ? null : clusterOver(null);
        List<String> listed = ConnectOptions.builder()
                .servers(Objects.requireNonNullElse(given.servers(), List.of()))
                .build()
                .servers();
        refuseTwoTopologies(named, namedCluster);
        if (url == null
                && given.host() == null
                && given.socket() == null
                && listed.isEmpty()
                && named == null
                && namedCluster == null) {
            refuseEmptyAddress();
        }
        RedisUrl parsed = url == null ? null : RedisUrl.parse(url);
        ConnectOptions inUrl = parsed == null ? ConnectOptions.defaults() : parsed.options();
        String typedHost = choose("host", given.host(), url == null ? null : inUrl.host());
        String host = typedHost == null
                ? null
                : ConnectOptions.builder().host(typedHost).build().host();
        Integer port = choose("port", given.port(), url == null ? null : inUrl.port());
        String password = choose("password", given.password(), "".equals(inUrl.password()) ? null : inUrl.password());
        // A URL ties its password to its host, so a stronger source that changes the host must give the password too.
        if (password != null
                && !password.equals(given.password())
                && !inUrl.host().equalsIgnoreCase(host)) {
            throw settings.invalid(
                    "host",
                    "names another server than " + settings.describe("url")
                            + ", whose password would be sent to it. Override the whole URL, or the password too");
        }

        Path socket = given.socket() == null ? inUrl.socket() : socketPath(given.socket());
        String first = socket != null ? ConnectOptions.defaults().endpoint() : listed.isEmpty() ? null : listed.get(0);
        ConnectOptions rest = other == null
                ? ConnectOptions.defaults()
                : first == null ? other.connectOptions(host, port, named, namedCluster) : forServer(other, first);
        SentinelOptions sentinel = sentinels.over(rest.sentinel());
        ClusterOptions cluster = clusterOver(rest.cluster());
        refuseTwoTopologies(sentinel, cluster);
        ConnectOptions.Builder options =
                rest.toBuilder().sentinel(sentinel).cluster(cluster).tls(inUrl.tls() || rest.tls());
        List<String> servers =
                first == null && host == null && sentinel == null && cluster == null ? rest.servers() : listed;
        options.servers(servers).addressMap(addressMap());
        if (socket != null) {
            options.socket(socket).host(inUrl.host()).port(inUrl.port());
        }
        if (other != null && (sentinel != null || cluster != null || !servers.isEmpty())) {
            options.host(inUrl.host())
                    .port(inUrl.port())
                    .readFrom(Objects.requireNonNullElseGet(given.readFrom(), other::readFrom));
        }
        Integer database = parsed != null && parsed.gives("database") ? inUrl.database() : null;
        Protocol protocol = parsed != null && parsed.gives("protocol") ? inUrl.protocol() : null;
        ifSet.from(host).to(options::host);
        ifSet.from(port).to(options::port);
        ifSet.from(password).to(options::password);
        ifSet.from(choose("username", given.username(), inUrl.username())).to(options::username);
        ifSet.from(choose("client_name", given.clientName(), inUrl.clientName()))
                .to(options::clientName);
        ifSet.from(choose("database", given.database(), database)).to(options::database);
        ifSet.from(choose("protocol", given.protocol(), protocol)).to(options::protocol);
        ifSet.from(given.readFrom()).to(options::readFrom);
        ifSet.from(given.availabilityZone()).to(options::availabilityZone);
        ifSet.from(given.discoverCluster()).to(options::discoverCluster);
        return options.build();
    }

    private Path socketPath(String text) {
        if (text.contains("://")) {
            throw settings.invalid("socket", "must be a path, but is a URL; a URL belongs in url");
        }
        try {
            return Path.of(text);
        } catch (InvalidPathException e) {
            throw settings.invalid("socket", "is not a path");
        }
    }

    /** A list, because Boot would take the dots and colons of a map's keys apart. */
    private Map<String, String> addressMap() {
        Map<String, String> map = new HashMap<>();
        for (String entry : Objects.requireNonNullElse(given.addressMap(), List.<String>of())) {
            String[] sides = entry.split("=", -1);
            if (sides.length != 2 || map.put(sides[0].strip(), sides[1]) != null) {
                throw settings.invalid(
                        "address_map",
                        "takes one entry for each announced address, as in 10.0.0.5:6379=localhost:7001");
            }
        }
        return map;
    }

    /** The other source's options, with its login only if it names this server or none. */
    private static ConnectOptions forServer(BaseOptions other, String endpoint) {
        ConnectOptions server = ConnectOptions.fromUrl("redis://" + endpoint);
        return other.connectOptions(server.host(), server.port(), null, null);
    }

    /** The other source's cluster with these options applied, or null if neither has one. */
    private @Nullable ClusterOptions clusterOver(@Nullable ClusterOptions base) {
        ArknetRedisProperties.Cluster own = given.cluster();
        // An empty list of nodes turns the whole group off, so that one file can serve with and without a cluster.
        if (base == null
                && own.nodes() == null
                && (own.refreshInterval() == null || settings.mentions("cluster.nodes"))) {
            return null;
        }
        ClusterOptions.Builder cluster = ClusterOptions.builder();
        if (base != null) {
            cluster.nodes(base.nodes()).refreshInterval(base.refreshInterval());
        }
        ifSet.from(own.nodes()).to(cluster::nodes);
        ifSet.from(own.refreshInterval()).to(cluster::refreshInterval);
        return cluster.build();
    }

    /** Whichever source is stronger: to drop either would send the login to a server that it was not written for. */
    private void refuseTwoTopologies(@Nullable SentinelOptions sentinel, @Nullable ClusterOptions cluster) {
        List<String> ways = Stream.of("url", "host", "port")
                .filter(settings::has)
                .limit(1)
                .map(settings::describe)
                .collect(Collectors.toCollection(ArrayList::new));
        Stream.of("socket", "servers")
                .filter(settings::has)
                .map(settings::describe)
                .forEach(ways::add);
        if (sentinel != null) {
            ways.add(given.sentinel().nodes() == null ? "sentinels" : settings.describe("sentinel.nodes"));
        }
        if (cluster != null) {
            ways.add(given.cluster().nodes() == null ? "a cluster" : settings.describe("cluster.nodes"));
        }
        if (ways.size() > 1) {
            throw settings.invalid(ways.get(0) + " is set together with " + ways.get(1)
                    + ". Each says where the server is, so remove one of the two, or give it an empty value.");
        }
    }

    /** An address that a template left empty must not turn into localhost. */
    private void refuseEmptyAddress() {
        for (String option :
                List.of("url", "host", "socket", "servers", "sentinel.nodes", "sentinel.master", "cluster.nodes")) {
            if (settings.mentions(option)) {
                throw settings.invalid(
                        option, "is empty. Give the server's address, or remove the key to use localhost");
            }
        }
    }

    private <T> @Nullable T choose(String option, @Nullable T separate, @Nullable T inUrl) {
        if (separate == null || inUrl == null || separate.equals(inUrl)) {
            return separate == null ? inUrl : separate;
        }
        if (settings.rank(option) == settings.rank("url")) {
            throw settings.invalid(
                    option,
                    "disagrees with the " + option + " of " + settings.describe("url") + ". Give it in the URL alone");
        }
        boolean beatsUrl = settings.rank(option) < settings.rank("url");
        log.info(
                "The {} comes from {}, which overrides {}",
                option,
                settings.describe(beatsUrl ? option : "url"),
                settings.describe(beatsUrl ? "url" : option));
        return beatsUrl ? separate : inUrl;
    }
}
