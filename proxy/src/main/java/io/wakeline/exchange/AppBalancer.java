package io.wakeline.exchange;

import io.wakeline.app.AppId;
import io.wakeline.hold.AddressHash;
import io.wakeline.hold.TrafficSplit;
import io.wakeline.route.RouteTable;
import java.net.InetAddress;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Chooses among the apps that one Service selects, in proportion to their instances in rotation. */
final class AppBalancer {
    private AppBalancer() {}

    /**
     * Null if none of them exists.
     *
     * @param address if the choice must be the same for it each time, and on every interceptor
     * @param hasClient whether an app already has the client, which then stays while that has instances
     */
    static @Nullable TrafficSplit choose(
            List<AppId> apps,
            RouteTable<TrafficSplit> table,
            @Nullable InetAddress address,
            Predicate<TrafficSplit> hasClient,
            long now) {
        TrafficSplit best = null;
        double highest = Double.NEGATIVE_INFINITY;
        for (AppId app : apps) {
            TrafficSplit split = table.find(app);
            int instances = split == null ? 0 : split.instancesInRotation();
            if (split != null && instances > 0) {
                if (hasClient.test(split)) {
                    return split;
                }
                // Weighted rendezvous: the chance of the highest score is the app's share of the instances. The name
                // differs from the one that picks the revision, or the winners would all get the same revision.
                double draw = address == null
                        ? ThreadLocalRandom.current().nextDouble()
                        : AddressHash.of(address, app.toString());
                double score = Math.log(draw) / instances;
                if (score >= highest) {
                    best = split;
                    highest = score;
                }
            }
        }
        return best != null ? best : firstToWake(apps, table, now);
    }

    private static @Nullable TrafficSplit firstToWake(List<AppId> apps, RouteTable<TrafficSplit> table, long now) {
        List<TrafficSplit> existing =
                apps.stream().map(table::find).filter(Objects::nonNull).toList();
        return existing.stream()
                .filter(split -> !split.isRejecting(now))
                .findFirst()
                .orElse(existing.isEmpty() ? null : existing.get(0));
    }
}
