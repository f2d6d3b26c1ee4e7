package io.arknet.redis.testkit;

import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Something that JUnit runs for as long as the test class or test that registers it. */
abstract class Fixture
        implements AutoCloseable, BeforeAllCallback, AfterAllCallback, BeforeEachCallback, AfterEachCallback {
    /** The test classes and tests that are under way. The first starts it and the last closes it. */
    private final Set<String> scopes = new HashSet<>();

    abstract Fixture start();

    @Override
    public abstract void close();

    @Override
    public void beforeAll(ExtensionContext context) {
        enter(context);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        enter(context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        leave(context);
    }

    @Override
    public void afterAll(ExtensionContext context) {
        leave(context);
    }

    private synchronized void enter(ExtensionContext context) {
        if (scopes.add(context.getUniqueId()) && scopes.size() == 1) {
            start();
        }
    }

    private synchronized void leave(ExtensionContext context) {
        if (scopes.remove(context.getUniqueId()) && scopes.isEmpty()) {
            close();
        }
    }
}
