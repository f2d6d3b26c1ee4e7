import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.util.stream.IntStream;

/**
 * Prints the first free port from FIRST to LAST, or nothing. It binds rather than connects, so whatever already
 * listens there is not disturbed.
 */
final class FreePort {
    public static void main(String[] args) {
        IntStream.rangeClosed(Integer.parseInt(args[0]), Integer.parseInt(args[1]))
                // macOS lets a socket on loopback hide another's on all addresses, so both are tried.
                .filter(port -> canBind("127.0.0.1", port) && canBind("0.0.0.0", port))
                .findFirst()
                .ifPresent(System.out::println);
    }

    private static boolean canBind(String host, int port) {
        try (Socket socket = new Socket()) {
            socket.setReuseAddress(true);
            socket.bind(new InetSocketAddress(host, port));
            return true;
        } catch (IOException taken) {
            return false;
        }
    }
}
