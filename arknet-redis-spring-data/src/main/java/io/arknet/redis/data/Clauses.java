package io.arknet.redis.data;

import io.arknet.redis.Command;
import org.springframework.data.redis.connection.CompareCondition;
import org.springframework.data.redis.core.types.Expiration;

/** Writes Spring's conditions and expiries into commands that are too new for the client to have a typed method. */
final class Clauses {
    private Clauses() {}

    static Command.Builder condition(Command.Builder command, CompareCondition condition) {
        String subject = condition.getComparison() == CompareCondition.ComparisonFunction.DIGEST ? "IFD" : "IF";
        String operator = condition.getOperator() == CompareCondition.ComparisonOperator.EQUALS ? "EQ" : "NE";
        return command.arg(subject + operator).arg(condition.getValue().asBytes());
    }

    /** The expiry of a value that is being written, which has none unless told. */
    static Command.Builder expiryOfWrite(Command.Builder command, Expiration expiration) {
        return expiry(command, expiration).flag("KEEPTTL", expiration.isKeepTtl());
    }

    /** The expiry of a value that is being read, which keeps its own unless told. */
    static Command.Builder expiryOfRead(Command.Builder command, Expiration expiration) {
        return expiry(command, expiration).flag("PERSIST", expiration.isPersistent());
    }

    private static Command.Builder expiry(Command.Builder command, Expiration expiration) {
        if (expiration.isPersistent() || expiration.isKeepTtl()) {
            return command;
        }
        String suffix = expiration.isUnixTimestamp() ? "AT" : "";
        return expiration.isPrecise()
                ? command.arg("PX" + suffix).arg(expiration.getExpirationTimeInMilliseconds())
                : command.arg("EX" + suffix).arg(expiration.getExpirationTimeInSeconds());
    }
}
