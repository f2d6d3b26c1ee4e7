package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.ReadFrom;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ClusterSettingsTest {
    @Test
    void nodesAreAListThatVariablesReplaceWhole() {
        String file = "cluster.nodes: [a:1, b, '[::1]:3']";

        assertThat(Sources.yaml(file).read().connect().cluster().nodes()).containsExactly("a:1", "b:6379", "[::1]:3");
        assertThat(Sources.yaml(file)
                        .variables(Map.of("ARKNET_REDIS_CLUSTER_NODES_0", "c:4"))
                        .read()
                        .connect()
                        .cluster()
                        .nodes())
                .containsExactly("c:4");
    }

    @Test
    void oneFileCanServeWithAndWithoutACluster() {
        String file = "host: ${HOST:}\ncluster.nodes: ${NODES:}\ncluster.refresh_interval: 3s";

        assertThat(Sources.yaml(file)
                        .variables(Map.of("HOST", "cache"))
                        .read()
                        .connect()
                        .endpoint())
                .isEqualTo("cache:6379");
        assertThat(Sources.yaml(file)
                        .variables(Map.of("NODES", "a"))
                        .read()
                        .connect()
                        .endpoint())
                .isEqualTo("cluster:a:6379");
    }

    @Test
    void readFromAppliesBehindSentinelsToo() {
        assertThat(Sources.yaml("sentinel: {master: m, nodes: a}\nread_from: Replica")
                        .read()
                        .connect()
                        .readFrom())
                .isEqualTo(ReadFrom.REPLICA);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            {cluster.nodes: ""}                                 | cluster.nodes            | is empty
            {cluster.refresh_interval: 1s}                      | cluster.nodes            | at least one node
            {cluster.nodes: "redis://:s3cret@a"}                | cluster.nodes            | not host or host:port
            {cluster.nodes: [a: 6379]}                          | cluster.nodes            | no space after the
            {cluster: {nodes: a, refresh_interval: 0s}}         | cluster.refresh_interval | positive
            {cluster.nodes: a, read_from: nearest}              | read_from                | replica_preferred
            {host: a, read_from: replica}                       | read_from                | needs cluster.nodes
            {servers: ""}                                       | servers                  | is empty
            {servers: ["redis://:s3cret@a"]}                    | servers                  | not host or host:port
            {servers: [a, b], host: localhost}                  | host                     | with arknet.redis.servers
            {servers: [a, b], cluster.nodes: a}                 | servers                  | with arknet.redis.cluster.nodes
            {servers: [a, b], availability_zone: z}             | availability_zone        | read_from must be
            {socket: /s, host: localhost}                       | host                     | with arknet.redis.socket
            {socket: "unix://:s3cret@/s"}                       | socket                   | belongs in url
            {address_map: [a]}                                  | address_map              | one entry for each
            {address_map: ["a=b:0"]}                            | address_map              | not host or host:port
            {address_map: {a: b}}                               | address_map              | announced=reachable
            {cluster.nodes: a, host: localhost}                 | host                     | with arknet.redis.cluster.nodes
            {cluster.nodes: a, url: "redis://:s3cret@a"}        | url                      | with arknet.redis.cluster.nodes
            {cluster.nodes: a, sentinel: {nodes: b, master: m}} | sentinel.nodes           | with arknet.redis.cluster.nodes
            """)
    void aBadValueIsRefusedByName(String yaml, String option, String reason) {
        assertThat(Sources.yaml(yaml).refusal())
                .startsWith("arknet.redis." + option + " ")
                .contains(reason)
                .doesNotContain("s3cret");
    }
}
