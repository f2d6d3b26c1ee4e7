package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.arknet.redis.Codec;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisException;
import io.arknet.redis.testkit.RedisServer;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.NoUniqueBeanDefinitionException;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

class JsonCodecsTest {
    @RegisterExtension
    static final RedisServer server = RedisServer.builder().build();

    private static final Order ORDER = new Order("Zoë 🛒", LocalDate.of(2030, 1, 2));
    private static RedisClient client;

    private final JsonCodecs json = new JsonCodecs(JsonMapper.shared());
    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(ArknetRedisJsonAutoConfiguration.class));

    record Order(String customerName, LocalDate dueOn) {}

    @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
    @JsonSubTypes(@JsonSubTypes.Type(value = Card.class, name = "card"))
    interface Payment {}

    record Card(int lastDigits) implements Payment {}

    @BeforeAll
    static void connect() {
        client = RedisClient.connect(server.url());
    }

    @AfterAll
    static void close() {
        client.closeAndWait();
    }

    private static <T> void assertStoredAs(Codec<T> codec, T value, String text) {
        client.sync(codec).set("key", value);
        assertThat(server.command("GET", "key")).isEqualTo(text);
        assertThat(client.sync(codec).get("key")).isEqualTo(value);
        assertThat(client.async(codec).mget("key", "missing").join()).containsExactly(value, null);
    }

    @Test
    void theBeanUsesTheApplicationsMapper() {
        runner.withConfiguration(AutoConfigurations.of(JacksonAutoConfiguration.class))
                .withPropertyValues("spring.jackson.property-naming-strategy=SNAKE_CASE")
                .run(context -> assertStoredAs(
                        context.getBean(JsonCodecs.class).of(Order.class),
                        new Order("Zoë", ORDER.dueOn()),
                        "{\"customer_name\":\"Zoë\",\"due_on\":\"2030-01-02\"}"));
    }

    @Test
    void withoutAMapperBeanItUsesJacksonsDefaults() {
        runner.run(context -> assertStoredAs(
                context.getBean(JsonCodecs.class).of(Card.class), new Card(7), "{\"kind\":\"card\",\"lastDigits\":7}"));
    }

    @Test
    void genericTypesAndDeclaredSubtypesSurvive() {
        assertStoredAs(
                json.of(new ParameterizedTypeReference<List<Payment>>() {}),
                List.of(new Card(42)),
                "[{\"kind\":\"card\",\"lastDigits\":42}]");
        assertStoredAs(json.of(Payment.class), new Card(42), "{\"kind\":\"card\",\"lastDigits\":42}");
    }

    @Test
    void aClassNamedInTheDataIsOnlyData() {
        String name = Card.class.getName();

        assertStoredAs(json.of(Object.class), Map.of("@class", name), "{\"@class\":\"" + name + "\"}");
        assertStoredAs(json.of(Object.class), List.of(name, Map.of()), "[\"" + name + "\",{}]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "s3cret", "{\"customerName\":", "{} {}", "[1]", "{\"dueOn\":\"s3cret\"}"})
    void malformedJsonFailsOnlyItsOwnCall(String stored) {
        var orders = client.sync(json.of(Order.class));
        orders.set("good", ORDER);
        client.sync().set("bad", stored);

        RedisException failure = catchThrowableOfType(RedisException.class, () -> orders.get("bad"));

        assertThat(failure.code()).isEqualTo(ErrorCode.CODEC_ERROR);
        assertThat(failure).hasCauseInstanceOf(JacksonException.class).hasMessageNotContaining("s3cret");
        assertThat(orders.get("good")).isEqualTo(ORDER);
    }

    @Test
    void aStoredNullIsNotTakenForAMissingKey() {
        var orders = client.sync(json.of(Order.class));
        client.sync().set("null", "null");

        assertThatThrownBy(() -> orders.get("null"))
                .isInstanceOf(RedisException.class)
                .hasRootCauseMessage("The stored JSON is null, which is not a " + Order.class.getName());
        assertThat(orders.get("missing")).isNull();
    }

    @Test
    void bootFindsTheAutoConfiguration() {
        assertThat(ImportCandidates.load(AutoConfiguration.class, null))
                .contains(ArknetRedisJsonAutoConfiguration.class.getName());
    }

    @Test
    void backsOffForTheApplicationsOwnBean() {
        runner.withBean("own", JsonCodecs.class, () -> json)
                .run(context -> assertThat(context).getBean(JsonCodecs.class).isSameAs(json));
    }

    @Test
    void isAbsentWithoutJacksonOrWhenTheStarterIsOff() {
        runner.withClassLoader(new FilteredClassLoader("tools.jackson"))
                .run(context -> assertThat(context).doesNotHaveBean("arknetRedisJsonCodecs"));
        runner.withPropertyValues("arknet.redis.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(JsonCodecs.class));
    }

    @Test
    void rivalMappersStopOnlyAnApplicationThatUsesTheBean() {
        runner.withBean("one", JsonMapper.class, JsonMapper::new)
                .withBean("other", JsonMapper.class, JsonMapper::new)
                .run(context -> {
                    assertThat(context).hasNotFailed();
                    assertThatThrownBy(() -> context.getBean(JsonCodecs.class))
                            .hasRootCauseInstanceOf(NoUniqueBeanDefinitionException.class);
                });
    }
}
