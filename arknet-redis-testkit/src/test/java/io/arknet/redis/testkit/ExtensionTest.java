package io.arknet.redis.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectClass;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.testkit.engine.EngineTestKit;

class ExtensionTest {
    /** What INCR gave each time that one of the classes below reached its server. */
    private static final List<Object> VISITS = new CopyOnWriteArrayList<>();

    @Test
    void aStaticFieldKeepsOneServerForTheClassAndItsNestedClasses() {
        run(PerClass.class, 4);
        assertThat(VISITS).containsExactly(1L, 2L, 3L, 4L, 5L, 6L);
    }

    @Test
    void aStaticFieldServesOneClassAfterAnother() {
        run(PerClass.class, 4);
        run(PerClass.class, 4);
        assertThat(VISITS).startsWith(1L);
    }

    @Test
    void anInstanceFieldGivesEachTestANewServer() {
        run(PerTest.class, 2);
        assertThat(VISITS).containsExactly(1L, 2L, 1L, 2L);
    }

    private static void run(Class<?> tests, int count) {
        VISITS.clear();
        List<ProcessHandle> before = ProcessHandle.current().children().toList();
        var results = EngineTestKit.engine("junit-jupiter")
                .selectors(selectClass(tests))
                .execute();
        results.allEvents().assertStatistics(all -> all.failed(0));
        results.testEvents().assertStatistics(each -> each.succeeded(count));
        assertThat(ProcessHandle.current().children().toList()).isEqualTo(before);
    }

    private static void visit(RedisServer server) {
        VISITS.add(server.command("INCR", "visits"));
    }

    static class PerClass {
        @RegisterExtension
        static RedisServer redis = RedisServer.builder().build();

        @BeforeAll
        @AfterAll
        static void aroundAll() {
            visit(redis);
        }

        @ParameterizedTest
        @ValueSource(strings = {"a", "b"})
        void parameterized(String key) {
            visit(redis);
            assertThat(redis.command("SETNX", key, "v")).isEqualTo(1L);
        }

        @Nested
        class Inner {
            @RepeatedTest(2)
            void nested() {
                visit(redis);
            }
        }
    }

    static class PerTest {
        @RegisterExtension
        final RedisServer redis = RedisServer.builder().build();

        @RepeatedTest(2)
        void test() {
            visit(redis);
        }

        @AfterEach
        void afterEach() {
            visit(redis);
        }
    }
}
