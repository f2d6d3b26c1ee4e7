package io.arknet.redis.sample;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A fenced Java block of a Markdown page.
 *
 * @param line the number of its first line of code
 * @param quotedFrom the file that a {@code <!-- quoted from PATH -->} line above the fence names, or null
 */
record Example(String page, int line, String code, Path quotedFrom) {
    private static final Pattern OPENING =
            Pattern.compile("\\s*(?:```+|~~~+)\\s*java(?:\\s.*)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern CLOSING = Pattern.compile("\\s*(?:```+|~~~+)\\s*");
    private static final Pattern QUOTE = Pattern.compile("\\s*<!-- quoted from (\\S+) -->\\s*");

    static List<Example> findAll(String page, String markdown) {
        List<String> lines = markdown.lines().toList();
        List<Example> examples = new ArrayList<>();
        for (int fence = 0; fence < lines.size(); fence++) {
            if (!OPENING.matcher(lines.get(fence)).matches()) {
                continue;
            }
            List<String> code = lines.subList(fence + 1, lines.size()).stream()
                    .takeWhile(CLOSING.asMatchPredicate().negate())
                    .toList();
            Matcher quote = QUOTE.matcher(fence == 0 ? "" : lines.get(fence - 1));
            examples.add(new Example(
                    page, fence + 2, String.join("\n", code), quote.matches() ? Path.of(quote.group(1)) : null));
        }
        return examples;
    }

    /** Whether the source has these lines in a row, however they are indented. */
    boolean occursIn(String source) {
        List<String> lines = code.lines().map(String::strip).toList();
        return Collections.indexOfSubList(source.lines().map(String::strip).toList(), lines) >= 0;
    }

    @Override
    public String toString() {
        return page + ":" + line;
    }
}
