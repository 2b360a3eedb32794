package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerStatus;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodStatus;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * A pod that a Deployment or a StatefulSet owns and that has not finished.
 *
 * @param template tells the pods of one template from those of another
 * @param wasReady whether it has lost its readiness since its containers started
 * @param restarts of all its containers
 * @param probed whether Ready means that its ports accept: it has a probe, and so has each container with a port
 * @param checks what stands between it and readiness; empty once it is Ready
 * @param obstacle why it cannot start
 */
public record PodView(
        ObjectRef owner,
        String name,
        String uid,
        String template,
        Optional<InetAddress> ip,
        List<ContainerPortView> ports,
        boolean ready,
        boolean wasReady,
        boolean terminating,
        int restarts,
        boolean probed,
        List<ProbeView> checks,
        Optional<StartObstacle> obstacle,
        int deletionCost) {
    private static final Set<String> FATAL_REASONS = Set.of("ErrImageNeverPull", "InvalidImageName");
    private static final Set<String> TRANSIENT_REASONS =
            Set.of("ErrImagePull", "ImagePullBackOff", "CreateContainerConfigError");

    /** A container that ran longer than this was not crashing in a row. */
    private static final Duration SHORT_RUN = Duration.ofMinutes(2);

    /** Scale-in counts down from the lowest cost that it has seen, and must not wrap around. */
    private static final int LOWEST_COST = -2_000_000_000;

    public static Optional<PodView> of(Pod pod) {
        ObjectMeta metadata = pod.getMetadata();
        PodStatus status = Objects.requireNonNullElseGet(pod.getStatus(), PodStatus::new);
        String template = metadata.getLabels()
                .getOrDefault("pod-template-hash", metadata.getLabels().getOrDefault("controller-revision-hash", ""));
        Optional<ObjectRef> owner = owner(metadata, template);
        if (owner.isEmpty() || finished(status)) {
            return Optional.empty();
        }
        List<ContainerStatus> containers = Stream.concat(
                        status.getInitContainerStatuses().stream(), status.getContainerStatuses().stream())
                .toList();
        boolean ready = hasCondition(status, "Ready");
        String cost = metadata.getAnnotations().getOrDefault(WakelineLabels.DELETION_COST, "");
        List<Container> running = ContainerPortView.running(pod.getSpec()).toList();
        boolean portsProbed =
                running.stream().allMatch(one -> probed(one) || one.getPorts().isEmpty());
        return Optional.of(new PodView(
                owner.get(),
                metadata.getName(),
                metadata.getUid(),
                template,
                ip(status),
                ContainerPortView.of(pod.getSpec()),
                ready,
                !ready && lostReadiness(status),
                metadata.getDeletionTimestamp() != null,
                restarts(containers),
                portsProbed && running.stream().anyMatch(PodView::probed),
                ready ? List.of() : checks(pod, status, containers),
                containers.stream().flatMap(one -> obstacle(one).stream()).findFirst(),
                cost.matches("-?[0-9]{1,10}")
                        ? (int) Math.max(LOWEST_COST, Math.min(Integer.MAX_VALUE, Long.parseLong(cost)))
                        : 0));
    }

    /** A pod that has never been ready has had that condition since before its containers ran. */
    private static boolean lostReadiness(PodStatus status) {
        return status.getConditions().stream()
                .filter(one -> "Ready".equals(one.getType()) && one.getLastTransitionTime() != null)
                .map(one -> Instant.parse(one.getLastTransitionTime()))
                .anyMatch(lost -> !status.getContainerStatuses().isEmpty()
                        && status.getContainerStatuses().stream()
                                .allMatch(container -> runsSinceBefore(container, lost)));
    }

    private static boolean runsSinceBefore(ContainerStatus container, Instant time) {
        return Optional.ofNullable(container.getState())
                .map(state -> state.getRunning())
                .map(running -> running.getStartedAt())
                .filter(started -> Instant.parse(started).isBefore(time))
                .isPresent();
    }

    private static boolean probed(Container container) {
        return container.getReadinessProbe() != null || container.getStartupProbe() != null;
    }

    /** A Deployment names each ReplicaSet after itself and the template's hash, so those need no watch. */
    private static Optional<ObjectRef> owner(ObjectMeta metadata, String hash) {
        return metadata.getOwnerReferences().stream()
                .filter(owner -> Boolean.TRUE.equals(owner.getController()))
                .filter(owner -> (owner.getKind().equals("StatefulSet") && "apps/v1".equals(owner.getApiVersion()))
                        || (owner.getKind().equals("ReplicaSet")
                                && owner.getName().endsWith("-" + hash)))
                .map(owner -> owner.getKind().equals("StatefulSet")
                        ? new ObjectRef(ObjectRef.Kind.STATEFUL_SET, metadata.getNamespace(), owner.getName())
                        : new ObjectRef(
                                ObjectRef.Kind.DEPLOYMENT,
                                metadata.getNamespace(),
                                owner.getName().substring(0, owner.getName().length() - hash.length() - 1)))
                .findFirst();
    }

    public static boolean finished(PodStatus status) {
        return "Succeeded".equals(status.getPhase()) || "Failed".equals(status.getPhase());
    }

    public static int restarts(List<ContainerStatus> containers) {
        return containers.stream()
                .mapToInt(container -> Objects.requireNonNullElse(container.getRestartCount(), 0))
                .sum();
    }

    public static boolean hasCondition(PodStatus status, String condition) {
        return status.getConditions().stream()
                .anyMatch(one -> condition.equals(one.getType()) && "True".equals(one.getStatus()));
    }

    public static Optional<InetAddress> ip(PodStatus status) {
        return Optional.ofNullable(status.getPodIP()).flatMap(PodView::address);
    }

    public static Optional<InetAddress> address(String literal) {
        try {
            // The API server allows only literals here, so nothing is looked up.
            return literal.isEmpty() ? Optional.empty() : Optional.of(InetAddress.getAllByName(literal)[0]);
        } catch (UnknownHostException e) {
            return Optional.empty();
        }
    }

    private static List<ProbeView> checks(Pod pod, PodStatus status, List<ContainerStatus> containers) {
        if (pod.getSpec().getReadinessGates().stream()
                .anyMatch(gate -> !hasCondition(status, gate.getConditionType()))) {
            return List.of(ProbeView.KUBELET);
        }
        List<ProbeView> pending = ContainerPortView.running(pod.getSpec())
                .flatMap(container -> ProbeView.pending(container, containers))
                .distinct()
                .toList();
        // With every container ready, something else has marked the pod, such as the loss of its node.
        return pending.isEmpty() ? List.of(ProbeView.KUBELET) : pending;
    }

    private static Optional<StartObstacle> obstacle(ContainerStatus container) {
        var state = container.getState();
        if (state == null || state.getRunning() != null) {
            return Optional.empty();
        }
        var waiting = Optional.ofNullable(state.getWaiting());
        String reason = waiting.map(one -> one.getReason()).orElse("");
        if (FATAL_REASONS.contains(reason) || TRANSIENT_REASONS.contains(reason)) {
            String message = waiting.map(one -> one.getMessage()).orElse("");
            String why = "container " + container.getName() + ": " + reason + ": " + message;
            return Optional.of(new StartObstacle(why, TRANSIENT_REASONS.contains(reason)));
        }
        var ended = state.getTerminated() != null || container.getLastState() == null
                ? state.getTerminated()
                : container.getLastState().getTerminated();
        if (ended == null
                || Objects.requireNonNullElse(container.getRestartCount(), 0) < 2
                || Boolean.TRUE.equals(container.getReady())) {
            return Optional.empty();
        }
        boolean brief = ended.getStartedAt() == null
                || ended.getFinishedAt() == null
                || "StartError".equals(ended.getReason())
                || Instant.parse(ended.getFinishedAt())
                        .isBefore(Instant.parse(ended.getStartedAt()).plus(SHORT_RUN));
        String why = "container " + container.getName() + " keeps crashing: " + ended.getReason() + ", exit code "
                + ended.getExitCode();
        return brief ? Optional.of(new StartObstacle(why, false)) : Optional.empty();
    }

    /** Never the same for another pod, even one of the same name. */
    public String instanceId() {
        return name + "/" + uid.substring(0, Math.min(8, uid.length()));
    }

    public ObjectRef ref() {
        return new ObjectRef(ObjectRef.Kind.POD, owner.namespace(), name);
    }
}
