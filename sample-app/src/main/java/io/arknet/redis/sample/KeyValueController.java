package io.arknet.redis.sample;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.arknet.redis.RedisClient;
import io.arknet.redis.RedisCommands;
import io.arknet.redis.ServerException;
import jakarta.servlet.http.HttpServletRequest;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** Single commands need no lease: every request thread shares the client's one connection. */
@RestController
class KeyValueController {
    private static final int MAX_BODY_BYTES = 1 << 20;

    private final RedisCommands<String, String> redis;

    KeyValueController(RedisClient client) {
        redis = client.sync();
    }

    /** Spring drops what follows a semicolon in a path, so a write to {@code a;b} would land on {@code a}. */
    @ModelAttribute
    void refuseSemicolons(HttpServletRequest request) {
        if (request.getRequestURI().contains(";")) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "A ';' in a key must be percent-encoded");
        }
    }

    /** Takes the raw body as UTF-8, whatever its content type claims. */
    @PutMapping("/kv/{key}")
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void put(@PathVariable String key, InputStream body) throws IOException {
        byte[] bytes = body.readNBytes(MAX_BODY_BYTES + 1);
        if (bytes.length > MAX_BODY_BYTES) {
            throw new ResponseStatusException(HttpStatus.CONTENT_TOO_LARGE, "The body must be at most 1 MiB");
        }
        try {
            redis.set(key, UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString());
        } catch (CharacterCodingException e) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The body must be UTF-8 text");
        }
    }

    @GetMapping("/kv/{key}")
    ResponseEntity<String> get(@PathVariable String key) {
        String value = redis.get(key);
        if (value == null) {
            throw new ResponseStatusException(HttpStatus.NOT_FOUND, "No such key");
        }
        return ResponseEntity.ok()
                .contentType(new MediaType(MediaType.TEXT_PLAIN, UTF_8))
                .body(value);
    }

    /** A counter is an ordinary key, so {@code /kv/{key}} reads and sets it. */
    @PostMapping("/counters/{name}")
    String increment(@PathVariable String name) {
        try {
            return String.valueOf(redis.incr(name));
        } catch (ServerException e) {
            if (e.prefix().equals("ERR")) {
                throw new ResponseStatusException(HttpStatus.UNPROCESSABLE_CONTENT, e.error());
            }
            throw e;
        }
    }
}
