package io.arknet.redis.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.function.Function;

/** Random inputs that are nearly right, for the tests to run and for Jazzer to start from. */
public final class Samples {
    private static final int SEEDS = 500;

    /** A space stands for CRLF. */
    private static final List<String> RESP = List.of(
            "+OK ",
            "-ERR ",
            ":1 ",
            ":-9223372036854775808 ",
            "_ ",
            "#t ",
            ",1.5e3 ",
            ",-inf ",
            ",nan ",
            "(123 ",
            "$0  ",
            "$3 abc ",
            "$-1 ",
            "!3 ERR ",
            "=7 txt:abc ",
            "*-1 ",
            "*0 ",
            "*1 ",
            "*2 ",
            "%1 ",
            "~2 ",
            ">0 ",
            ">2 ",
            "|0 ",
            "|1 ",
            "$20000 ",
            "*9999999 ",
            "$281474976710656 ");

    /** The choices for each part of a URL in turn. */
    private static final List<List<String>> URL = List.of(
            List.of("", "", "", " ", "\uFEFF", "'", "redis-cli -u ", "$ valkey-cli --tls -u "),
            List.of("redis://", "redis://", "rediss://", "valkey://", "VALKEYS://", ""),
            List.of("", "", "^@", ":^@", "app:^@", "app:@", "app:^%40@", "app:^@/?#:@", "app:^%@"),
            List.of("cache", "my_host.example", "10.0.0.1", "[::1]", "[fe80::1%25eth0]", "localhost", ""),
            List.of("", "", ":6380", ":65536", ":^"),
            List.of("", "", "/", "/2", "/^"),
            List.of("", "", "?password=^", "?db=2&protocol=resp2", "?client_name=a@b&ssl=true", "?user=app&tls=false"),
            List.of("", "", "", "\n", "'", " --tls"));

    private Samples() {}

    /** Writes each target's seeds under the given folder. */
    public static void main(String[] arguments) throws IOException {
        write(Path.of(arguments[0], "ReplyFuzzer", "seeds"), Samples::reply);
        write(Path.of(arguments[0], "UrlFuzzer", "seeds"), Samples::url);
    }

    private static void write(Path folder, Function<Random, byte[]> samples) throws IOException {
        Files.createDirectories(folder);
        Random random = new Random(0);
        for (int i = 0; i < SEEDS; i++) {
            Files.write(folder.resolve(Integer.toString(i)), samples.apply(random));
        }
    }

    static byte[] reply(Random random) {
        StringBuilder text = new StringBuilder("?".repeat(ReplyFuzzer.HEADER_BYTES));
        for (int left = random.nextInt(30); left >= 0; left--) {
            text.append(pick(RESP, random).replace(" ", "\r\n"));
        }
        byte[] input = damaged(text, random);
        for (int i = 0; i < ReplyFuzzer.HEADER_BYTES; i++) {
            input[i] = (byte) random.nextInt();
        }
        return input;
    }

    static byte[] url(Random random) {
        StringBuilder text = new StringBuilder();
        URL.forEach(choices -> text.append(pick(choices, random)));
        return damaged(text, random);
    }

    private static byte[] damaged(StringBuilder text, Random random) {
        byte[] bytes = text.toString().getBytes(UTF_8);
        while (bytes.length > 0 && random.nextInt(3) == 0) {
            bytes[random.nextInt(bytes.length)] =
                    random.nextBoolean() ? (byte) random.nextInt() : bytes[random.nextInt(bytes.length)];
        }
        return bytes;
    }

    private static String pick(List<String> choices, Random random) {
        return choices.get(random.nextInt(choices.size()));
    }
}
