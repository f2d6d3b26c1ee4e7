package io.arknet.redis.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.ProtocolException;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/**
 * A fake server on loopback, for bytes that a real one will not send.
 *
 * <pre>{@code
 * try (ScriptedServer server = ScriptedServer.start(session -> {
 *     session.answerHello();
 *     session.readCommand();
 *     session.write("$-7\r\n");
 *     session.awaitClose();
 * })) { ... }
 * }</pre>
 */
public final class ScriptedServer implements AutoCloseable {
    private static final int BACKLOG = 1024;

    private final ServerSocket listener;
    private final Script script;
    private final Thread acceptor;
    private final Queue<Conversation> conversations = new ConcurrentLinkedQueue<>();
    private final Queue<List<String>> received = new ConcurrentLinkedQueue<>();
    private final Queue<Throwable> failures = new ConcurrentLinkedQueue<>();

    private record Conversation(Session session, Thread thread) {}

    private ScriptedServer(Script script) throws IOException {
        this.script = script;
        listener = new ServerSocket();
        listener.bind(Loopback.address(0), BACKLOG);
        acceptor = newThread("acceptor", this::accept);
    }

    /** Listens on a free port and runs the script for each connection, on a thread of its own. */
    public static ScriptedServer start(Script script) {
        try {
            ScriptedServer server = new ScriptedServer(script);
            server.acceptor.start();
            return server;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Always {@code 127.0.0.1}. */
    public String host() {
        return Loopback.HOST;
    }

    /** The port that it listens on. */
    public int port() {
        return listener.getLocalPort();
    }

    /** {@code redis://127.0.0.1:port}. */
    public String url() {
        return "redis://" + host() + ":" + port();
    }

    /** The commands read so far, from all connections, in the order read. */
    public List<List<String>> received() {
        return List.copyOf(received);
    }

    /** How many connections it has accepted, closed ones included. */
    public int connections() {
        return conversations.size();
    }

    /**
     * Closes every connection, interrupts the scripts and waits for them to end.
     *
     * @throws AssertionError the first failure of a script, with any others suppressed in it
     */
    @Override
    public void close() {
        try {
            listener.close();
        } catch (IOException e) {
            failures.add(e);
        }
        join(acceptor);
        for (Conversation conversation : conversations) {
            conversation.session().close();
            conversation.thread().interrupt();
        }
        conversations.forEach(conversation -> join(conversation.thread()));
        rethrowFailures();
    }

    private void accept() {
        try {
            while (true) {
                Session session = new Session(listener.accept(), received::add);
                Thread thread = newThread("session-" + (connections() + 1), () -> play(session));
                conversations.add(new Conversation(session, thread));
                thread.start();
            }
        } catch (IOException e) {
            if (!listener.isClosed()) {
                failures.add(e);
            }
        }
    }

    private void play(Session session) {
        try {
            script.run(session);
            session.finish();
        } catch (ConnectionClosed e) {
            // A client may hang up at any point of a script.
        } catch (Throwable e) {
            if (!(e instanceof InterruptedException && listener.isClosed())) {
                failures.add(e);
            }
        } finally {
            session.close();
        }
    }

    private Thread newThread(String role, Runnable work) {
        Thread thread = new Thread(work, "scripted-server-" + port() + "-" + role);
        thread.setDaemon(true);
        return thread;
    }

    private void join(Thread thread) {
        if (!Threads.awaitEnd(thread)) {
            failures.add(new AssertionError(thread.getName() + " did not end when the server closed"));
        }
    }

    private void rethrowFailures() {
        Throwable first = failures.poll();
        if (first == null) {
            return;
        }
        AssertionError error = first instanceof AssertionError failed
                ? failed
                : new AssertionError("The script threw " + first, first);
        failures.stream().filter(other -> other != first).forEach(error::addSuppressed);
        failures.clear();
        throw error;
    }

    /** The server's side of one connection. When it returns, the connection closes. */
    @FunctionalInterface
    public interface Script {
        /** Whatever this throws fails {@link ScriptedServer#close()}, unless it only says that the connection closed. */
        void run(Session session) throws Exception;
    }

    /** One connection. Once it is closed, reads and writes throw an {@link IOException} that ends the script quietly. */
    public static final class Session {
        private static final String HELLO_REPLY = String.join(
                "\r\n",
                "%7",
                "$6\r\nserver\r\n$5\r\nredis",
                "$7\r\nversion\r\n$6\r\n7.0.15",
                "$5\r\nproto\r\n:3",
                "$2\r\nid\r\n:1",
                "$4\r\nmode\r\n$10\r\nstandalone",
                "$4\r\nrole\r\n$6\r\nmaster",
                "$7\r\nmodules\r\n*0\r\n");

        private static final String SET_INFO = "*4\r\n$6\r\nCLIENT\r\n$7\r\nSETINFO\r\n";

        private final Socket socket;
        private final InputStream in;
        private final Consumer<List<String>> recorder;
        private boolean owesReply;

        private Session(Socket socket, Consumer<List<String>> recorder) throws IOException {
            this.socket = socket;
            this.recorder = recorder;
            in = new BufferedInputStream(socket.getInputStream());
            socket.setTcpNoDelay(true);
        }

        /**
         * Waits for the next command, and gives its name and arguments as UTF-8 text. The handshake's {@code CLIENT
         * SETINFO} is answered here, and neither returned nor counted as received.
         */
        public List<String> readCommand() throws IOException {
            try {
                in.mark(1);
                int unused = in.read();
                in.reset();
                if (answerSetInfo()) {
                    return readCommand();
                }
                List<String> command = Resp2.readCommand(in);
                owesReply = true;
                recorder.accept(command);
                return command;
            } catch (ProtocolException e) {
                throw e;
            } catch (IOException e) {
                throw new ConnectionClosed(e);
            }
        }

        /** Sends the text at once, as UTF-8, adding nothing. */
        public void write(String text) throws IOException {
            write(text.getBytes(UTF_8));
        }

        /** Sends the bytes at once. */
        public void write(byte[] bytes) throws IOException {
            owesReply = false;
            try {
                socket.getOutputStream().write(bytes);
            } catch (IOException e) {
                throw new ConnectionClosed(e);
            }
        }

        /** Reads a command, which must be {@code HELLO}, and answers as a standalone Redis 7.0 does in RESP3. */
        public void answerHello() throws IOException {
            String name = readCommand().stream().findFirst().orElse("an empty command");
            if (!name.equalsIgnoreCase("HELLO")) {
                throw new AssertionError("Expected HELLO but the client sent " + name);
            }
            write(HELLO_REPLY);
            try {
                answerSetInfo();
            } catch (IOException e) {
                throw new ConnectionClosed(e);
            }
        }

        /** Takes each {@code CLIENT SETINFO} that is next, and answers it if its turn has come. False if there is none. */
        private boolean answerSetInfo() throws IOException {
            for (boolean any = false; ; any = true) {
                in.mark(SET_INFO.length());
                String next = new String(in.readNBytes(Math.min(in.available(), SET_INFO.length())), UTF_8);
                in.reset();
                if (!next.equals(SET_INFO)) {
                    return any;
                }
                Resp2.readCommand(in);
                if (!owesReply) {
                    write("+OK\r\n");
                }
            }
        }

        /** Answers nothing until the connection closes. Commands that arrive meanwhile count as received. */
        public void awaitClose() {
            try {
                try {
                    while (true) {
                        readCommand();
                    }
                } catch (ProtocolException notCommands) {
                    in.transferTo(OutputStream.nullOutputStream());
                }
            } catch (IOException closed) {
                // That is what was being waited for.
            }
        }

        /** Closes the connection at once. */
        public void close() {
            try {
                socket.close();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }

        /** Closing with input unread would reset the connection, and could discard the script's last bytes. */
        private void finish() throws ConnectionClosed {
            try {
                socket.shutdownOutput();
            } catch (IOException e) {
                throw new ConnectionClosed(e);
            }
            awaitClose();
        }
    }

    private static final class ConnectionClosed extends IOException {
        private static final long serialVersionUID = 1;

        ConnectionClosed(IOException cause) {
            super("The connection is closed", cause);
        }
    }
}
