package io.arknet.redis.data;

import io.arknet.redis.testkit.ScriptedServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Stands in for a newer server, or one with modules: it answers one command with given bytes. */
final class NewerServer implements AutoCloseable {
    final ScriptedServer socket = ScriptedServer.start(this::serve);
    private volatile String reply = "";
    private volatile String received = "";

    void willAnswer(String resp) {
        reply = resp;
        received = "";
    }

    /** The last command that was neither a handshake's nor a batch's own. */
    String received() {
        return received;
    }

    private void serve(ScriptedServer.Session session) throws IOException {
        List<String> queued = null;
        while (true) { // Until the connection closes, which ends the script.
            List<String> command = session.readCommand();
            if (command.get(0).equals("MULTI")) {
                queued = new ArrayList<>();
                session.write("+OK\r\n");
            } else if (queued == null) {
                session.write(answer(command));
            } else if (command.get(0).equals("EXEC")) {
                session.write("*" + queued.size() + "\r\n" + String.join("", queued));
                queued = null;
            } else {
                queued.add(answer(command));
                session.write("+QUEUED\r\n");
            }
        }
    }

    private String answer(List<String> command) {
        return switch (command.get(0)) {
            case "HELLO" ->
                "%6|+server|+redis|+version|+8.4.0|+proto|:3|+id|:1|+mode|+standalone|+role|+master|"
                        .replace("|", "\r\n");
            case "CLIENT" -> "+OK\r\n";
            case "PING" -> "+PONG\r\n";
            default -> {
                received = inMilliseconds(String.join(" ", command));
                yield reply;
            }
        };
    }

    /** Drivers differ in the unit that they give an expiry. */
    private static String inMilliseconds(String command) {
        return command.replaceAll(" EX(AT)? (\\d+)", " PX$1 $2000");
    }

    @Override
    public void close() {
        socket.close();
    }
}
