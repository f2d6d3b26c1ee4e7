package io.arknet.redis.benchmarks;

import io.arknet.redis.benchmarks.Results.Comparison;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;

/** Draws our ratio to the best peer. The scale is logarithmic, so half the speed is as long a bar as twice the speed. */
final class Chart {
    private static final int WIDTH = 800;
    private static final int TOP = 64;
    private static final int ROW = 26;
    private static final int PLOT_LEFT = 280;
    private static final int PLOT_WIDTH = 290;

    private final StringBuilder svg = new StringBuilder();
    private final int lowestPower;
    private final int highestPower;

    private Chart(List<Comparison> rows) {
        DoubleSummaryStatistics range = DoubleStream.of(0.5, 2).summaryStatistics();
        rows.forEach(row -> range.combine(row.ours().roundRatiosTo(row.theirs())));
        lowestPower = (int) Math.floor(log2(range.getMin()));
        highestPower = (int) Math.ceil(log2(range.getMax()));
    }

    static String svg(List<Comparison> rows) {
        Chart chart = new Chart(rows);
        int bottom = TOP + ROW * rows.size();
        chart.head(bottom + 32);
        chart.axis(bottom);
        for (int i = 0; i < rows.size(); i++) {
            chart.bar(rows.get(i), TOP + ROW * i + ROW / 2);
        }
        return chart.svg + "</svg>\n";
    }

    /** It paints its own background, because a page's theme need not be the one that the browser reports. */
    private void head(int height) {
        draw("""
            <svg xmlns="http://www.w3.org/2000/svg" width="%1$d" height="%2$d" viewBox="0 0 %1$d %2$d" role="img" font-family="sans-serif" font-size="13">
            <title>Speed of arknet-redis divided by that of the best peer</title>
            <style>
            .page{fill:#fff}text{fill:#1f2328}.note{fill:#59636e}.grid{stroke:#d1d9e0}.ink{stroke:#1f2328}
            .win{fill:#3b8eea}.loss{fill:#e8710a}.level{fill:#8c959f}
            @media (prefers-color-scheme:dark){.page{fill:#0d1117}text{fill:#e6edf3}.note{fill:#9198a1}.grid{stroke:#3d444d}.ink{stroke:#e6edf3}}
            </style>
            <rect class="page" width="%1$d" height="%2$d" rx="6"/>
            <text x="16" y="26" font-size="15" font-weight="bold">Speed of arknet-redis divided by that of the best peer</text>
            <text class="note" x="16" y="46">Left of 1x, we lose. Grey is within 10%%. Thin lines span the rounds. Logarithmic scale.</text>
            """, WIDTH, height);
    }

    private void axis(int bottom) {
        for (int power = lowestPower; power <= highestPower; power++) {
            long x = x(Math.pow(2, power));
            String label = power < 0 ? "1/" + (1L << -power) : (1L << power) + "x";
            draw("<path class=\"%s\" d=\"M%d %dV%d\"/>", power == 0 ? "ink" : "grid", x, TOP, bottom);
            draw("<text class=\"note\" x=\"%d\" y=\"%d\" text-anchor=\"middle\">%s</text>", x, bottom + 18, label);
        }
    }

    private void bar(Comparison row, int middle) {
        double ratio = row.ratio();
        String kind = Math.abs(ratio - 1) < Target.NOISE ? "level" : ratio > 1 ? "win" : "loss";
        DoubleSummaryStatistics rounds = row.ours().roundRatiosTo(row.theirs());
        draw(
                "<text x=\"16\" y=\"%d\">%s</text>",
                middle + 4, row.title().replace("&", "&amp;").replace("<", "&lt;"));
        draw(
                "<rect class=\"%s\" x=\"%d\" y=\"%d\" width=\"%d\" height=\"16\"/>",
                kind, Math.min(x(1), x(ratio)), middle - 8, Math.abs(x(ratio) - x(1)));
        draw("<path class=\"ink\" d=\"M%d %dH%d\"/>", x(rounds.getMin()), middle, x(rounds.getMax()));
        draw(
                "<text x=\"%d\" y=\"%d\" text-anchor=\"end\" font-weight=\"bold\">%s</text>",
                PLOT_LEFT + PLOT_WIDTH + 62, middle + 4, Report.times(ratio));
        draw(
                "<text class=\"note\" x=\"%d\" y=\"%d\">%s</text>",
                PLOT_LEFT + PLOT_WIDTH + 72, middle + 4, row.peer().title());
    }

    private long x(double ratio) {
        return PLOT_LEFT + Math.round(PLOT_WIDTH * (log2(ratio) - lowestPower) / (highestPower - lowestPower));
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation is not a dependency of ours.
    private void draw(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }

    private static double log2(double value) {
        return Math.log(value) / Math.log(2);
    }
}
