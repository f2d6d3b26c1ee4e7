package io.arknet.redis.codegen;

import com.sun.source.tree.LiteralTree;
import com.sun.source.tree.MethodInvocationTree;
import com.sun.source.tree.MethodTree;
import com.sun.source.tree.ParameterizedTypeTree;
import com.sun.source.tree.Tree;
import com.sun.source.util.TreeScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import javax.annotation.processing.AbstractProcessor;
import javax.annotation.processing.RoundEnvironment;
import javax.annotation.processing.SupportedAnnotationTypes;
import javax.lang.model.SourceVersion;
import javax.lang.model.element.ExecutableElement;
import javax.lang.model.element.Modifier;
import javax.lang.model.element.TypeElement;
import javax.lang.model.util.ElementFilter;
import javax.tools.Diagnostic;
import org.jspecify.annotations.Nullable;

/** Reads the command definitions, and writes a base class for each {@link View} and the list of command names. */
@SupportedAnnotationTypes("*")
public final class ViewProcessor extends AbstractProcessor {
    private static final String DEFINITIONS = "io.arknet.redis.internal.definitions";

    private final Set<String> imports = new TreeSet<>(List.of("import org.jspecify.annotations.Nullable;"));
    private final Set<String> commandNames = new TreeSet<>();
    private final List<Definition> definitions = new ArrayList<>();

    @Override
    public SourceVersion getSupportedSourceVersion() {
        return SourceVersion.latestSupported();
    }

    @Override
    public boolean process(Set<? extends TypeElement> annotations, RoundEnvironment round) {
        List<TypeElement> groups = ElementFilter.typesIn(round.getRootElements()).stream()
                .filter(type -> type.getSuperclass().toString().startsWith(DEFINITIONS + ".Definitions<"))
                .sorted(Comparator.comparing(TypeElement::toString))
                .toList();
        if (!groups.isEmpty()) {
            groups.forEach(this::readGroup);
            for (View view : View.values()) {
                write(view.qualifiedName(), view.source(imports, definitions));
            }
            write(DEFINITIONS + ".CommandNames", commandNamesSource());
        }
        return false;
    }

    private void readGroup(TypeElement group) {
        Trees trees = Trees.instance(processingEnv);
        imports.add("import " + group.getQualifiedName() + ";");
        trees.getPath(group).getCompilationUnit().getImports().stream()
                .filter(line -> !line.isStatic())
                .map(line -> line.toString().strip())
                .filter(line -> !line.contains(".internal.") || line.endsWith(".Codecs;"))
                .forEach(imports::add);
        for (ExecutableElement method : ElementFilter.methodsIn(group.getEnclosedElements())) {
            if (method.getModifiers().contains(Modifier.PUBLIC)) {
                readMethod(group, method, trees.getTree(method));
            }
        }
        new NameCollector().scan(trees.getTree(group), null);
    }

    private void readMethod(TypeElement group, ExecutableElement method, MethodTree source) {
        String javadoc = processingEnv.getElementUtils().getDocComment(method);
        if (javadoc == null
                || !(source.getReturnType() instanceof ParameterizedTypeTree returned)
                || !returned.getType().toString().equals("Command")) {
            String rule = "A command definition needs Javadoc and must return a Command";
            processingEnv.getMessager().printMessage(Diagnostic.Kind.ERROR, rule, method);
            return;
        }
        definitions.add(new Definition(
                group.getSimpleName().toString(),
                javadoc,
                source.getName().toString(),
                texts(source.getTypeParameters()),
                texts(returned.getTypeArguments()).get(0),
                texts(source.getParameters()),
                source.getParameters().stream().map(p -> p.getName().toString()).toList(),
                method.getAnnotation(SafeVarargs.class) != null));
    }

    private static List<String> texts(List<? extends Tree> trees) {
        return trees.stream()
                .map(tree -> tree.toString().replaceAll("\\s+", " ").replace("@Nullable()", "@Nullable"))
                .toList();
    }

    private String commandNamesSource() {
        return """
                package %s;

                /** The commands that have a definition, as {@code GET} or {@code OBJECT ENCODING}. Generated. */
                public final class CommandNames {
                    public static final java.util.Set<String> ALL = java.util.Set.of(
                %s);

                    private CommandNames() {}
                }
                """.formatted(
                        DEFINITIONS,
                        commandNames.stream()
                                .map(name -> "            \"" + name + "\"")
                                .collect(Collectors.joining(",\n")));
    }

    private void write(String className, String source) {
        try (Writer file = processingEnv.getFiler().createSourceFile(className).openWriter()) {
            file.write(source);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Finds {@code read("GET")} and {@code write("CONFIG", "SET")}. */
    private final class NameCollector extends TreeScanner<@Nullable Void, @Nullable Void> {
        @Override
        public @Nullable Void visitMethodInvocation(MethodInvocationTree call, @Nullable Void unused) {
            if (Set.of("read", "write").contains(call.getMethodSelect().toString())
                    && call.getArguments().stream().allMatch(LiteralTree.class::isInstance)) {
                commandNames.add(call.getArguments().stream()
                        .map(literal -> String.valueOf(((LiteralTree) literal).getValue()))
                        .collect(Collectors.joining(" ")));
            }
            return super.visitMethodInvocation(call, null);
        }
    }
}
