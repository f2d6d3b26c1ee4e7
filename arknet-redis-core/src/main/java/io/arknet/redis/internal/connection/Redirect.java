package io.arknet.redis.internal.connection;

import io.arknet.redis.internal.command.HashSlots;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.resp.ReplyReader;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An error with which a node turns a command away that could still run, elsewhere or later.
 *
 * @param slot {@link HashSlots#NONE} unless it is {@code MOVED} or {@code ASK}, as for the target
 * @param target as written: its host may be empty or {@code ?}
 */
public record Redirect(ServerError kind, int slot, @Nullable Address target, String text) {
    private static final Pattern ELSEWHERE = Pattern.compile("\\w+ (\\d{1,5}) (\\S*:\\d{1,5})");

    private static final Pattern ABOUT_ANY_SLOT = Pattern.compile(
            "TRYAGAIN Multiple keys request during rehashing of slot|CLUSTERDOWN (Hash slot not served|The cluster is down.*)");

    /** Whether it is, word for word, something that a node says of this slot's keys before it looks at a command. */
    public boolean couldBeAbout(int keysSlot) {
        return slot == keysSlot || ABOUT_ANY_SLOT.matcher(text).matches();
    }

    public boolean isOfHalfMovedSlot() {
        return kind == ServerError.ASK || kind == ServerError.TRYAGAIN;
    }

    /** Looks at a whole reply without consuming it. */
    public static @Nullable Redirect in(ReplyReader reply) {
        String error = reply.isError() ? reply.text() : null;
        reply.rewind();
        return error == null ? null : in(error);
    }

    public static @Nullable Redirect in(String error) {
        ServerError kind = ServerError.of(error);
        if (!kind.means(ServerError.Meaning.NAMES_NODE)) {
            return kind.means(ServerError.Meaning.RETRYABLE) ? new Redirect(kind, HashSlots.NONE, null, error) : null;
        }
        Matcher elsewhere = ELSEWHERE.matcher(error);
        int slot = elsewhere.matches() ? Integer.parseInt(elsewhere.group(1)) : HashSlots.COUNT;
        return slot < HashSlots.COUNT ? new Redirect(kind, slot, Address.parse(elsewhere.group(2)), error) : null;
    }
}
