package io.arknet.redis.internal.call;

import io.arknet.redis.internal.command.CommandSpec;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.resp.ReplyReader;
import io.arknet.redis.internal.resp.RespWriter;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A script, sent by its digest once its source has run on the same connection, and again in full if the server has
 * forgotten it. An async call always carries the source, since a second try would run behind its caller's later calls.
 */
final class ScriptRequest<T extends @Nullable Object> extends SingleRequest<T> {
    private static final int MOST_SCRIPTS_REMEMBERED = 500;

    private final String digest;
    private Set<String> sentOnConnection = Set.of();
    private boolean byDigest;
    private boolean forgotten;

    ScriptRequest(CommandSpec<T> command, String digest, String endpoint) {
        super(command, endpoint);
        this.digest = digest;
    }

    @Override
    public void writeTo(RespWriter writer, Set<String> scriptsSent) {
        if (scriptsSent.size() > MOST_SCRIPTS_REMEMBERED) {
            scriptsSent.clear();
        }
        sentOnConnection = scriptsSent;
        byDigest = isAwaited() && scriptsSent.contains(digest) && !forgotten;
        if (byDigest) {
            command(0).writeByDigest(writer);
        } else {
            command(0).writeTo(writer);
        }
    }

    @Override
    public void accept(int index, ReplyReader reply) {
        if (!byDigest && !reply.isError()) {
            sentOnConnection.add(digest); // No sooner: it could have been turned away before it was compiled.
        }
        forgotten = byDigest && reply.isError() && ServerErrors.provesNotRun("EVALSHA", reply.text());
        super.accept(index, reply.rewind());
    }

    @Override
    public @Nullable ServerError refusal() {
        return forgotten ? ServerError.NOSCRIPT : null;
    }
}
