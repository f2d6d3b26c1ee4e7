package io.arknet.redis.codegen;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A way to run or make commands, and the source of its generated base class. */
@SuppressWarnings({"ImmutableEnumChecker", "InlineFormatString"
}) // The functions are pure; the templates read best apart.
enum View {
    SYNC("SyncMethods", "RedisCommands", View::unboxed),
    ASYNC("AsyncMethods", "RedisAsyncCommands", result -> "RedisFuture<" + result + ">"),
    REACTIVE(
            "ReactiveMethods",
            "RedisReactiveCommands",
            result -> "reactor.core.publisher.Mono<" + result.replaceFirst("^@Nullable ", "") + ">"),
    BATCH("BatchMethods", "RedisBatch", result -> "Queued<" + result + ">"),
    /** Returns each command without running it. */
    COMMAND("CommandMethods", "Commands", result -> "Command<" + result + ">");

    static final String PACKAGE = "io.arknet.redis";

    private static final String CLASS = """
            package %s;

            %s

            /**
             * The typed commands of {@link %s}, generated from their definitions.
             *
             * @hidden so that Javadoc shows the commands on that class's own page
             */
            @SuppressWarnings("all")
            public abstract class %4$s<K, V> {
                final Codecs<K, V> codecs;

                %4$s(Codecs<K, V> codecs) {
                    this.codecs = codecs;
                }
            %5$s}
            """;

    private static final String CALL = """

                /** Takes any command, such as one made with {@link Command#builder}. */
                public abstract <T extends @Nullable Object> %s call(Command<T> command);
            """;

    private static final String METHOD = """

                /**%s*/
                %spublic final %s%s %s(%s) {
                    %s%s;
                }
            """;

    private final String className;
    private final String subclassName;
    private final UnaryOperator<String> returnType;

    View(String className, String subclassName, UnaryOperator<String> returnType) {
        this.className = className;
        this.subclassName = subclassName;
        this.returnType = returnType;
    }

    String qualifiedName() {
        return PACKAGE + "." + className;
    }

    String source(Collection<String> imports, List<Definition> definitions) {
        StringBuilder methods = new StringBuilder(this == COMMAND ? "" : CALL.formatted(returnType.apply("T")));
        definitions.forEach(definition -> methods.append(method(definition)));
        return CLASS.formatted(PACKAGE, String.join("\n", imports), subclassName, className, methods);
    }

    private String method(Definition definition) {
        String returns = returnType.apply(definition.result());
        List<String> typeParameters = definition.typeParameters();
        String command = "new %s<K, V>(codecs).%s(%s)"
                .formatted(definition.group(), definition.name(), String.join(", ", definition.parameterNames()));
        return METHOD.formatted(
                definition.javadoc().replace("\n", "\n     *"),
                definition.safeVarargs() ? "@SafeVarargs\n    " : "",
                typeParameters.isEmpty() ? "" : "<" + String.join(", ", typeParameters) + "> ",
                returns,
                definition.name(),
                String.join(", ", definition.parameters()),
                returns.equals("void") ? "" : "return ",
                this == COMMAND ? command : "call(" + command + ")");
    }

    private static String unboxed(String result) {
        return Map.of("Void", "void", "Long", "long", "Boolean", "boolean", "Double", "double")
                .getOrDefault(result, result);
    }
}
