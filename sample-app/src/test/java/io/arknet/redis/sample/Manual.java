package io.arknet.redis.sample;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The project's Markdown pages. */
final class Manual {
    static final Path ROOT = Path.of("..");

    private Manual() {}

    /** Those for users and those for contributors. */
    static List<Path> pages() throws IOException {
        List<Path> top = Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                .map(ROOT::resolve)
                .toList();
        return Stream.of(top, userPages(), pagesIn(ROOT.resolve("docs/internals")))
                .flatMap(List::stream)
                .toList();
    }

    static List<Path> userPages() throws IOException {
        return pagesIn(ROOT.resolve("docs"));
    }

    private static List<Path> pagesIn(Path folder) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }
}
