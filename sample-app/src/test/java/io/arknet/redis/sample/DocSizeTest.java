package io.arknet.redis.sample;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class DocSizeTest {
    private static final Pattern WORD = Pattern.compile("\\S+");

    @Test
    void theManualHasAtMost18000Words() throws IOException {
        long words = 0;
        for (Path page : Manual.userPages()) {
            words += WORD.matcher(Files.readString(page)).results().count();
        }

        assertThat(words).as("wc -w docs/*.md").isBetween(1L, 18_000L);
    }
}
