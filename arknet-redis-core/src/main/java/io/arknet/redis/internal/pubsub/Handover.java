package io.arknet.redis.internal.pubsub;

import io.arknet.redis.RedisException;
import io.arknet.redis.internal.connection.Connection;
import io.arknet.redis.internal.connection.Dialer;
import io.arknet.redis.internal.connection.Failure;
import io.arknet.redis.internal.connection.InternalRequest;
import io.arknet.redis.internal.connection.Request;
import io.arknet.redis.internal.connection.ServerInfo;
import io.arknet.redis.internal.loop.Callbacks;
import io.arknet.redis.internal.loop.Log;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Moves subscriptions to a new connection with no message lost or repeated. Under RESP2 that is the only way to a new
 * login, because a subscribed connection takes no {@code AUTH}.
 *
 * <p>Both connections subscribe for a moment, and get the same messages in the same order. What must be found is the
 * offset: how many the old one had before the new one's first. The reply to a {@code PING} on either comes behind all
 * that the other had been seen to get, which bounds the offset, and the messages' contents settle it. Only an unbroken
 * stream of equal messages can leave it open, and then one is repeated rather than lost.
 */
final class Handover implements Dialer.Outcome, Connection.Listener {
    private static final int MOST_ROUNDS = 20;
    private static final long MOST_BYTES = 64 << 20;
    private static final int BYTES_PER_MESSAGE = 200;

    /** Completes when it has succeeded or been given up. */
    final CompletableFuture<Void> ended = new CompletableFuture<>();

    private final SubscriberConnection owner;
    private final Connection old;
    private final LongSupplier deadline;
    private final List<Delivery> onOld = new ArrayList<>();
    private final List<Delivery> onNew = new ArrayList<>();
    private Set<Topic> topics = Set.of();
    private ServerInfo server = ServerInfo.UNKNOWN;
    private @Nullable Connection fresh;
    private int leastOffset;
    private int greatestOffset = Integer.MAX_VALUE;
    private int rounds;
    private long bytes;

    Handover(SubscriberConnection owner, Connection old, LongSupplier deadline) {
        this.owner = owner;
        this.old = old;
        this.deadline = deadline;
    }

    /** Whether the old connection's topics must stay as they are. */
    boolean isComparing() {
        return fresh != null && !ended.isDone();
    }

    @Override
    public void onReady(Connection ready, ServerInfo info) {
        if (ended.isDone()) {
            ready.close(Failure.CANCELLED);
            return;
        }
        fresh = ready;
        server = info;
        ready.listen(this);
        ready.sortWith(SubscriberConnection::isReply);
        ping(old, () -> subscribe(ready)); // Behind the changes that are under way.
    }

    private void subscribe(Connection ready) {
        topics = owner.topics();
        if (topics.isEmpty()) {
            compare(ready);
            return;
        }
        send(new TopicRequest<>(Topic.commands("SUBSCRIBE", List.copyOf(topics)), "the server", true), ready, () -> {
            onNew.clear(); // They were for only some of the topics.
            compare(ready);
        });
    }

    private void compare(Connection ready) {
        int seenOnNew = onNew.size();
        ping(old, () -> {
            int seenOnOld = onOld.size();
            greatestOffset = Math.min(greatestOffset, seenOnOld - seenOnNew);
            ping(ready, () -> {
                leastOffset = Math.max(leastOffset, seenOnOld - onNew.size());
                decide(ready);
            });
        });
    }

    private void decide(Connection ready) {
        int[] offsets = IntStream.iterate(greatestOffset, offset -> offset >= leastOffset, offset -> offset - 1)
                .filter(this::fits)
                .limit(2)
                .toArray();
        if (offsets.length == 0) {
            giveUp();
        } else if (offsets.length > 1 && ++rounds < MOST_ROUNDS) {
            compare(ready);
        } else {
            fresh = null;
            owner.moveTo(ready, server, onNew, onOld.size() - offsets[0]);
            ended.complete(null);
        }
    }

    private boolean fits(int offset) {
        return IntStream.range(0, Math.min(onOld.size() - offset, onNew.size()))
                .allMatch(index -> onOld.get(offset + index).isLike(onNew.get(index)));
    }

    private void ping(Connection connection, Runnable then) {
        send(new InternalRequest("PING"), connection, then);
    }

    private void send(Request<?> request, Connection connection, Runnable then) {
        Callbacks.whenDone(request, (done, failure) -> {
            if (failure != null) {
                giveUp();
            } else if (!ended.isDone()) {
                then.run();
            }
        });
        request.sendOn(connection, deadline.getAsLong());
    }

    void noteOnOld(Delivery delivery) {
        if (topics.contains(delivery.topic())) {
            record(delivery, onOld);
        }
    }

    @Override
    public void onPush(ReplyReader push) {
        Delivery delivery = Delivery.in(push);
        if (delivery == null) {
            giveUp(); // A shard channel has moved.
        } else {
            record(delivery, onNew);
        }
    }

    private void record(Delivery delivery, List<Delivery> stream) {
        stream.add(delivery);
        bytes += BYTES_PER_MESSAGE + delivery.message().payload().length;
        if (bytes > MOST_BYTES) {
            giveUp();
        }
    }

    @Override
    public void onFailed(RedisException failure) {
        Log.warn(Subscriptions.LOG, "Subscriptions could not be moved to a new login. " + failure.getMessage(), null);
        giveUp();
    }

    @Override
    public void onClosed(Failure failure) {
        giveUp();
    }

    /** The old connection stays in use, and its login's renewal tries again. */
    void giveUp() {
        Connection unused = fresh;
        fresh = null;
        if (ended.complete(null) && unused != null) {
            unused.close(Failure.CANCELLED);
        }
    }
}
