package io.arknet.redis.benchmarks;

import io.arknet.redis.benchmarks.Workload.Link;
import io.arknet.redis.testkit.FaultRelay;
import io.arknet.redis.testkit.RedisCluster;
import io.arknet.redis.testkit.RedisServer;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A new server or cluster with one workload's data, reached over that workload's link. */
final class Stage implements AutoCloseable {
    private static final String TRUST_STORE_PASSWORD = "benchmark";

    private final RedisServer server;
    private final List<String> trustFlags = new ArrayList<>();
    private final List<String> trustArguments = new ArrayList<>();
    private @Nullable RedisCluster cluster;
    private @Nullable FaultRelay relay;
    private @Nullable Path trustStore;

    Stage(Workload workload) throws IOException {
        if (workload.traffic().style() == Style.CLUSTER) {
            cluster = RedisCluster.builder()
                    .replicasPerPrimary(0)
                    .nodeTimeout(Duration.ofSeconds(15))
                    .start();
            server = cluster.primaries().get(0);
            workload.traffic().data().storeStrings(cluster);
            return;
        }
        server = (workload.link() == Link.TLS ? RedisServer.builder().tls() : RedisServer.builder()).start();
        workload.withTenth().forEach(part -> part.traffic().storeIn(server));
        if (workload.link() == Link.TLS) {
            trust(server.certificates().certificateAuthority());
        } else if (!workload.link().delayEachWay().isZero()) {
            relay = FaultRelay.to(server);
            relay.delay(workload.link().delayEachWay());
        }
    }

    RedisServer server() {
        return server;
    }

    URI url() {
        return URI.create(relay == null ? server.url() : relay.url());
    }

    /** Empty if the program that the trial needs is not on this machine. */
    Optional<Runner> runner(Trial trial, Options options) throws IOException {
        Traffic traffic = trial.workload().traffic();
        if (trial.contender() == Contender.REDIS_BENCHMARK) {
            List<String> connection =
                    new ArrayList<>(List.of("-h", url().getHost(), "-p", Integer.toString(url().getPort())));
            connection.addAll(trustArguments);
            return RedisBenchmark.find(server)
                    .map(program -> new RedisBenchmark(traffic, program, connection, options.window()));
        }
        Jdk jdk = traffic.style() == Style.VIRTUAL ? options.virtualJdk() : Jdk.current();
        if (jdk == null) {
            return Optional.empty();
        }
        List<String> java = new ArrayList<>(List.of(jdk.java().toString()));
        java.addAll(trustFlags);
        options.jvmFlags().forEach(flag -> java.add(flag.replace(Options.NAME_PLACEHOLDER, trial.name())));
        return Optional.of(
                switch (traffic.style()) {
                    case FIRST_REPLY -> new FirstReply(trial, url(), java);
                    case WEB -> new WebRunner(trial, url(), java, options);
                    default -> new Fork(trial, url(), java, options);
                });
    }

    /** Through the JVM's default trust store, so that every client needs only the URL. */
    private void trust(Path authority) throws IOException {
        trustStore = Files.createTempFile("arknet-redis-bench", ".p12");
        try (InputStream pem = Files.newInputStream(authority);
                OutputStream file = Files.newOutputStream(trustStore)) {
            KeyStore store = KeyStore.getInstance("PKCS12");
            store.load(null, null);
            store.setCertificateEntry(
                    "server", CertificateFactory.getInstance("X.509").generateCertificate(pem));
            store.store(file, TRUST_STORE_PASSWORD.toCharArray());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException("Could not make a trust store", e);
        }
        trustFlags.add("-Djavax.net.ssl.trustStore=" + trustStore);
        trustFlags.add("-Djavax.net.ssl.trustStorePassword=" + TRUST_STORE_PASSWORD);
        trustArguments.addAll(List.of("--tls", "--cacert", authority.toString()));
    }

    @Override
    public void close() throws IOException {
        try (server) {
            if (cluster != null) {
                cluster.close();
            }
            if (relay != null) {
                relay.close();
            }
            if (trustStore != null) {
                Files.delete(trustStore);
            }
        }
    }
}
