package io.arknet.redis.data;

import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.data.redis.stream.StreamMessageListenerContainer;
import org.springframework.data.redis.stream.StreamReceiver;

/**
 * Tells the calls of Spring's listener containers from the application's. The containers need other behaviour from the
 * same methods, and pass nothing that identifies them, so only the stack shows it.
 */
final class Callers {
    private static final String LISTENERS = RedisMessageListenerContainer.class.getName();
    private static final String STREAMS = StreamMessageListenerContainer.class.getPackageName() + ".";

    /** The container calls through a template and its proxy. Every other stream read pays for a look this deep. */
    private static final long POLL_DEPTH = 32;

    private Callers() {}

    /** Whether a {@link RedisMessageListenerContainer} is subscribing. */
    static boolean isListenerContainer() {
        return nearest(LISTENERS, Long.MAX_VALUE).equals(LISTENERS + "$Subscriber");
    }

    /** Whether a {@link StreamMessageListenerContainer} is polling. */
    static boolean isStreamContainer() {
        return nearest(STREAMS, POLL_DEPTH).equals(STREAMS + "DefaultStreamMessageListenerContainer");
    }

    /** Whether a {@link StreamReceiver} is polling. */
    static boolean isStreamReceiver() {
        return nearest(STREAMS, POLL_DEPTH).equals(STREAMS + "DefaultStreamReceiver");
    }

    /** Whether the caller is a listener that a {@link StreamMessageListenerContainer} runs. */
    static boolean isStreamListener() {
        return nearest(STREAMS, Long.MAX_VALUE).equals(STREAMS + "StreamPollTask");
    }

    /** The innermost class on the stack whose name has this prefix, or "". */
    private static String nearest(String prefix, long depth) {
        return StackWalker.getInstance()
                .walk(frames -> frames.limit(depth)
                        .map(StackWalker.StackFrame::getClassName)
                        .filter(name -> name.startsWith(prefix))
                        .findFirst()
                        .orElse(""));
    }
}
