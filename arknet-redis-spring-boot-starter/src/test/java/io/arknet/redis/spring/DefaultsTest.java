package io.arknet.redis.spring;

import static org.assertj.core.api.Assertions.assertThat;

import io.arknet.redis.spring.Sources.Options;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataProperty;
import org.springframework.boot.configurationmetadata.ConfigurationMetadataRepositoryJsonBuilder;

/** The core states each default. These keep the starter, its IDE metadata and the manual in step with it. */
class DefaultsTest {
    private static final String NONE = "none";

    @Test
    void noConfigurationGivesTheCoresDefaults() {
        Options options = Sources.none().read();

        assertThat(options).hasToString(Options.ofTheCore().toString());
        assertThat(options.connect().endpoint()).isEqualTo("localhost:6379");
    }

    @Test
    void metadataDescribesEveryOptionAndGivesItsDefault() throws IOException {
        Map<String, String> stated = new HashMap<>();
        try (InputStream json =
                Files.newInputStream(Path.of("target/classes/META-INF/spring-configuration-metadata.json"))) {
            for (ConfigurationMetadataProperty property : ConfigurationMetadataRepositoryJsonBuilder.create(json)
                    .build()
                    .getAllProperties()
                    .values()) {
                assertThat(property.getDescription()).as(property.getId()).endsWith(".");
                if (property.getId().startsWith("arknet.redis.")) {
                    Object value = property.getDefaultValue();
                    stated.put(property.getId().replace('-', '_'), value == null ? NONE : value.toString());
                }
            }
        }
        assertAreTheCoresDefaults(stated);
    }

    @Test
    void theManualListsEveryOptionWithItsDefault() throws IOException {
        Map<String, String> stated = new HashMap<>();
        Matcher entry = Pattern.compile("(?m)^### .*`(?<group>.+)`$|^\\| `(?<key>\\w+)` \\| `?(?<value>.+?)`? \\|")
                .matcher(Files.readString(Path.of("../docs/configuration.md")).split("## URLs", 2)[0]);
        String group = null;
        while (entry.find()) {
            if (entry.group("group") != null) {
                group = entry.group("group");
                continue;
            }
            String name = group + "." + entry.group("key");
            stated.put(name, entry.group("value"));
            stated.put(name.replace("client_options", "pool_options.client_configuration"), entry.group("value"));
        }
        assertAreTheCoresDefaults(stated);
    }

    private static void assertAreTheCoresDefaults(Map<String, String> stated) {
        assertThat(stated.keySet())
                .containsExactlyInAnyOrderElementsOf(OptionNames.ALL.stream()
                        .map(option -> "arknet.redis." + option)
                        .toList());
        for (String option : OptionNames.ALL) {
            Object core = option.matches("url|ssl.bundle")
                    ? null
                    : Options.ofTheCore().get(option);
            String text = stated.get("arknet.redis." + option);
            Object value = text.equals(NONE)
                    ? null
                    : Sources.properties(Map.of("arknet.redis." + option, text))
                            .variables(
                                    option.startsWith("cluster.")
                                            ? Map.of("ARKNET_REDIS_CLUSTER_NODES", "any")
                                            : Map.of())
                            .read()
                            .get(option);
            assertThat(value).as(option).isEqualTo(core);
        }
    }
}
