package io.arknet.redis.sample;

import static java.util.stream.Collectors.joining;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles examples against the test class path. Each stands alone, and may start with imports of its own. */
final class ExampleCompiler implements AutoCloseable {
    /** Each example's package is numbered, and this is the first. */
    static final String PACKAGE = "example0";

    private static final String IMPORTS = Stream.of("""
            io.arknet.redis.* io.arknet.redis.args.* io.arknet.redis.result.* io.arknet.redis.spring.*
            io.arknet.redis.testkit.* java.nio.file.* java.time.* java.util.* java.util.concurrent.*
            java.util.function.* java.util.stream.* org.junit.jupiter.api.* org.junit.jupiter.api.extension.*
            org.slf4j.* org.springframework.beans.factory.annotation.* org.springframework.boot.SpringApplication
            org.springframework.boot.autoconfigure.SpringBootApplication org.springframework.context.annotation.Bean
            org.springframework.context.annotation.Configuration org.springframework.core.ParameterizedTypeReference
            org.springframework.stereotype.* org.springframework.test.context.*
            org.springframework.web.bind.annotation.* reactor.core.publisher.*""".split("\\s+", -1))
            .map(name -> "import " + name + ";")
            .collect(joining(" ", "import static org.junit.jupiter.api.Assertions.*; ", " "));

    /** Inherited, so that an example may declare the same names. */
    private static final String SCOPE =
            "class Scope { RedisClient client; RedisPool pool; RedisCommands<String, String> redis; } ";

    private static final Pattern HEADER = Pattern.compile("(?:\\s*package [\\w.]+;)?((?:\\s*import [^;]+;)*)");

    private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    private final StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);

    private enum Shape {
        CLASSES("", ""),
        STATEMENTS(SCOPE + "class Statements extends Scope { void run() throws Exception {", "\n}}"),
        MEMBERS(SCOPE + "class Members extends Scope {", "\n}");

        private final String before;
        private final String after;

        Shape(String before, String after) {
            this.before = before;
            this.after = after;
        }
    }

    /** An example made into a file. What is added takes no line of its own, so line numbers carry over. */
    private static final class Source extends SimpleJavaFileObject {
        private final Example example;
        private final String text;

        Source(Example example, Shape shape, int number) {
            super(URI.create("string:///Example" + number + ".java"), Kind.SOURCE);
            Matcher header = HEADER.matcher(example.code());
            header.lookingAt();
            this.example = example;
            this.text = "package example" + number + "; " + IMPORTS
                    + example.code().substring(0, header.start(1)).replaceAll("[^\n]", "") + header.group(1)
                    + shape.before + example.code().substring(header.end()) + shape.after;
        }

        @Override
        public CharSequence getCharContent(boolean ignoreEncodingErrors) {
            return text;
        }

        @Override
        public boolean isNameCompatible(String simpleName, Kind kind) {
            return !simpleName.endsWith("-info");
        }
    }

    private interface Phase {
        void run(JavacTask task) throws IOException;
    }

    /** Every error, as {@code page:line: message}. */
    List<String> errors(List<Example> examples) {
        List<Source> sources = new ArrayList<>();
        examples.forEach(example -> sources.add(inBestShape(example, sources.size())));
        return run(sources, JavacTask::analyze).stream()
                .map(ExampleCompiler::describe)
                .toList();
    }

    /** Compiles an example that declares classes, and returns a loader for them in {@link #PACKAGE}. */
    URLClassLoader load(Example example, Path output) throws IOException {
        files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(output));
        var errors = run(List.of(new Source(example, Shape.CLASSES, 0)), JavacTask::generate);
        if (!errors.isEmpty()) {
            throw new AssertionError(describe(errors.get(0)));
        }
        return new URLClassLoader(new URL[] {output.toUri().toURL()}, getClass().getClassLoader());
    }

    /** The first shape that parses, or else the one that gets furthest, whose errors are the ones worth reading. */
    private Source inBestShape(Example example, int number) {
        Source best = null;
        long furthest = -1;
        for (Shape shape : Shape.values()) {
            Source source = new Source(example, shape, number);
            var errors = run(List.of(source), JavacTask::parse);
            if (errors.isEmpty()) {
                return source;
            }
            long reached = errors.get(0).getPosition() - shape.before.length();
            if (reached > furthest) {
                best = source;
                furthest = reached;
            }
        }
        return best;
    }

    private List<Diagnostic<? extends JavaFileObject>> run(List<Source> sources, Phase phase) {
        DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
        List<String> options = List.of("--release", "17", "-proc:none", "-cp", System.getProperty("java.class.path"));
        try {
            phase.run((JavacTask) javac.getTask(null, files, diagnostics, options, null, sources));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return diagnostics.getDiagnostics().stream()
                .filter(diagnostic -> diagnostic.getKind() == Diagnostic.Kind.ERROR)
                .toList();
    }

    private static String describe(Diagnostic<? extends JavaFileObject> error) {
        if (!(error.getSource() instanceof Source source)) {
            return error.toString();
        }
        long line = source.example.line() + error.getLineNumber() - 1;
        return source.example.page() + ":" + line + ": " + error.getMessage(Locale.ROOT);
    }

    @Override
    public void close() throws IOException {
        files.close();
    }
}
