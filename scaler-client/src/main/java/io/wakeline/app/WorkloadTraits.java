package io.wakeline.app;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What must be known of a workload besides its size.
 *
 * @param template changes when what an instance runs does, which clears a failure
 * @param firstSize the replicas it had when Wakeline first saw it, or with {@link Autoscaler#NONE} when it was last awake
 * @param rolling whether the platform is replacing instances by itself, and so would not remove the ones we pick
 * @param writer who last set the replicas, if that is known and was not Wakeline
 * @param pinned why it must not be lowered, such as a setting that cannot be read
 * @param claims its routes with their ranks; empty where the order of the workloads decides
 * @param unseen why some of its traffic may be passing Wakeline by
 */
public record WorkloadTraits(
        String template,
        int firstSize,
        boolean rolling,
        Autoscaler autoscaler,
        Optional<String> writer,
        Optional<String> pinned,
        List<RouteClaim> claims,
        RevisionUidAndOrder creation,
        Set<Quirk> quirks,
        Optional<String> unseen,
        Optional<EnvironmentMember> member) {

    public WorkloadTraits(
            String template,
            int firstSize,
            boolean rolling,
            Autoscaler autoscaler,
            Optional<String> writer,
            Optional<String> pinned,
            List<RouteClaim> claims,
            RevisionUidAndOrder creation,
            Set<Quirk> quirks) {
        this(
                template,
                firstSize,
                rolling,
                autoscaler,
                writer,
                pinned,
                claims,
                creation,
                quirks,
                Optional.empty(),
                Optional.empty());
    }

    /** How a workload differs from the usual. */
    public enum Quirk {
        /** The platform removes the last of its instances first, as with a StatefulSet. */
        ORDERED,
        /** Only other apps' needs lead to it, so its load does not pass through Wakeline. */
        UNMETERED,
        /** Its instances are containers of a Docker engine, which their owner starts and stops too. */
        CONTAINER,
        /** The engine would remove a container of it that was stopped. */
        REMOVED_WHEN_STOPPED,
        /** It is no longer enrolled, and is served only until its Services lead to its pods again. */
        LEAVING
    }

    /** Who decides the size. */
    public enum Autoscaler {
        WAKELINE,
        /** Decides between one and many. Wakeline only wakes and puts to sleep. */
        HPA,
        /** Decides everything. Wakeline only holds and counts. */
        KEDA,
        /** Its size is its owner's business. Wakeline puts it to sleep, and wakes it to the size that it had. */
        NONE
    }

    public static WorkloadTraits of(String template, RevisionUidAndOrder creation) {
        return new WorkloadTraits(
                template,
                0,
                false,
                Autoscaler.WAKELINE,
                Optional.empty(),
                Optional.empty(),
                List.of(),
                creation,
                Set.of());
    }

    public static WorkloadTraits of(String template) {
        return of(template, new RevisionUidAndOrder("", 0));
    }
}
