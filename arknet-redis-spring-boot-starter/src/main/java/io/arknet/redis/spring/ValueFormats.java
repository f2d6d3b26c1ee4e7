package io.arknet.redis.spring;

import io.arknet.redis.Protocol;
import io.arknet.redis.ReadFrom;
import io.arknet.redis.ResetPolicy;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.convert.ConversionService;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.util.unit.DataSize;

/** Reads values as people write them. Only the starter's binder has these converters, so no other property is affected. */
final class ValueFormats {
    private static final String AMOUNT = "(?<amount>[+-]?(?:\\d{1,20}(?:_\\d{3}){0,6}(?:\\.\\d{1,9})?|\\.\\d{1,9}))";
    private static final Pattern SIZE = Pattern.compile(AMOUNT + "\\h*(?:(?<scale>[kmgt])i?)?(?:b|bytes?)?");
    private static final Pattern TIME_PART = Pattern.compile("\\G" + AMOUNT + "\\h*(?<unit>\\p{L}+)\\h*");
    private static final Pattern WHOLE_NUMBER = Pattern.compile("[+-]?(\\d+|\\d{1,3}([,_\\h]\\d{3})+)");
    private static final Pattern OUTER_SPACE = Pattern.compile("^[\\s\\h]++|(?<![\\s\\h])[\\s\\h]++$");

    private static final Pattern QUOTED = Pattern.compile("^(['\"])(.*)\\1$");

    static final ConversionService CONVERTERS = converters();

    /** What the binder converts. Given a String, it would try Spring's property editors first, which read 0x10 as 16. */
    record Text(String value) {}

    /** Says what is wrong with a value without quoting it. */
    static final class BadValue extends RuntimeException {
        private static final long serialVersionUID = 1L;

        BadValue(String problem) {
            super(problem);
        }
    }

    private ValueFormats() {}

    private static ConversionService converters() {
        GenericConversionService service = new GenericConversionService();
        service.addConverter(Text.class, String.class, Text::value);
        service.addConverter(Text.class, List.class, text -> List.of(text.value()));
        add(service, Integer.class, ValueFormats::wholeNumber);
        add(service, Boolean.class, text -> oneOf(Boolean.class, text, "true or false"));
        add(service, Duration.class, ValueFormats::time);
        add(service, DataSize.class, ValueFormats::size);
        add(service, ReadFrom.class, text -> oneOf(ReadFrom.class, text, "primary or replica_preferred or replica"));
        add(service, ResetPolicy.class, text -> oneOf(ResetPolicy.class, text, "always or when_dirty"));
        // A URL's query and HELLO both give the protocol as its bare number.
        add(
                service,
                Protocol.class,
                text -> oneOf(Protocol.class, text.replaceFirst("^\\d$", "resp$0"), "resp2 or resp3"));
        return service;
    }

    @SuppressWarnings("NullAway") // A converter may return null.
    private static <T> void add(GenericConversionService service, Class<T> type, Function<String, T> parse) {
        service.addConverter(Text.class, type, text -> {
            try {
                return text.value().isEmpty() ? null : parse.apply(text.value().toLowerCase(Locale.ROOT));
            } catch (ArithmeticException | NumberFormatException overflow) {
                throw new BadValue("is too large");
            }
        });
    }

    /** A properties file and Docker's --env-file both keep the quotes and trailing spaces that YAML would drop. */
    static String unwrap(String text) {
        return QUOTED.matcher(OUTER_SPACE.matcher(text).replaceAll("")).replaceFirst("$2");
    }

    /** Null if there are none. A quote is never part of an address, whether it is around each or around all. */
    static @Nullable List<String> addresses(Collection<?> entries) {
        List<String> addresses = entries.stream()
                .flatMap(entry ->
                        Arrays.stream(entry.toString().replaceAll("['\"]", "").split("[,\\n]")))
                .map(ValueFormats::unwrap)
                .filter(entry -> !entry.isEmpty())
                .toList();
        return addresses.isEmpty() ? null : addresses;
    }

    /** How a credential may have come to differ from what its author meant, if there is a sign of that. */
    static @Nullable String likelySlip(String option, Object raw, String text) {
        if (raw instanceof Number || raw instanceof Boolean) {
            return "arrived as a number or a boolean. YAML changes values such as 012345, 1e3 and yes: quote it.";
        }
        if (OptionNames.isPassword(option) && text.isEmpty()) {
            return "is empty. YAML drops a value that starts with #: quote it.";
        }
        if (OptionNames.isPassword(option) && !text.equals(text.strip())) {
            return "starts or ends with a space or a line break, which counts as part of it.";
        }
        return QUOTED.matcher(text).matches() ? "is wrapped in quotes, which count as part of it outside YAML." : null;
    }

    private static int wholeNumber(String text) {
        if (text.length() > 40 || !WHOLE_NUMBER.matcher(text).matches()) {
            throw new BadValue("must be a whole number, such as 1024");
        }
        return Integer.parseInt(text.replaceAll("[,_\\h]", ""));
    }

    /** Boot reads flags and constants leniently enough, but its refusal would quote the value. */
    private static <T> T oneOf(Class<T> type, String text, String choices) {
        try {
            return Objects.requireNonNull(
                    ApplicationConversionService.getSharedInstance().convert(text, type));
        } catch (ConversionFailedException quotesTheValue) {
            throw new BadValue("must be " + choices);
        }
    }

    private static DataSize size(String text) {
        Matcher size = SIZE.matcher(text);
        // A fraction of a byte is a slip: 65.536 may mean 65,536, and 1.5 has lost its unit.
        if (!size.matches() || (size.group("scale") == null && text.contains("."))) {
            throw new BadValue("must be a size, such as 65536, 64 KiB, 16MB or 1.5 GiB");
        }
        int power = size.group("scale") == null ? 0 : "kmgt".indexOf(size.group("scale")) + 1;
        return DataSize.ofBytes(scaled(size, 1L << (10 * power)));
    }

    private static Duration time(String text) {
        if (text.matches("[+-]?[\\d.,_]+")) {
            throw new BadValue("needs a unit, such as 5s or 500ms");
        }
        Duration total = Duration.ZERO;
        int end = 0;
        for (Matcher part = TIME_PART.matcher(text); part.find(); end = part.end()) {
            Duration unit = timeUnit(part.group("unit"));
            if (unit == null) {
                break;
            }
            total = total.plusNanos(scaled(part, unit.toNanos()));
        }
        try {
            return end == text.length() ? total : Duration.parse(text);
        } catch (DateTimeParseException notIso) {
            throw new BadValue("must be a time, such as 500ms, 5 s, 1.5s, 1m30s or PT5S");
        }
    }

    private static @Nullable Duration timeUnit(String name) {
        return switch (name) {
            case "ns", "nanos", "nanosecond", "nanoseconds" -> Duration.ofNanos(1);
            case "us", "µs", "μs", "micros", "microsecond", "microseconds" -> Duration.ofNanos(1000);
            case "ms", "msec", "millis", "millisecond", "milliseconds" -> Duration.ofMillis(1);
            case "s", "sec", "secs", "second", "seconds" -> Duration.ofSeconds(1);
            case "m", "min", "mins", "minute", "minutes" -> Duration.ofMinutes(1);
            case "h", "hr", "hour", "hours" -> Duration.ofHours(1);
            case "d", "day", "days" -> Duration.ofDays(1);
            default -> null;
        };
    }

    private static long scaled(Matcher quantity, long unit) {
        return new BigDecimal(quantity.group("amount").replace("_", ""))
                .multiply(BigDecimal.valueOf(unit))
                .toBigInteger()
                .longValueExact();
    }
}
