package io.arknet.redis.data;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.arknet.redis.spring.ArknetRedisAutoConfiguration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The Spring modules need nothing of the core that another library could not use. */
class PublicApiTest {
    @ParameterizedTest
    @ValueSource(classes = {ArknetConnectionFactory.class, ArknetRedisAutoConfiguration.class})
    void nothingUsesTheCoresInternals(Class<?> member) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAPackage("io.arknet.redis.internal..")
                .check(new ClassFileImporter()
                        .importUrl(member.getProtectionDomain().getCodeSource().getLocation()));
    }
}
