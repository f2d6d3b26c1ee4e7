package io.arknet.redis;

import io.arknet.redis.result.Undecodable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A command ran, and a codec or decoder threw on some of its reply. Nothing is lost: what could be decoded is in {@link
 * #partial()}, and the rest in {@link #undecodable()}. {@link Decoded} gives both without a {@code catch}.
 */
public final class CodecException extends RedisException {
    private static final long serialVersionUID = 1L;

    private final transient @Nullable Object partial;
    private final transient List<Undecodable> undecodable;
    private final transient Reply reply;

    /** @param undecodable at least one element, whose cause becomes this exception's */
    public CodecException(String message, @Nullable Object partial, List<Undecodable> undecodable, Reply reply) {
        super(ErrorCode.CODEC_ERROR, true, message, undecodable.get(0).cause());
        this.partial = partial;
        this.undecodable = List.copyOf(undecodable);
        this.reply = reply;
    }

    /**
     * The command's usual result without the undecodable elements, or null if it has room for only one. Where places
     * matter, as for {@code mget} and {@code hmget}, each leaves a null in its place.
     *
     * @param <T> the type that the command returns
     */
    @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // An exception cannot have a type parameter.
    public <T> @Nullable T partial() {
        return (T) partial;
    }

    /** The elements that {@link #partial()} lacks, in the reply's order. */
    public List<Undecodable> undecodable() {
        return undecodable;
    }

    /** The whole reply as the server sent it. */
    public Reply reply() {
        return reply;
    }
}
