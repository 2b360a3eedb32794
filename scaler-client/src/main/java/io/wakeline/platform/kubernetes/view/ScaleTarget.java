package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.KubernetesResourceList;
import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.PodTemplateSpec;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentList;
import io.fabric8.kubernetes.api.model.apps.DeploymentSpec;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatus;
import io.fabric8.kubernetes.api.model.apps.StatefulSet;
import io.fabric8.kubernetes.api.model.apps.StatefulSetList;
import io.fabric8.kubernetes.api.model.apps.StatefulSetSpec;
import io.fabric8.kubernetes.api.model.apps.StatefulSetStatus;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.wakeline.settings.value.Protocol;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * An object that owns pods and has a scale: a Deployment, a StatefulSet, or one of a listed kind.
 *
 * @param created in seconds since 1970
 * @param writer who set the replicas, if that is known and was not Wakeline
 * @param blocksApply whether Wakeline's ownership of the replicas may make someone's server-side apply fail
 * @param rolling whether pods of an older template are still there
 * @param failure why its controller cannot create pods
 */
public record ScaleTarget(
        ObjectRef ref,
        String uid,
        long version,
        long created,
        int replicas,
        Optional<String> writer,
        boolean blocksApply,
        boolean rolling,
        Optional<String> failure,
        Declared declared) {
    /**
     * What its manifest says, apart from the replicas.
     *
     * @param annotations Wakeline's, the object's own over its pod template's
     * @param selector of its pods, as a query
     * @param template a digest of the pod template
     * @param probes what its pods' probes speak, by port
     * @param label its value of {@code wakeline.io/enabled}, if that is true or false
     * @param owner its controller
     * @param deletesVolumes whether a scale-down deletes the volumes of the pods that go
     */
    public record Declared(
            Map<String, String> annotations,
            List<ContainerPortView> ports,
            Map<String, String> podLabels,
            String selector,
            String template,
            OptionalInt deadlineSeconds,
            Map<Integer, Protocol> probes,
            Optional<Boolean> label,
            Optional<ObjectRef> owner,
            boolean deletesVolumes) {
        /** Of one that has the label, and no probe or owner. */
        public Declared(
                Map<String, String> annotations,
                List<ContainerPortView> ports,
                Map<String, String> podLabels,
                String selector,
                String template,
                OptionalInt deadlineSeconds) {
            this(
                    annotations,
                    ports,
                    podLabels,
                    selector,
                    template,
                    deadlineSeconds,
                    Map.of(),
                    Optional.of(true),
                    Optional.empty(),
                    false);
        }
    }

    private static final KubernetesSerialization JSON = new KubernetesSerialization();

    public static ScaleTarget of(Deployment deployment) {
        ObjectMeta metadata = deployment.getMetadata();
        DeploymentSpec spec = deployment.getSpec();
        DeploymentStatus status = Objects.requireNonNullElseGet(deployment.getStatus(), DeploymentStatus::new);
        boolean rolling = Objects.requireNonNullElse(status.getReplicas(), 0)
                > Objects.requireNonNullElse(status.getUpdatedReplicas(), 0);
        Optional<String> failure = status.getConditions().stream()
                .filter(one -> "ReplicaFailure".equals(one.getType()) && "True".equals(one.getStatus()))
                .map(one -> Objects.toString(one.getMessage(), "its pods cannot be created"))
                .findFirst();
        Declared declared =
                declared(metadata, spec.getTemplate(), spec.getSelector(), spec.getProgressDeadlineSeconds(), false);
        return create(ObjectRef.Kind.DEPLOYMENT, metadata, spec.getReplicas(), rolling, failure, declared);
    }

    public static ScaleTarget of(StatefulSet set) {
        ObjectMeta metadata = set.getMetadata();
        StatefulSetSpec spec = set.getSpec();
        boolean rolling = rolling(spec, Objects.requireNonNullElseGet(set.getStatus(), StatefulSetStatus::new));
        var retention = spec.getPersistentVolumeClaimRetentionPolicy();
        boolean deletesVolumes = retention != null
                && "Delete".equals(retention.getWhenScaled())
                && !spec.getVolumeClaimTemplates().isEmpty();
        Declared declared = declared(metadata, spec.getTemplate(), spec.getSelector(), null, deletesVolumes);
        return create(ObjectRef.Kind.STATEFUL_SET, metadata, spec.getReplicas(), rolling, Optional.empty(), declared);
    }

    static ScaleTarget create(
            ObjectRef.Kind kind,
            ObjectMeta metadata,
            @Nullable Integer replicas,
            boolean rolling,
            Optional<String> failure,
            Declared declared) {
        String created = metadata.getCreationTimestamp();
        return new ScaleTarget(
                ObjectRef.of(kind, metadata),
                Objects.toString(metadata.getUid(), ""),
                Long.parseLong(Objects.toString(metadata.getResourceVersion(), "0")),
                created == null ? 0 : Instant.parse(created).getEpochSecond(),
                Objects.requireNonNullElse(replicas, 1),
                FieldManagers.writer(metadata),
                !FieldManagers.blockingApply(metadata).isEmpty(),
                rolling,
                failure,
                declared);
    }

    /** With OnDelete, and below a partition, old pods stay for good, and nothing is under way. */
    private static boolean rolling(StatefulSetSpec spec, StatefulSetStatus status) {
        var strategy = Optional.ofNullable(spec.getUpdateStrategy());
        int kept = strategy.map(one -> one.getRollingUpdate())
                .map(update -> update.getPartition())
                .orElse(0);
        return strategy.filter(one -> "OnDelete".equals(one.getType())).isEmpty()
                && !Objects.equals(status.getCurrentRevision(), status.getUpdateRevision())
                && Objects.requireNonNullElse(status.getReplicas(), 0) - kept
                        > Objects.requireNonNullElse(status.getUpdatedReplicas(), 0);
    }

    /** The class that an object of this kind is parsed into. */
    public static Class<? extends HasMetadata> type(ObjectRef.Kind kind) {
        return kind.equals(ObjectRef.Kind.STATEFUL_SET) ? StatefulSet.class : Deployment.class;
    }

    public static Class<? extends KubernetesResourceList<? extends HasMetadata>> listType(ObjectRef.Kind kind) {
        return kind.equals(ObjectRef.Kind.STATEFUL_SET) ? StatefulSetList.class : DeploymentList.class;
    }

    /** Of either kind. */
    public static ScaleTarget of(HasMetadata object) {
        return object instanceof StatefulSet set ? of(set) : of((Deployment) object);
    }

    static Declared declared(
            ObjectMeta metadata,
            PodTemplateSpec template,
            @Nullable LabelSelector given,
            @Nullable Integer deadline,
            boolean deletesVolumes) {
        LabelSelector selector = Objects.requireNonNullElseGet(given, LabelSelector::new);
        ObjectMeta pod = Objects.requireNonNullElseGet(template.getMetadata(), ObjectMeta::new);
        Map<String, String> annotations = WakelineLabels.annotations(pod);
        annotations.putAll(WakelineLabels.annotations(metadata));
        Optional<ObjectRef> owner = metadata.getOwnerReferences().stream()
                .filter(one -> Boolean.TRUE.equals(one.getController()))
                .map(one -> new ObjectRef(
                        ObjectRef.Kind.of(String.valueOf(one.getKind()), String.valueOf(one.getApiVersion())),
                        Objects.toString(metadata.getNamespace(), "default"),
                        String.valueOf(one.getName())))
                .findFirst();
        return new Declared(
                annotations.isEmpty() ? Map.of() : Collections.unmodifiableMap(annotations),
                ContainerPortView.of(template.getSpec()),
                Map.copyOf(pod.getLabels()),
                LabelQuery.text(selector),
                UUID.nameUUIDFromBytes(JSON.asJson(template).getBytes(StandardCharsets.UTF_8))
                        .toString(),
                deadline == null ? OptionalInt.empty() : OptionalInt.of(deadline),
                ProbeView.protocols(template.getSpec()),
                WakelineLabels.enrolled(metadata)
                        ? Optional.of(true)
                        : Optional.of(false).filter(no -> WakelineLabels.excluded(metadata)),
                owner,
                deletesVolumes);
    }

    public boolean labelled() {
        return declared.label().orElse(false);
    }
}
