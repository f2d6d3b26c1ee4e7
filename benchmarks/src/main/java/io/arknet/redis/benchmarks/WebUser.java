package io.arknet.redis.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.Socket;

/**
 * One user of the {@link WebApplication}: an HTTP connection and a session cookie. It speaks HTTP on a plain socket,
 * because a full client would take much of the processor time that it shares with the application.
 */
final class WebUser implements AutoCloseable {
    static final String HOST = "127.0.0.1";

    private static final String LENGTH = "Content-Length: ";
    private static final String SET_COOKIE = "Set-Cookie: ";

    private final Socket socket;
    private final BufferedReader input;
    private String cookieHeader = "";

    WebUser(int port) throws IOException {
        socket = new Socket(InetAddress.getAllByName(HOST)[0], port);
        socket.setTcpNoDelay(true);
        socket.setSoTimeout(60_000);
        input = new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1));
    }

    /** Returns the body, and throws unless the status is 200. */
    String get(String path) {
        try {
            String request = "GET " + path + " HTTP/1.1\r\nHost: " + HOST + "\r\n" + cookieHeader + "\r\n";
            socket.getOutputStream().write(request.getBytes(ISO_8859_1));
            String status = readLine();
            if (!status.startsWith("HTTP/1.1 200")) {
                throw new IllegalStateException("GET " + path + " was answered with " + status);
            }
            return readBody(readHeaders());
        } catch (IOException e) {
            throw new UncheckedIOException("GET " + path + " failed", e);
        }
    }

    /** Keeps the cookie, and returns the length of the body. */
    private int readHeaders() throws IOException {
        int length = 0;
        for (String header = readLine(); !header.isEmpty(); header = readLine()) {
            if (header.startsWith(LENGTH)) {
                length = Integer.parseInt(header.substring(LENGTH.length()));
            } else if (header.startsWith(SET_COOKIE)) {
                cookieHeader =
                        "Cookie: " + header.substring(SET_COOKIE.length()).split(";", 2)[0] + "\r\n";
            }
        }
        return length;
    }

    private String readBody(int length) throws IOException {
        char[] body = new char[length];
        for (int filled = 0; filled < length; ) {
            int read = input.read(body, filled, length - filled);
            if (read < 0) {
                throw new EOFException();
            }
            filled += read;
        }
        return new String(body);
    }

    private String readLine() throws IOException {
        String line = input.readLine();
        if (line == null) {
            throw new EOFException();
        }
        return line;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
