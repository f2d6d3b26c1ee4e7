package io.arknet.redis.internal.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.Test;

class CommandReleasesTest {
    @Test
    void aFullHeapAtTheFirstServerErrorDoesNotSpoilLaterOnes() throws Exception {
        try (var loader = new FailsOnceInTheTable()) {
            Class<?> spec = loader.loadClass(CommandSpec.class.getName());
            Object command = spec.getMethod("raw", String[].class).invoke(null, (Object) new String[] {"GETDEL", "k"});
            Method exception = loader.loadClass(ServerErrors.class.getName())
                    .getMethod("exception", spec, String.class, String.class);
            Callable<Object> explain = () -> exception.invoke(null, command, "host:1", "ERR unknown command 'GETDEL'");
            assertThatThrownBy(explain::call).hasCauseInstanceOf(OutOfMemoryError.class);

            assertThat((Throwable) explain.call()).hasMessageContaining("GETDEL needs Redis 6.2");
        }
    }

    /** Loads the client's classes afresh, and runs out of memory once while the table of releases is being filled. */
    private static final class FailsOnceInTheTable extends URLClassLoader {
        private boolean failed;

        FailsOnceInTheTable() {
            super(
                    new URL[] {
                        CommandSpec.class.getProtectionDomain().getCodeSource().getLocation()
                    },
                    getPlatformClassLoader());
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (!failed && name.endsWith("CommandReleases$Requirement")) {
                failed = true;
                throw new OutOfMemoryError("simulated");
            }
            return super.findClass(name);
        }
    }
}
