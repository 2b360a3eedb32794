package io.wakeline.tools.simulate;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;

/** Cold starts against instance-hours, as SVG. A line joins the fixed times, so what lies below it beats them all. */
final class SvgPlot {
    private static final int LEFT = 70;
    private static final int RIGHT = 600;
    private static final int TOP = 44;
    private static final int BOTTOM = 350;
    private static final int STEPS = 5;

    private final List<PolicyReplay> replays;
    private final double hoursStep;
    private final double startsStep;
    private final StringBuilder svg = new StringBuilder();

    SvgPlot(List<PolicyReplay> replays) {
        this.replays = replays;
        hoursStep = step(
                replays.stream().mapToDouble(PolicyReplay::instanceHours).max().orElse(0));
        startsStep = Math.max(1, step((double)
                replays.stream().mapToLong(one -> one.coldStarts).max().orElse(0)));
    }

    /** A round number, of which five cover the value. */
    private static double step(double most) {
        double least = Math.max(most, 0.001) / STEPS;
        double unit = Math.pow(10, Math.floor(Math.log10(least)));
        return unit
                * DoubleStream.of(1, 2, 3, 4, 5)
                        .filter(factor -> factor * unit >= least)
                        .findFirst()
                        .orElse(10);
    }

    String svg() {
        add(
                "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 640 400' width='640' font-family='sans-serif' font-size='13'>");
        add("<title>Cold starts against instance-hours</title><rect width='640' height='400' fill='#fff'/>");
        for (int i = 0; i <= STEPS; i++) {
            double y = y(i * startsStep);
            add(
                    "<path d='M%d %.1fH%d' stroke='#ddd'/><text x='%d' y='%.1f' text-anchor='end'>%s</text>",
                    LEFT, y, RIGHT, LEFT - 8, y + 4, plain(i * startsStep));
            add(
                    "<text x='%.1f' y='%d' text-anchor='middle'>%s</text>",
                    x(i * hoursStep), BOTTOM + 18, plain(i * hoursStep));
        }
        add(
                "<text x='12' y='22'>Cold starts</text><text x='%d' y='390' text-anchor='end'>Instance-hours</text>",
                RIGHT);
        add(
                "<polyline fill='none' stroke='#889' points='%s'/>",
                replays.stream()
                        .filter(one -> !one.policy.learned())
                        .sorted(Comparator.comparing(one -> one.policy.time()))
                        .map(one -> String.format(
                                Locale.ROOT, "%.1f,%.1f", x(one.instanceHours()), y((double) one.coldStarts)))
                        .collect(Collectors.joining(" ")));
        for (PolicyReplay one : replays) {
            double x = x(one.instanceHours());
            double y = y((double) one.coldStarts);
            add(
                    "<g fill='%s'><circle cx='%.1f' cy='%.1f' r='4.5'/><text x='%.1f' y='%.1f'>%s</text></g>",
                    one.policy.learned() ? "#1767c9" : "#445", x, y, x + 5, y - 7, one.policy);
        }
        return svg.append("</svg>\n").toString();
    }

    private double x(double hours) {
        return LEFT + (RIGHT - LEFT) * hours / (STEPS * hoursStep);
    }

    private double y(double starts) {
        return BOTTOM - (BOTTOM - TOP) * starts / (STEPS * startsStep);
    }

    private static String plain(double value) {
        return new BigDecimal(value, new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    @SuppressWarnings("AnnotateFormatMethod") // That annotation is not among the program's libraries.
    private void add(String format, Object... values) {
        svg.append(String.format(Locale.ROOT, format, values)).append('\n');
    }
}
