package io.wakeline.simulation;

import static io.wakeline.simulation.Timeline.MS;
import static io.wakeline.simulation.Timeline.SECOND;

import io.wakeline.settings.Keys;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Watches {@code max-concurrency} over all interceptors. While they are steady, no instance is given more than its cap
 * and no slot lies idle that a request could use. {@link Desk} checks the bound that holds at all other times.
 */
final class Caps {
    private static final long LOOK = 100 * MS;
    private static final long LONGEST_IDLE_SLOT = 300 * MS;

    /** A dead borrower's slots are free again after 2 s. */
    private static final long SETTLING = 3 * SECOND;

    /** The most that any instance has had, as a multiple of its cap. */
    double worst;

    long grants;
    long steadyGrants;

    private final World world;
    private final Timeline time;
    private final Map<Deployment, Long> stuckSince = new HashMap<>();
    private long disturbedUntil;

    Caps(World world) {
        this.world = world;
        this.time = world.time;
        time.after(LOOK, this::look);
    }

    void disturb(long span) {
        disturbedUntil = Math.max(disturbedUntil, time.now() + span);
    }

    private boolean steady() {
        return time.now() > Math.max(disturbedUntil, world.lastClockJump) + SETTLING;
    }

    void granted(Request request, Pod pod) {
        stuckSince.remove(request.app);
        request.app.settings.get(Keys.MAX_CONCURRENCY).ifPresent(cap -> {
            int load = pod.requests.size();
            worst = Math.max(worst, (double) load / cap);
            grants++;
            steadyGrants += steady() ? 1 : 0;
            time.require(load <= cap || !steady(), () -> pod + " has " + load + " requests, above max-concurrency");
        });
    }

    private void look() {
        time.after(LOOK, this::look);
        List<View.Seat> seats = world.seats();
        if (seats.size() != world.nodes.size()
                || world.nodes.stream()
                        .anyMatch(node -> !node.loop.running()
                                || node.silentUntil > time.now()
                                || !node.view.seats().equals(seats))) {
            disturb(0);
        }
        for (Deployment app : world.apps.values()) {
            int cap = app.settings.get(Keys.MAX_CONCURRENCY).orElse(0);
            if (cap > 0 && steady() && world.nodes.stream().anyMatch(node -> couldGo(node.desk(app), cap))) {
                long since = stuckSince.computeIfAbsent(app, same -> time.now());
                time.require(time.now() - since < LONGEST_IDLE_SLOT, () -> "requests wait for a free slot of " + app);
            } else {
                stuckSince.remove(app);
            }
        }
    }

    private boolean couldGo(Desk desk, int cap) {
        return !desk.held.isEmpty()
                && desk.queue().demand(desk.node.loop.nanos()).usable().stream()
                        .anyMatch(pod -> load(desk.app, pod) < cap);
    }

    private int load(Deployment app, String pod) {
        return world.nodes.stream()
                .mapToInt(node -> node.desk(app).busy.getOrDefault(pod, 0))
                .sum();
    }
}
