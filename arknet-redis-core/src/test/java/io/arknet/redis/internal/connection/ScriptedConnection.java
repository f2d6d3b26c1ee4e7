package io.arknet.redis.internal.connection;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.loop.Loop;
import io.arknet.redis.internal.resp.RespWriter;
import io.arknet.redis.support.Replies;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;

/** A connection with a real reply queue and no socket. The test reads its commands as text, and gives the replies. */
public final class ScriptedConnection implements Connection, ReplyQueue.Owner {
    private final List<String> unanswered = new ArrayList<>();
    private final ReplyQueue replies;
    private Listener listener = new Listener() {};
    private boolean open = true;

    public ScriptedConnection(Loop loop) {
        replies = new ReplyQueue(loop, Duration.ofMinutes(1), this);
    }

    /** Each command's arguments, joined by spaces. */
    public List<String> unanswered() {
        return List.copyOf(unanswered);
    }

    /** Answers the oldest command. */
    public void answer(String resp) {
        unanswered.remove(0);
        replies.onReply(Replies.reader(resp + "\r\n"));
        listener.onProgress();
    }

    @Override
    public void write(Request<?> request) {
        replies.add(request);
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        RespWriter writer = new RespWriter(bytes::write);
        request.writeTo(writer, new HashSet<>());
        writer.flush();
        String[] commands = bytes.toString(UTF_8).split("\\*\\d+\r\n", -1);
        for (int i = 1; i < commands.length; i++) {
            unanswered.add(commands[i]
                    .replaceAll("\\$\\d+\r\n", "")
                    .replace("\r\n", " ")
                    .trim());
        }
    }

    @Override
    public void close(Failure failure) {
        if (open) {
            open = false;
            unanswered.clear();
            if (listener.resendsReads()) {
                replies.resendReads();
            }
            replies.failAll(failure);
            listener.onClosed(failure);
        }
    }

    @Override
    public void putBack(CommandSpec<?> command) {
        new InternalRequest(command).sendOn(this, Long.MAX_VALUE);
    }

    @Override
    public void listen(Listener owner) {
        listener = owner;
    }

    @Override
    public Listener listener() {
        return listener;
    }

    @Override
    public boolean hasDirectCalls() {
        return false;
    }

    @Override
    public boolean isOpen() {
        return open;
    }

    @Override
    public boolean isWritable() {
        return open && replies.takesMore();
    }

    @Override
    public boolean isIdle() {
        return replies.isEmpty();
    }

    @Override
    public List<Request<?>> pending() {
        return replies.toList();
    }

    @Override
    public void sweep() {
        replies.sweep();
    }

    @Override
    public void failBlocked(Failure failure) {
        replies.failBlocked(failure);
    }

    @Override
    public void stopDraining() {
        replies.stopDraining();
    }

    @Override
    public long clientId() {
        return 1;
    }

    @Override
    public long heardAt() {
        return 0;
    }

    @Override
    public void noteClientId(long id) {}

    @Override
    public void holdWrites(boolean held) {}

    @Override
    public void sortWith(Sorter sorter) {}

    @Override
    public void unblock() {}

    @Override
    public void flush() {}
}
