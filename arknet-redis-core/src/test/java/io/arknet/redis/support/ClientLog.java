package io.arknet.redis.support;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.slf4j.LoggerFactory;

/** Collects what the library logs during a test, each line as its level and message. */
public final class ClientLog extends AppenderBase<ILoggingEvent> implements BeforeEachCallback, AfterEachCallback {
    private final Logger logger = (Logger) LoggerFactory.getLogger("io.arknet");
    private final List<String> lines = new CopyOnWriteArrayList<>();
    private final Queue<String> stackFrames = new ConcurrentLinkedQueue<>();

    public List<String> lines() {
        return List.copyOf(lines);
    }

    /** The frames of every throwable that was logged. */
    public List<String> stackFrames() {
        return List.copyOf(stackFrames);
    }

    @Override
    protected void append(ILoggingEvent event) {
        if (event.getThrowableProxy() != null) {
            Stream.of(event.getThrowableProxy().getStackTraceElementProxyArray())
                    .forEach(frame -> stackFrames.add(frame.toString()));
        }
        lines.add(event.getLevel() + " " + event.getFormattedMessage());
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        start();
        logger.addAppender(this);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        logger.detachAppender(this);
    }
}
