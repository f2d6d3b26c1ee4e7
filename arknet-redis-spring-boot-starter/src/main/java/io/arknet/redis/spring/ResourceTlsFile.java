package io.arknet.redis.spring;

import io.arknet.redis.TlsFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import org.springframework.core.io.ResourceLoader;

/** A PEM file at a path or a Spring resource location. */
final class ResourceTlsFile implements TlsFile {
    private static final String INLINE = "base64:";

    private final String location;
    private final ResourceLoader resources;

    ResourceTlsFile(String location, ResourceLoader resources) {
        this.location = location;
        this.resources = resources;
    }

    @Override
    public String name() {
        // Such a location is the content itself, which may be a private key.
        return location.startsWith(INLINE) ? INLINE + "***" : location;
    }

    @Override
    public byte[] read() throws IOException {
        try {
            return resources.getResource(location).getContentAsByteArray();
        } catch (FileNotFoundException e) {
            // Spring's message for a missing path is that path and no reason.
            throw resources.getResource(location).exists() ? e : new NoSuchFileException(location);
        } catch (IllegalArgumentException e) {
            throw new IOException("it is not a valid resource location", e);
        }
    }
}
