package io.arknet.redis.data;

import static java.util.Objects.requireNonNull;

import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import org.springframework.data.redis.connection.Message;
import org.springframework.data.redis.connection.MessageListener;
import org.springframework.data.redis.connection.SubscriptionListener;

/** Notes each message and each notice of subscribing or leaving as a line. */
final class RecordingListener implements MessageListener, SubscriptionListener {
    private final BlockingQueue<String> events = new LinkedBlockingQueue<>();

    String next() throws InterruptedException {
        return requireNonNull(events.poll(10, TimeUnit.SECONDS), "Nothing reached the listener");
    }

    @Override
    public void onMessage(Message message, byte[] pattern) {
        events.add(Shown.of(new Object[] {message.getChannel(), message.getBody(), pattern}));
    }

    @Override
    public void onChannelSubscribed(byte[] channel, long count) {
        note("+channel", channel, count);
    }

    @Override
    public void onChannelUnsubscribed(byte[] channel, long count) {
        note("-channel", channel, count);
    }

    @Override
    public void onPatternSubscribed(byte[] pattern, long count) {
        note("+pattern", pattern, count);
    }

    @Override
    public void onPatternUnsubscribed(byte[] pattern, long count) {
        note("-pattern", pattern, count);
    }

    private void note(String change, byte[] topic, long count) {
        events.add(change + " " + Shown.of(topic) + " " + count);
    }
}
