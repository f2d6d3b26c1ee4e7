package io.arknet.redis.internal.connection;

import io.arknet.redis.ConnectOptions;
import io.arknet.redis.ErrorCode;
import io.arknet.redis.HandshakeException;
import io.arknet.redis.HandshakeException.Reason;
import io.arknet.redis.Protocol;
import io.arknet.redis.RedisException;
import io.arknet.redis.Reply;
import io.arknet.redis.ServerException;
import io.arknet.redis.internal.command.ServerError;
import io.arknet.redis.internal.command.ServerErrors;
import io.arknet.redis.internal.connection.Handshake.Step;
import io.netty.handler.ssl.NotSslRecordException;
import java.net.ConnectException;
import java.net.NoRouteToHostException;
import java.net.UnknownHostException;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** Says why connecting failed and what to do, and tells a definite refusal from a passing fault. */
record Diagnosis(ConnectOptions options, boolean tls) {
    private static final String USE_RESP2 = "if it has no RESP3, set protocol: resp2";
    private static final String TURN_TLS_ON = "if this port expects TLS, set tls: true or use rediss://";
    private static final String TURN_TLS_OFF = "if this is a plain port, turn TLS off or use the server's TLS port";

    /** The failure for an error reply to a handshake step, or null if the connection is usable in spite of it. */
    @Nullable
    RedisException refused(Step step, Reply.ErrorReply error) {
        ServerError kind = ServerError.of(error.message());
        if (step == Step.SETINFO && kind != ServerError.TOO_MANY_CLIENTS && kind != ServerError.DENIED) {
            return null; // Servers before Redis 7.2 lack it.
        }
        String text = ServerErrors.withoutArguments(error.message());
        String password = options.password();
        if (password != null && !password.isEmpty() && text.contains(password)) {
            // Not masked in place: a gap in a well-known sentence would give the password away.
            text = error.prefix().contains(password) ? "an error" : error.prefix();
        }
        Throwable cause = new ServerException(text, false, text, null);
        String said = "the server answered " + step + " with \"" + text + "\"; ";
        if (kind == ServerError.TOO_MANY_CLIENTS) {
            return passing(said + "close other connections or raise its maxclients", cause);
        }
        if (kind == ServerError.DENIED) {
            return definite(Reason.LOGIN, said + "set a password on it, or turn its protected mode off", cause);
        }
        if (kind == ServerError.NOAUTH && step == Step.HELLO && password != null) {
            // The login was part of HELLO, so this is a proxy that takes one only from AUTH.
            return definite(Reason.PROTOCOL, said + USE_RESP2, cause);
        }
        if (kind.means(ServerError.Meaning.BAD_LOGIN)) {
            return definite(Reason.LOGIN, said + "check username and password", cause);
        }
        RedisException refusal = switch (step) {
            case RESET -> definite(Reason.PROTOCOL, said + "only connections that are clean can be reused", cause);
            case HELLO -> definite(Reason.PROTOCOL, said + USE_RESP2, cause);
            case AUTH -> definite(Reason.LOGIN, said + "check username and password", cause);
            case SELECT -> definite(Reason.DATABASE, said + "check database and the user's rights", cause);
            // The round trip is all that PING is for, and hosted services may refuse CLIENT.
            case PING, SETNAME, SETINFO, ID -> null;
        };
        boolean passes = refusal != null && kind.means(ServerError.Meaning.TEMPORARY);
        return passes ? passing(said + "try again shortly", cause) : refusal;
    }

    RedisException unexpected(Step step) {
        String cure = step == Step.HELLO ? USE_RESP2 : "check host and port";
        return definite(Reason.PROTOCOL, "the server did not confirm " + step + "; " + cure, null);
    }

    RedisException unexpectedCluster() {
        return definite(
                Reason.CLUSTER,
                "it is a node of a Redis Cluster; set cluster.nodes and leave reconnect true, or give its address with discover_cluster: false to use this node alone",
                null);
    }

    /** The connection ended before the handshake did. */
    RedisException interrupted(Failure failure) {
        Throwable cause = failure.cause();
        if (cause instanceof NotSslRecordException) {
            // Not kept as the cause: its message is a dump of whatever the peer sent.
            return definite(Reason.TLS, "the server did not answer in TLS; " + TURN_TLS_OFF, null);
        }
        if (isTlsRefusal(cause)) {
            return definite(
                    Reason.TLS,
                    "TLS failed (" + cause + "); check that tls_certificate_authority signed the server's certificate,"
                            + " that the certificate names this host or tls_server_name, and that tls_certificate_file"
                            + " is set and trusted if the server asks for one",
                    cause);
        }
        if (failure.code() == ErrorCode.PROTOCOL_ERROR || failure.code() == ErrorCode.RESPONSE_LIMIT) {
            String cure = "; check that this is a Redis port" + (tls ? "" : ", and " + TURN_TLS_ON);
            return definite(Reason.PROTOCOL, failure.reason() + cure, cause);
        }
        String cure = tls ? "it may want a client certificate (tls_certificate_file), or " + TURN_TLS_OFF : TURN_TLS_ON;
        if (options.protocol() == Protocol.RESP3) {
            cure += "; " + USE_RESP2; // Some proxies hang up on a command that they do not know.
        }
        return passing("the server closed the connection during the handshake; " + cure, cause);
    }

    private static boolean isTlsRefusal(@Nullable Throwable cause) {
        return cause instanceof SSLHandshakeException
                || (cause instanceof SSLException
                        && String.valueOf(cause.getMessage()).contains("fatal alert"));
    }

    RedisException unreachable(Throwable cause) {
        if (cause instanceof Login.SupplierFailed) {
            // Only as the cause: what a supplier throws may quote a secret.
            return passing("the credentials supplier failed; see the cause", cause.getCause());
        }
        if (cause instanceof UnknownHostException) {
            return passing("the name does not resolve; check host and DNS", cause);
        }
        if (options.socket() != null) {
            return passing(
                    "the socket did not open (" + cause
                            + "); check its path and permissions, and that the server is running",
                    cause);
        }
        boolean ordinary = cause instanceof ConnectException || cause instanceof NoRouteToHostException;
        String what = ordinary ? "nothing accepted the connection" : cause.toString();
        return passing(what + "; check host and port, and that the server is running", cause);
    }

    RedisException timedOut(Dial.Stage stage, @Nullable Throwable earlier) {
        String detail = switch (stage) {
            case RESOLVING ->
                options.credentials() == null
                        ? "while looking up the name; check host and DNS"
                        : "while waiting for the name lookup or the credentials supplier; check both";
            case CONNECTING -> "before the server accepted; check host, port and firewalls";
            case SECURING -> "with no answer to the TLS greeting; " + TURN_TLS_OFF;
            case GREETING -> "with no answer to the handshake; the server may be stalled";
        };
        return new RedisException(ErrorCode.TIMEOUT, false, message("connect_timeout passed " + detail), earlier);
    }

    private RedisException definite(Reason reason, String detail, @Nullable Throwable cause) {
        return new HandshakeException(reason, message(detail), cause);
    }

    private RedisException passing(String detail, @Nullable Throwable cause) {
        return new RedisException(ErrorCode.CONNECTION_FAILED, false, message(detail), cause);
    }

    private String message(String detail) {
        return "Connecting to " + options.endpoint() + " failed: " + detail + ".";
    }
}
