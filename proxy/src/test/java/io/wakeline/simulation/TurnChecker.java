package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.Pause;
import io.wakeline.settings.Keys;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Apps of one {@code exclusive} name never run at once, take turns fairly, and do not leave the turn unused. */
final class TurnChecker {
    /** The scaler sees a request that has left a little late, and a drain may be under way by then. */
    private static final long SEEN_LATE = 2 * SECOND;

    int turnsChecked;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private final List<FakeDeployment> apps = new ArrayList<>();
    private final Set<FakeDeployment> running = new HashSet<>();
    private final Map<FakeDeployment, Long> lastWaited = new HashMap<>();
    /** For each app that has requests and not the turn, those that have had a turn since. */
    private final Map<FakeDeployment, Set<FakeDeployment>> passedBy = new HashMap<>();

    private long lastInUse;

    TurnChecker(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    /** Adds an app that takes turns with the others added here. As on one machine, a write takes effect at once. */
    FakeDeployment deploy(String name, String settings) {
        FakeDeployment app = cluster.deploy(name, "exclusive=gpu " + settings);
        app.controllerLag = () -> 0;
        if (apps.isEmpty()) {
            time.afterEachStep(this::check);
        }
        apps.add(app);
        return app;
    }

    boolean isAskedToYield(FakeDeployment app) {
        return apps.contains(app)
                && apps.stream()
                        .anyMatch(other -> other != app
                                && lastWaited.containsKey(other)
                                && time.now() - lastWaited.get(other) < SEEN_LATE);
    }

    private void check() {
        List<FakeDeployment> up = apps.stream()
                .filter(app -> !app.pods.isEmpty() || app.pause == Pause.FROZEN)
                .toList();
        time.require(up.size() <= 1, () -> up + " run at once");
        for (FakeDeployment app : apps) {
            if (app.replicas == 0) {
                running.remove(app);
            } else if (running.add(app)) {
                turnsChecked++;
                passedBy.remove(app);
                passedBy.forEach((waiting, earlier) ->
                        time.require(earlier.add(app), () -> app + " has a second turn while " + waiting + " waits"));
            }
            if (app.replicas == 0
                    && cluster.apps.values().stream()
                            .anyMatch(one ->
                                    (one == app || one.settings.get(Keys.NEEDS).contains(app.id.name()))
                                            && isHeld(one))) {
                lastWaited.put(app, time.now());
                passedBy.putIfAbsent(app, new HashSet<>());
            } else {
                passedBy.remove(app);
            }
        }
        lastInUse = passedBy.isEmpty() || apps.stream().anyMatch(app -> !app.pods.isEmpty()) ? time.now() : lastInUse;
        time.require(time.now() - lastInUse < SECOND, () -> passedBy.keySet() + " wait, and nothing runs");
    }

    private boolean isHeld(FakeDeployment app) {
        return cluster.nodes.stream()
                .anyMatch(node -> !node.queueChecker(app).held.isEmpty());
    }
}
