package io.arknet.redis.internal.command;

import static java.util.Objects.requireNonNull;

import io.arknet.redis.internal.resp.BuiltInCodecs;
import io.arknet.redis.result.AutoClaimed;
import io.arknet.redis.result.DeliveredEntry;
import io.arknet.redis.result.GeoMatch;
import io.arknet.redis.result.KeyValue;
import io.arknet.redis.result.ScanPage;
import io.arknet.redis.result.ScoredValue;
import io.arknet.redis.result.StreamDetails;
import io.arknet.redis.result.StreamEntry;
import io.arknet.redis.result.StreamId;
import io.arknet.redis.result.StreamInfo;
import io.arknet.redis.result.Undecodable;
import io.arknet.redis.result.VectorMatch;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Decodes a result whose keys and values are still {@link Encoded}, element by element, and sets aside the elements on
 * which a codec throws. It must know every result type that holds keys or values.
 */
final class PartialDecoding {
    /** A wrong codec fails on every element, and each stack trace outweighs its element. */
    private static final int MOST_CAUSES_KEPT = 1000;

    private final List<Undecodable> undecodable = new ArrayList<>();
    private int index;

    /** The key that a pop has named ahead of its elements. */
    private @Nullable Encoded poppedFrom;

    // The first failure in the element at hand.
    private @Nullable Encoded refused;
    private @Nullable Encoded refusedField;
    private @Nullable Throwable cause;

    List<Undecodable> undecodable() {
        return undecodable;
    }

    /** The result without its undecodable elements. */
    @Nullable
    Object decode(@Nullable Object result) {
        if (result instanceof List<?> list) {
            return elements(list, new ArrayList<>());
        } else if (result instanceof Set<?> set) {
            return elements(set, new LinkedHashSet<>());
        } else if (result instanceof Map<?, ?> hash) {
            return hash(hash);
        } else if (result instanceof KeyValue<?, ?> popped) {
            return popped(popped);
        } else if (result instanceof ScanPage<?> page) {
            return new ScanPage<>(page.cursor(), list(page.items()));
        } else if (result instanceof AutoClaimed<?> step) {
            return new AutoClaimed<>(step.next(), list(step.claimed()), step.deleted());
        } else if (result instanceof StreamDetails<?, ?> stream) {
            return new StreamDetails<Object, Object>(stream.stats(), list(stream.entries()), stream.groups());
        } else if (result instanceof StreamInfo<?, ?> stream) {
            return new StreamInfo<>(
                    stream.stats(), stream.groups(), entry(stream.firstEntry()), entry(stream.lastEntry()));
        }
        return element(result);
    }

    @SuppressWarnings("unchecked") // Each element keeps its type.
    private <T> List<T> list(List<?> encoded) {
        return (List<T>) elements(encoded, new ArrayList<>());
    }

    @SuppressWarnings("unchecked") // An element keeps its type.
    private @Nullable StreamEntry<Object, Object> entry(@Nullable StreamEntry<?, ?> encoded) {
        return (StreamEntry<Object, Object>) element(encoded);
    }

    private Collection<@Nullable Object> elements(Collection<?> encoded, Collection<@Nullable Object> decoded) {
        for (Object item : encoded) {
            Object element = element(item);
            if (element != null || item == null || (item instanceof Encoded value && value.positional)) {
                decoded.add(element);
            }
        }
        return decoded;
    }

    private Map<Object, Object> hash(Map<?, ?> encoded) {
        Map<Object, Object> decoded = new LinkedHashMap<>();
        encoded.forEach((field, value) -> {
            if (element(new KeyValue<>(field, value)) instanceof KeyValue<?, ?> pair) {
                decoded.put(pair.key(), pair.value());
            }
        });
        return decoded;
    }

    /** If the key is refused, so is each of its elements. */
    private @Nullable Object popped(KeyValue<?, ?> encoded) {
        poppedFrom = (Encoded) encoded.key();
        Object elements = decode(encoded.value());
        Object key = leaf(encoded.key());
        return elements == null || refused != null ? null : new KeyValue<>(key, elements);
    }

    /** Null if it is null, or has been set aside. */
    private @Nullable Object element(@Nullable Object encoded) {
        refused = refusedField = null;
        Object decoded = encoded == null ? null : parts(encoded);
        if (poppedFrom != null) {
            leaf(poppedFrom);
        }
        if (encoded != null && refused != null) {
            undecodable.add(describe(
                    encoded instanceof DeliveredEntry<?, ?> delivered ? delivered.entry() : encoded, refused));
            refused = null;
            decoded = null;
        }
        index++;
        return decoded;
    }

    private Object parts(Object encoded) {
        if (encoded instanceof ScoredValue<?> member) {
            return new ScoredValue<>(leaf(member.value()), member.score());
        } else if (encoded instanceof GeoMatch<?> match) {
            return new GeoMatch<>(leaf(match.member()), match.distance(), match.hash(), match.position());
        } else if (encoded instanceof VectorMatch<?> match) {
            return new VectorMatch<>(leaf(match.element()), match.score(), match.attributes());
        } else if (encoded instanceof DeliveredEntry<?, ?> delivered) {
            return new DeliveredEntry<>(
                    (StreamEntry<?, ?>) parts(delivered.entry()), delivered.idle(), delivered.earlierDeliveries());
        } else if (encoded instanceof List<?> level) {
            return level.stream().map(this::parts).collect(Collectors.toCollection(ArrayList::new));
        } else if (encoded instanceof KeyValue<?, ?> pair) {
            return field(pair.key(), pair.value());
        } else if (encoded instanceof StreamEntry<?, ?> entry) {
            Map<Object, Object> fields = new LinkedHashMap<>();
            entry.fields().forEach((name, value) -> {
                KeyValue<Object, Object> pair = field(name, value);
                fields.put(pair.key(), pair.value());
            });
            return new StreamEntry<>(leaf(entry.key()), entry.id(), fields);
        }
        return leaf(encoded);
    }

    private KeyValue<Object, Object> field(Object name, Object value) {
        KeyValue<Object, Object> decoded = new KeyValue<>(leaf(name), leaf(value));
        if (refused != null && refusedField == null) {
            refusedField = (Encoded) name;
        }
        return decoded;
    }

    /** Runs the codec, unless the element has already failed. */
    private Object leaf(Object part) {
        if (refused != null || !(part instanceof Encoded encoded)) {
            return part;
        }
        if (BuiltInCodecs.includes(encoded.codec)) {
            return run(encoded); // It can only run out of heap, which is not the element's fault.
        }
        try {
            return run(encoded);
        } catch (Throwable thrown) {
            refused = encoded;
            cause = thrown;
            return part;
        }
    }

    /** Through the form in which the codec neither keeps nor changes the array. */
    private static Object run(Encoded encoded) {
        return requireNonNull(encoded.codec.decode(encoded.bytes, 0, encoded.bytes.length), "A codec returned null");
    }

    @SuppressWarnings("ArrayAsKeyOfSetOrMap") // The map is for iterating, as XADD and HSET do.
    private Undecodable describe(Object element, Encoded culprit) {
        Object key = poppedFrom;
        StreamId id = null;
        Map<byte[], byte[]> fields = new LinkedHashMap<>();
        if (element instanceof StreamEntry<?, ?> entry) {
            key = entry.key();
            id = entry.id();
            entry.fields().forEach((name, value) -> fields.put(((Encoded) name).bytes, ((Encoded) value).bytes));
        } else if (element instanceof KeyValue<?, ?> pair && pair.value() instanceof Encoded value) {
            fields.put(((Encoded) pair.key()).bytes, value.bytes);
        }
        Object member = element instanceof ScoredValue<?> scored ? scored.value() : element;
        // When only the key of a pop is refused, the element's own bytes are the ones that would be lost.
        Encoded stored = culprit == poppedFrom ? (Encoded) member : culprit;
        return new Undecodable(
                index,
                stored.bytes,
                key instanceof Encoded named ? named.bytes : null,
                refusedField == null ? null : refusedField.bytes,
                id,
                element instanceof ScoredValue<?> scored ? scored.score() : null,
                fields,
                undecodable.size() < MOST_CAUSES_KEPT ? cause : null);
    }
}
