package io.wakeline.app;

import io.wakeline.settings.Keys;
import io.wakeline.settings.Settings;
import io.wakeline.settings.value.Protocol;
import io.wakeline.settings.value.ReplacementStrategy;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A revision as its platform sees it at one moment.
 *
 * @param replicas how many instances the platform has been asked for
 * @param version only grows for one revision id, even across its removal and return. It grows with every accepted wake
 *     or resize, a resize to the same size included, and may grow at other times
 * @param obstacle why no new instance can start, when that is plain, such as three crashes in a row
 * @param retired whether its owner removed it, so that it has no routes and only waits for its requests to end
 * @param pause at zero only. The instance is listed as terminating until it is paused, then not at all, and with a new id
 *     once it is resumed, so that no drain or pooled connection from before applies to it
 * @param ready how many of the instances take requests. It is kept because the scaler asks often in each round
 */
public record Workload(
        Revision revision,
        int replicas,
        long version,
        List<Instance> instances,
        Optional<String> obstacle,
        boolean retired,
        WorkloadTraits traits,
        Pause pause,
        int ready) {
    public Workload(
            Revision revision,
            int replicas,
            long version,
            List<Instance> instances,
            Optional<String> obstacle,
            boolean retired,
            WorkloadTraits traits) {
        this(revision, replicas, version, instances, obstacle, retired, traits, Pause.NONE);
    }

    public Workload(
            Revision revision,
            int replicas,
            long version,
            List<Instance> instances,
            Optional<String> obstacle,
            boolean retired,
            WorkloadTraits traits,
            Pause pause) {
        this(
                revision,
                replicas,
                version,
                List.copyOf(instances),
                obstacle,
                retired,
                traits,
                pause,
                countReady(instances));
    }

    private static int countReady(List<Instance> instances) {
        int ready = 0;
        for (Instance instance : instances) {
            ready += instance.ready() ? 1 : 0;
        }
        return ready;
    }

    public RevisionId id() {
        return revision.id();
    }

    public boolean scaledByKeda() {
        return traits.autoscaler() == WorkloadTraits.Autoscaler.KEDA;
    }

    public boolean isMember() {
        return traits.member().isPresent();
    }

    /** Whether it is a member that its owner keeps at zero. */
    public boolean parked() {
        return isMember() && traits.member().get().parked();
    }

    /** Whether a sleep takes all instances or none. Between one and many the size is another's, or nothing tells that a cluster of databases would do with fewer. */
    public boolean sleepsWhole() {
        return traits.autoscaler() != WorkloadTraits.Autoscaler.WAKELINE
                || traits.quirks().contains(WorkloadTraits.Quirk.UNMETERED);
    }

    /** The replicas that a wake gives it. */
    public int wakeSize() {
        return traits.autoscaler() == WorkloadTraits.Autoscaler.NONE ? Math.max(1, traits.firstSize()) : 1;
    }

    /** Whether it is wanted up, has no ready instance, and plainly cannot get one. */
    public boolean cannotStart() {
        return replicas > 0 && ready == 0 && obstacle.isPresent();
    }

    /** Whether it has replicas, or instances that are paused or have yet to stop. */
    public boolean running() {
        return started() || !instances.isEmpty();
    }

    public boolean paused() {
        return pause != Pause.NONE;
    }

    /** Whether it has been woken, and not put to sleep since. */
    public boolean started() {
        return replicas > 0 || paused();
    }

    /** Whether its command runs to its end. Its instance counts as ready from then on, until the scaler lowers it. */
    public boolean runsOnce() {
        return settings().get(Keys.ONCE);
    }

    /** The name under which it takes turns with others. */
    public Optional<String> exclusive() {
        return settings().get(Keys.EXCLUSIVE);
    }

    public boolean isContainer() {
        return traits.quirks().contains(WorkloadTraits.Quirk.CONTAINER);
    }

    /** The replicas that it would have if it never slept. */
    public int usualSize() {
        return parked() ? 0 : Math.max(1, traits.firstSize());
    }

    /** Whether its owner has changed what it is, and not only the platform its size or instances. */
    public boolean redeclaredSince(Workload before) {
        return retired != before.retired
                || isMember() != before.isMember()
                || !settings().equals(before.settings())
                || !traits.creation().equals(before.traits.creation());
    }

    public Settings settings() {
        return revision.settings();
    }

    /**
     * Whether two instances cannot exist side by side, because they would share a fixed port or whatever the stop
     * command stops, or do the same work twice.
     */
    public boolean runsAlone() {
        return settings().get(Keys.PORT).isPresent()
                || settings().get(Keys.STOP_COMMAND).isPresent()
                || runsOnce();
    }

    /** Whether this and another revision of its app must not run at the same time, so that one stops before the other starts. */
    public boolean excludes(Workload other) {
        boolean asked = recreates()
                || other.recreates()
                || (exclusive().isPresent() && exclusive().equals(other.exclusive()));
        if (id().name().equals(other.id().name())) {
            return asked || runsAlone() || other.runsAlone();
        }
        boolean split = Stream.of(this, other)
                .anyMatch(one -> one.settings().get(Keys.WEIGHT).orElse(0) > 0);
        Optional<Integer> port = settings().get(Keys.PORT);
        return (asked && !split)
                || (port.isPresent() && port.equals(other.settings().get(Keys.PORT)));
    }

    private boolean recreates() {
        boolean localTcp = settings().has(Keys.COMMAND) && settings().get(Keys.PROTOCOL) == Protocol.TCP;
        Settings inForce = localTcp ? settings().over(Keys.TCP_DEFAULTS) : settings();
        return inForce.get(Keys.ROLLOUT) == ReplacementStrategy.RECREATE;
    }

    /** Instances that the platform itself counts as ready, and not only this interceptor by its own probes. */
    public int confirmed() {
        return (int) instances.stream()
                .filter(instance -> instance.phase() == Instance.Phase.READY)
                .count();
    }
}
