package io.arknet.redis.sample;

import java.io.IOException;
import java.lang.reflect.Constructor;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.springframework.test.util.ReflectionTestUtils;

/** A record of the recipes page, compiled from the page's own text. */
final class Recipe implements AutoCloseable {
    private static final String PAGE = "docs/recipes.md";

    private final URLClassLoader loader;
    private final Class<?> type;

    Recipe(String name, Path output) throws IOException, ClassNotFoundException {
        Example example = Example.findAll(PAGE, Files.readString(Manual.ROOT.resolve(PAGE))).stream()
                .filter(block -> block.code().contains("record " + name))
                .findFirst()
                .orElseThrow();
        try (ExampleCompiler compiler = new ExampleCompiler()) {
            loader = compiler.load(example, output);
        }
        type = loader.loadClass(ExampleCompiler.PACKAGE + "." + name);
    }

    Instance create(Object... components) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructors()[0];
        constructor.setAccessible(true);
        return new Instance(constructor.newInstance(components));
    }

    record Instance(Object target) {
        Object call(String method, Object... arguments) {
            return ReflectionTestUtils.invokeMethod(target, method, arguments);
        }
    }

    @Override
    public void close() throws IOException {
        loader.close();
    }
}
