package io.wakeline.loadtest.cpu;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Loads a proxy until it stops getting cheaper, which for a JVM is when the JIT has finished. */
final class WarmUp {
    private static final int STEP_SECONDS = 3;
    private static final int STEADY_STEPS = 3;
    private static final double NOISE = 1.03;

    private WarmUp() {}

    static void run(LoadTarget target, LoadGenerator client, int minSeconds, int maxSeconds)
            throws IOException, InterruptedException {
        if (!target.proxy().compiles()) {
            target.run("warm-up", client, Duration.ofSeconds(1));
            return;
        }
        List<Double> rates = new ArrayList<>();
        for (int left = maxSeconds; left > 0; left -= STEP_SECONDS) {
            rates.add(target.run("warm-up", client, Duration.ofSeconds(Math.min(left, STEP_SECONDS)))
                    .perCpuSecond());
            if (rates.size() * STEP_SECONDS >= minSeconds && isSteady(rates)) {
                return;
            }
        }
        System.out.println(target.name() + " was not steady after " + maxSeconds + " s; raise --max-warm-up.");
    }

    /** Compares bests, since a disturbance can make a step slower but not faster. */
    static boolean isSteady(List<Double> rates) {
        int earlier = rates.size() - STEADY_STEPS;
        return earlier > 0 && Collections.max(rates) <= NOISE * Collections.max(rates.subList(0, earlier));
    }
}
