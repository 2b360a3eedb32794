package io.wakeline.loadtest.harness;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Prints each figure beside its goal, and fails at the end if any was missed, so that one miss hides no other figure. */
public final class Goals {
    private final List<String> missed = new ArrayList<>();

    private boolean checked;

    public void atLeast(String what, double figure, double goal) {
        check(what, figure, "at least", goal, figure >= goal);
    }

    public void atMost(String what, double figure, double goal) {
        check(what, figure, "at most", goal, figure <= goal);
    }

    /** A figure that has no goal. */
    public void note(String what, double figure) {
        System.out.printf(Locale.ROOT, "%s: %.3f%n", what, figure);
    }

    private void check(String what, double figure, String side, double goal, boolean met) {
        String line = String.format(Locale.ROOT, "%s: %.3f; the goal is %s %s", what, figure, side, goal);
        System.out.println(line);
        checked = true;
        if (!met) {
            missed.add(line);
        }
    }

    /** The exit status, if it does not throw. */
    public int finish() {
        if (!missed.isEmpty()) {
            throw new LoadTestFailure(String.join("\n", missed));
        }
        if (!checked) {
            System.out.println("No goal applies to this choice of peers and loads.");
        }
        return 0;
    }
}
