package io.arknet.redis.spring;

import io.arknet.redis.ClusterOptions;
import io.arknet.redis.ConnectOptions;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisUrl;
import io.arknet.redis.SentinelOptions;
import io.arknet.redis.spring.internal.BaseOptions;
import io.arknet.redis.spring.internal.TlsRules;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.StringUtils;

/**
 * Combines {@code url} with the separate options. They fill in what the URL leaves out. Where the two disagree, the one
 * from the stronger property source wins, as for any property; within one source, start-up stops. {@link
 * BaseOptions} fill in what both leave out.
 */
final class ConnectOptionsReader {
    private static final Logger log = LoggerFactory.getLogger(ConnectOptionsReader.class);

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
        if (theirs.cluster() != null || theirs.sentinel() != null) {
            merge("read_from", given.readFrom(), null, options::readFrom);
        }
        merge("client_name", given.clientName(), null, options::clientName);
        merge("protocol", given.protocol(), null, options::protocol);
        return options.build();
    }

    private ConnectOptions fromProperties(@Nullable BaseOptions other) {
        String url = given.url();
        SentinelOptions named = sentinels.named();
        ClusterOptions namedCluster = given.cluster().nodes() == null ? null : clusterOver(null);
        refuseTwoTopologies(named, namedCluster);
        if (url == null && given.host() == null && named == null && namedCluster == null) {
            refuseEmptyAddress();
        }
        RedisUrl parsed = url == null ? null : RedisUrl.parse(url);
        ConnectOptions base = parsed == null ? ConnectOptions.defaults() : parsed.options();
        boolean hasDatabase = parsed != null && parsed.gives("database");
        Protocol protocol = parsed != null && parsed.gives("protocol") ? base.protocol() : null;

        ConnectOptions.Builder options = base.toBuilder();
        merge("host", given.host(), url == null ? null : base.host(), options::host);
        merge("port", given.port(), url == null ? null : base.port(), options::port);
        merge("username", given.username(), base.username(), options::username);
        merge("password", given.password(), "".equals(base.password()) ? null : base.password(), options::password);
        merge("client_name", given.clientName(), base.clientName(), options::clientName);
        merge("database", given.database(), hasDatabase ? base.database() : null, options::database);
        merge("protocol", given.protocol(), protocol, options::protocol);
        ConnectOptions own = options.build();
        refuseUrlsPasswordElsewhere(base, own);
        merge("read_from", given.readFrom(), null, options::readFrom);
        if (other == null) {
            return options.sentinel(sentinels.over(null))
                    .cluster(clusterOver(null))
                    .build();
        }
        boolean hasHost = url != null || given.host() != null;
        boolean hasPort = url != null || given.port() != null;
        ConnectOptions rest =
                other.connectOptions(hasHost ? own.host() : null, hasPort ? own.port() : null, named, namedCluster);
        SentinelOptions sentinel = sentinels.over(rest.sentinel());
        ClusterOptions cluster = clusterOver(rest.cluster());
        refuseTwoTopologies(sentinel, cluster);
        boolean discovered = sentinel != null || cluster != null;
        if (discovered && given.readFrom() == null) {
            options.readFrom(other.readFrom());
        }
        return options.sentinel(sentinel)
                .cluster(cluster)
                .host(hasHost || discovered ? own.host() : rest.host())
                .port(hasPort || discovered ? own.port() : rest.port())
                .username(own.username() != null ? own.username() : rest.username())
                .password(StringUtils.hasLength(own.password()) ? own.password() : rest.password())
                .clientName(own.clientName() != null ? own.clientName() : rest.clientName())
                .database(hasDatabase || given.database() != null ? own.database() : rest.database())
                .protocol(protocol != null || given.protocol() != null ? own.protocol() : rest.protocol())
                .tls(own.tls() || rest.tls())
                .build();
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
        merge("cluster.nodes", own.nodes(), null, cluster::nodes);
        merge("cluster.refresh_interval", own.refreshInterval(), null, cluster::refreshInterval);
        return cluster.build();
    }

    /** Whichever source is stronger: to drop either would send the login to a server that it was not written for. */
    private void refuseTwoTopologies(@Nullable SentinelOptions sentinel, @Nullable ClusterOptions cluster) {
        List<String> ways = Stream.of("url", "host", "port")
                .filter(settings::has)
                .limit(1)
                .map(settings::describe)
                .collect(Collectors.toCollection(ArrayList::new));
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

    /** A URL ties its password to its host, so a stronger source that changes the host must give the password too. */
    private void refuseUrlsPasswordElsewhere(ConnectOptions inUrl, ConnectOptions merged) {
        if (!StringUtils.hasLength(inUrl.password()) || inUrl.host().equalsIgnoreCase(merged.host())) {
            return;
        }
        if (!Objects.equals(given.password(), merged.password())) {
            throw settings.invalid(settings.describe("host") + " names another server than " + settings.describe("url")
                    + ", whose password would be sent to it. Override the whole URL, or the password too.");
        }
    }

    /** An address that a template left empty must not turn into localhost. */
    private void refuseEmptyAddress() {
        for (String option : List.of("url", "host", "sentinel.nodes", "sentinel.master", "cluster.nodes")) {
            if (settings.mentions(option)) {
                throw settings.invalid(
                        option, "is empty. Give the server's address, or remove the key to use localhost");
            }
        }
    }

    private <T> void merge(String option, @Nullable T separate, @Nullable T inUrl, Consumer<T> target) {
        if (separate != null && !separate.equals(inUrl) && (inUrl == null || beatsUrl(option))) {
            target.accept(separate);
        }
    }

    private boolean beatsUrl(String option) {
        String separate = settings.describe(option);
        String url = settings.describe("url");
        if (settings.rank(option) == settings.rank("url")) {
            throw settings.invalid(
                    option, "disagrees with the " + option + " of " + url + ". Give it in the URL alone");
        }
        boolean beatsUrl = settings.rank(option) < settings.rank("url");
        log.info(
                "The {} comes from {}, which overrides {}",
                option,
                beatsUrl ? separate : url,
                beatsUrl ? url : separate);
        return beatsUrl;
    }
}
