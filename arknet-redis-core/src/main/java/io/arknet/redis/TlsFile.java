package io.arknet.redis;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A PEM file, wherever it is kept. It is read each time TLS is loaded, not when the options are built. */
public interface TlsFile {
    /** What messages call this file: its path or location, never its content. */
    String name();

    /** The file's present content. */
    byte[] read() throws IOException;

    /** The file at a path. */
    static TlsFile of(Path path) {
        record OnDisk(String name, Path path) implements TlsFile {
            @Override
            public byte[] read() throws IOException {
                return Files.readAllBytes(path);
            }
        }
        return new OnDisk(path.toString(), path);
    }
}
