package io.arknet.redis.data.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;
import static org.springframework.test.util.ReflectionTestUtils.getField;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import io.arknet.redis.CacheOptions;
import io.arknet.redis.CachedClient;
import io.arknet.redis.RedisClient;
import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import io.arknet.redis.testkit.RedisServer;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.boot.data.redis.autoconfigure.DataRedisConnectionDetails;
import org.springframework.boot.data.redis.autoconfigure.DataRedisProperties;
import org.springframework.boot.test.util.TestPropertyValues;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;
import org.springframework.util.ClassUtils;

/** Holds what Spring's AOT engine collects from all three modules against what their code reaches by reflection. */
class RuntimeHintsTest {
    private static final String ATOMIC_FIELDS =
            "java\\.lang\\.invoke\\.MethodHandles.*find.*VarHandle.*|.*FieldUpdater\\.newUpdater.*";
    private static final String REFLECTION = "java\\.lang\\.(reflect\\.|invoke\\.MethodHandles\\$Lookup).*"
            + "|java\\.lang\\.Class\\.(forName|get(Declared|Method|Field|Constructor|Record|Resource)).*"
            + "|java\\.lang\\.ClassLoader\\..*|java\\.util\\.(ServiceLoader|ResourceBundle).*"
            + "|org\\.springframework\\.(aop\\..*|.*(ReflectionUtils|BeanUtils|Accessor|BeanWrapper|ClassUtils)\\.(?!rethrow).*)"
            + "|.*ResourceLoader\\.getResource.*|.*Caffeine\\.newBuilder.*";

    @RegisterExtension
    static RedisServer redis = RedisServer.builder().build();

    private static RuntimeHints hints;
    private static JavaClasses library;

    @BeforeAll
    static void processAheadOfTime() {
        library = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .withImportOption(location -> !location.contains("testkit"))
                .importPackages("io.arknet.redis");
        try (var context = new AnnotationConfigApplicationContext()) {
            TestPropertyValues.of(
                            "arknet.redis.password=${ONLY_SET_IN_PRODUCTION}",
                            "arknet.redis.client_options.tls_certificate_authority=classpath:/redis/ca.pem",
                            "arknet.redis.client_options.tls_private_key_file=${ONLY_SET_IN_PRODUCTION}")
                    .applyTo(context);
            context.register(ArknetRedisAutoConfiguration.class, ArknetDataRedisAutoConfiguration.class);
            var generation = new DefaultGenerationContext(
                    new NameGenerator(ClassName.get(RuntimeHintsTest.class)), new InMemoryGeneratedFiles());
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
            hints = generation.getRuntimeHints();
        }
    }

    @Test
    void onlyTheClassesThatTheseTestsCoverUseReflectionProxiesOrResources() {
        Set<Class<?>> coveredBelow = callersOf(ATOMIC_FIELDS);

        assertThat(callersOf(REFLECTION))
                .filteredOn(type -> !coveredBelow.contains(type))
                .map(Class::getSimpleName)
                .containsExactlyInAnyOrder(
                        "ArknetRedisHints",
                        "CacheManagerPostProcessor",
                        "Nodes",
                        "OnEnabled",
                        "OptionNames",
                        "ResourceTlsFile",
                        "SpringDataOptions",
                        "SpringReplicas",
                        "UnreadPrefixes",
                        "Waiting");
    }

    @Test
    void theTypesThatTellBootsVersionsApartHaveHints() {
        assertThat(hints.reflection().getTypeHint(DataRedisProperties.Ssl.class))
                .isNotNull();
        assertThat(hints.reflection().getTypeHint(DataRedisConnectionDetails.MasterReplica.class))
                .isNotNull();
    }

    @Test
    void everyClassWithAnAtomicFieldHasAHint() {
        assertThat(callersOf(ATOMIC_FIELDS)).isNotEmpty().allSatisfy(RuntimeHintsTest::assertFieldsAreHinted);
    }

    @Test
    void everyGroupOfOptionsCanBeReadAndBuilt() {
        assertRecordIsHinted(
                library.get("io.arknet.redis.spring.ArknetRedisProperties").reflect());
    }

    @Test
    void theClassesThatCaffeineChoosesForTheLocalCacheHaveHints() {
        try (RedisClient client = RedisClient.connect(redis.url())) {
            CachedClient cached = client.cached(CacheOptions.defaults().withMaxBytes(4096));
            // Caffeine makes its read buffer only once the cache fills.
            for (int key = 0; key < 100; key++) {
                cached.sync().get("key" + key);
            }
            Object policy = getField(getField(getField(cached, "cache"), "nodes"), "policy");
            Object cache = getField(policy, "cache");
            Object entry =
                    ((Map<?, ?>) getField(cache, "data")).values().iterator().next();

            for (Object part : List.of(cache, entry, getField(cache, "readBuffer"), getField(cache, "writeBuffer"))) {
                assertThat(reflection()
                                .onType(part.getClass())
                                .withMemberCategory(MemberCategory.INVOKE_DECLARED_CONSTRUCTORS))
                        .as(part.getClass().getName())
                        .accepts(hints);
                for (Class<?> type = part.getClass();
                        type.getName().contains("caffeine");
                        type = type.getSuperclass()) {
                    assertFieldsAreHinted(type);
                }
            }
        }
    }

    @Test
    void theProxyThatATemplateMakesOfAClusterConnectionHasAHint() {
        Class<?> connection =
                library.get("io.arknet.redis.data.ArknetClusterConnection").reflect();

        assertThat(proxies().forInterfaces(ClassUtils.getAllInterfacesForClass(connection)))
                .accepts(hints);
    }

    @Test
    void aTlsFileOnTheClassPathHasAHint() {
        assertThat(resource().forResource("redis/ca.pem")).accepts(hints);
    }

    private static Set<Class<?>> callersOf(String targets) {
        Predicate<String> wanted = Pattern.compile(targets).asMatchPredicate();
        return library.stream()
                .filter(type -> type.getCodeUnitAccessesFromSelf().stream()
                        .anyMatch(access -> wanted.test(access.getTarget().getFullName())))
                .<Class<?>>map(type -> type.reflect())
                .collect(Collectors.toSet());
    }

    private static void assertFieldsAreHinted(Class<?> type) {
        assertThat(reflection().onType(type).withMemberCategory(MemberCategory.ACCESS_DECLARED_FIELDS))
                .as(type.getName())
                .accepts(hints);
    }

    private static void assertRecordIsHinted(Class<?> group) {
        assertThat(reflection().onConstructorInvocation(group.getDeclaredConstructors()[0]))
                .as(group.getName())
                .accepts(hints);
        for (RecordComponent option : group.getRecordComponents()) {
            assertThat(reflection().onMethodInvocation(option.getAccessor()))
                    .as(option.getName())
                    .accepts(hints);
            if (option.getType().isRecord()) {
                assertRecordIsHinted(option.getType());
            }
        }
    }
}
