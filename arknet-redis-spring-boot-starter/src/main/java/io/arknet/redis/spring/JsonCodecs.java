package io.arknet.redis.spring;

import io.arknet.redis.Codec;
import java.util.Objects;
import org.springframework.core.ParameterizedTypeReference;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.json.JsonMapper;

/**
 * Makes codecs that store values as JSON. A value is written and read as the type that is named here, and no class
 * name is added to it. A stored JSON {@code null} fails to decode, because a null result means a missing value.
 * Thread-safe, as are the codecs.
 */
public final class JsonCodecs {
    private final JsonMapper mapper;

    /** Codecs with this mapper's settings and modules. */
    public JsonCodecs(JsonMapper mapper) {
        this.mapper = Objects.requireNonNull(mapper, "The mapper is null");
    }

    /** A codec for a class. */
    public <T> Codec<T> of(Class<T> type) {
        return new JsonCodec<>(mapper, mapper.constructType(type));
    }

    /** A codec for a generic type, as in {@code of(new ParameterizedTypeReference<List<Item>>() {})}. */
    public <T> Codec<T> of(ParameterizedTypeReference<T> type) {
        return new JsonCodec<>(mapper, mapper.constructType(type.getType()));
    }

    private static final class JsonCodec<T> implements Codec<T> {
        private final ObjectReader reader;
        private final ObjectWriter writer;

        JsonCodec(JsonMapper mapper, JavaType type) {
            reader = mapper.readerFor(type);
            writer = mapper.writerFor(type);
        }

        @Override
        public byte[] encode(T value) {
            return writer.writeValueAsBytes(value);
        }

        // The form that reads the client's buffer is left alone: Jackson's exceptions can keep and quote their input.
        @Override
        public T decode(byte[] bytes) {
            T value = reader.readValue(bytes);
            if (value == null) {
                throw new IllegalArgumentException("The stored JSON is null, which is not a "
                        + reader.getValueType().toCanonical());
            }
            return value;
        }
    }
}
