package io.arknet.redis.internal.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.Reply;
import io.arknet.redis.internal.connection.Address;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeViewTest {
    private static NodeView view(String askedHost, String other, Map<String, Address> announced) {
        String text = "a 10.0.0.1:7001@17001,a.internal myself,master - 0 0 1 connected 0-9 [5->-b]\n" + "b " + other
                + " - 0 0 0 connected\n";
        return NodeView.of(new Reply.BulkString(text), new Address(askedHost, 7001), announced);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            10.0.0.1   | 10.0.0.2:7002@17002,b.internal            | 10.0.0.2
            a.internal | 10.0.0.2:7002@17002,b.internal,shard-id=1 | b.internal
            a.internal | 10.0.0.2:7002@17002                       | 10.0.0.2
            gateway    | 10.0.0.1:7002@17002                       | gateway
            10.0.0.1   | fd00::2:7002@17002                        | fd00::2
            """)
    void aNodeOutsideTheMapIsAddressedAsTheOthersAre(String askedHost, String listed, String host) {
        assertThat(view(askedHost, listed + " master", Map.of())
                        .nodes()
                        .get("b")
                        .address())
                .isEqualTo(new Address(host, 7002));
    }

    @Test
    void aNodeInTheMapKeepsTheAddressThatItHasThere() {
        Address announced = new Address("public", 1);

        assertThat(view("10.0.0.1", "10.0.0.2:7002@17002 master", Map.of("b", announced))
                        .nodes()
                        .get("b")
                        .address())
                .isEqualTo(announced);
    }

    @Test
    void aMigrationToAFailedNodeDoesNotCount() {
        assertThat(view("10.0.0.1", "10.0.0.2:7002@17002 master,fail?", Map.of())
                        .migrations())
                .containsOnlyKeys(5);
        assertThat(view("10.0.0.1", "10.0.0.2:7002@17002 master,fail", Map.of()).migrations())
                .isEmpty();
    }
}
