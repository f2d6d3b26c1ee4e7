package io.arknet.redis.internal.tls;

import io.arknet.redis.ClientOptions;
import io.arknet.redis.TlsFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/** Gives each new connection the TLS files and managers as they are now, or the last set that loaded. Thread-safe. */
public final class TlsSource {
    private record Loaded(List<Object> contents, TlsContext context) {}

    private final ClientOptions options;
    private volatile Loaded loaded;
    private volatile List<Object> warnedOf = List.of();

    /** @throws IllegalArgumentException if a file does not load */
    public TlsSource(ClientOptions options) {
        this.options = options;
        this.loaded = new Loaded(contents(), TlsContext.load(options));
    }

    /** Reads the files and asks the suppliers, so it may block. While nothing changes the context stays, with its sessions. */
    public TlsContext current() {
        Loaded last = loaded;
        List<Object> contents = contents();
        if (contents.equals(last.contents())) {
            return last.context();
        }
        try {
            TlsContext renewed = TlsContext.load(options);
            loaded = new Loaded(contents, renewed);
            return renewed;
        } catch (RuntimeException e) {
            // The next connection tries again even if nothing changes, since a read can fail by chance.
            if (!contents.equals(warnedOf)) {
                warnedOf = contents;
                LoggerFactory.getLogger("io.arknet.redis.RedisClient")
                        .warn(
                                "The TLS files have changed and do not load, so the last good ones stay in use: {}",
                                e.getMessage());
            }
            return last.context();
        }
    }

    private List<Object> contents() {
        Stream<Object> files = Stream.of(
                        options.tlsCertificateAuthority(), options.tlsCertificateFile(), options.tlsPrivateKeyFile())
                .filter(Objects::nonNull)
                .map(TlsSource::contentOf);
        Stream<Object> managers = Stream.of(options.tlsTrustManager(), options.tlsKeyManagers())
                .filter(Objects::nonNull)
                .map(TlsSource::suppliedBy);
        return Stream.concat(files, managers).toList();
    }

    private static Object suppliedBy(Supplier<?> supplier) {
        try {
            return Objects.requireNonNull(supplier.get());
        } catch (RuntimeException e) {
            return e.getClass(); // Loading says what is wrong.
        }
    }

    private static ByteBuffer contentOf(TlsFile file) {
        try {
            return ByteBuffer.wrap(file.read());
        } catch (IOException e) {
            return ByteBuffer.allocate(0); // Loading says what is wrong.
        }
    }
}
