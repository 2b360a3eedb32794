package io.wakeline.simulation;

import static io.wakeline.simulation.VirtualTime.MS;
import static io.wakeline.simulation.VirtualTime.SECOND;

import io.wakeline.app.EnvironmentMember;
import io.wakeline.app.PortRoute;
import io.wakeline.app.Workload;
import io.wakeline.platform.RevisionNotice;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** A labelled namespace as it really is, and the promises that concern its members together. */
final class FakeEnvironment {
    static final InetAddress OUTSIDE = address(200);

    final List<FakeDeployment> members = new ArrayList<>();
    final List<RevisionNotice> notices = new ArrayList<>();

    /** Whether a member's Services come to lead to the interceptors when the scaler asks. */
    boolean coverable = true;

    int sleepsChecked;
    int grantsChecked;

    private final SimulatedCluster cluster;
    private final VirtualTime time;
    private int jobs;
    private int keysMissing;
    private boolean covered;
    private long lastPrepared;

    FakeEnvironment(SimulatedCluster cluster) {
        this.cluster = cluster;
        this.time = cluster.time;
    }

    private static InetAddress address(int last) {
        try {
            return InetAddress.getByAddress(new byte[] {127, 0, 1, (byte) last});
        } catch (UnknownHostException e) {
            throw new AssertionError(e);
        }
    }

    InetAddress addressOf(FakeDeployment member) {
        return address(1 + members.indexOf(member));
    }

    static PortRoute route(FakeDeployment to, boolean entry) {
        PortRoute.Takeover takeover = new PortRoute.Takeover(List.of(to.id.app()), entry);
        return new PortRoute(to.id.app(), "", false, Optional.empty(), Optional.empty(), Optional.of(takeover));
    }

    EnvironmentMember traitsOf(FakeDeployment member) {
        return new EnvironmentMember(
                member.parked && member.replicas == 0,
                member.pods.isEmpty() ? Set.of() : Set.of(addressOf(member)),
                Optional.of("backup").filter(any -> jobs > 0),
                Optional.of(member.id.name()).filter(any -> !covered && member.replicas > 0));
    }

    Optional<String> unseen() {
        return Optional.of("the Service web is not taken over yet").filter(any -> keysMissing > 0);
    }

    void runJob(long span) {
        change("a Job starts", () -> jobs++);
        time.after(span, () -> change("a Job ends", () -> jobs--));
    }

    /** As a server-side apply does, until Wakeline puts it back. */
    void removeKey(long span) {
        change("a deploy removes the selector's key", () -> keysMissing++);
        time.after(span, () -> change("the key is back", () -> keysMissing--));
    }

    void prepareToSleep() {
        long asked = time.now();
        lastPrepared = asked;
        if (!covered && coverable) {
            time.after(2 * SECOND, () -> change("its Services lead to Wakeline", () -> covered = true));
        }
        time.after(3 * SECOND + MS, () -> {
            if (lastPrepared == asked && covered) {
                change("its Services no longer lead to Wakeline", () -> covered = false);
            }
        });
    }

    private void change(String what, Runnable change) {
        time.note("environment: " + what);
        change.run();
        members.forEach(member -> member.publish(false));
    }

    boolean asleep() {
        return members.stream().allMatch(member -> member.replicas == 0 && member.pods.isEmpty());
    }

    /** A scaler only ever wakes a member to its size, or puts it to sleep with grounds that hold for all. */
    void onWrite(SimulatedInterceptor scaler, FakeDeployment member, Workload from, ReplicaWrite write) {
        if (write.replicas >= from.replicas()) {
            int size = from.replicas() > 0 ? from.replicas() : from.traits().firstSize();
            time.require(
                    write.replicas == size || write.replicas == from.replicas(),
                    () -> write + " is not the size of " + member);
            return;
        }
        sleepsChecked++;
        time.require(write.replicas == 0, () -> write + " resizes the member " + member);
        for (FakeDeployment other : members) {
            Workload seen = Objects.requireNonNull(scaler.platform.of(other));
            EnvironmentMember traits = seen.traits().member().orElseThrow();
            boolean blind = seen.replicas() > 0 && seen.traits().unseen().isPresent();
            time.require(
                    traits.runningJob().isEmpty() && traits.uncoveredService().isEmpty() && !blind,
                    () -> scaler + " puts " + member + " to sleep while it sees " + other + " as " + traits);
        }
    }

    /** Until the first fault, a request to an entry finds every member running, and keeps them so. */
    void onGrant(SimulatedRequest request) {
        if (request.toEntry && cluster.faultsUntil < 0) {
            grantsChecked++;
            members.forEach(member -> time.require(
                    member.parked
                            || member.broken
                            || (member.overwritten && member.replicas == 0)
                            || (member.replicas > 0 && member.live().stream().anyMatch(FakePod::ready)),
                    () -> request + " was passed on while " + member + " was not ready"));
        }
    }

    void onRemoval(FakePod pod) {
        if (cluster.faultsUntil < 0 && Objects.requireNonNull(pod.removedBy).sender != null) {
            members.stream()
                    .flatMap(member -> member.live().stream())
                    .flatMap(other -> other.requests.stream())
                    .filter(request -> request.toEntry && request.grantedAt < pod.removedBy.landedAt)
                    .forEach(request ->
                            time.require(false, () -> pod + " was removed while " + request + " was in flight"));
        }
    }

    /** Whether an interceptor has grounds to hold requests to an entry. */
    boolean isStartingFor(SimulatedInterceptor node) {
        return members.stream()
                .map(member -> node.queueChecker(member).queue())
                .anyMatch(queue -> !queue.workload().parked()
                        && (!queue.isServing() || queue.workload().confirmed() == 0));
    }
}
