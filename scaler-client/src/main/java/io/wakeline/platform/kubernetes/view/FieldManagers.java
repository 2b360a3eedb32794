package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.ManagedFieldsEntry;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;

/** Reads from an object's {@code managedFields} who owns its replicas. */
public final class FieldManagers {
    private static final String WAKELINE = "wakeline";

    private FieldManagers() {}

    /** Who set the replicas, if that is known and was not Wakeline. */
    static Optional<String> writer(ObjectMeta metadata) {
        List<ManagedFieldsEntry> owners = metadata.getManagedFields().stream()
                .filter(FieldManagers::ownsReplicas)
                .toList();
        return owners.stream().anyMatch(entry -> WAKELINE.equals(entry.getManager()))
                ? Optional.empty()
                : owners.stream().filter(entry -> !ours(entry)).findFirst().map(ManagedFieldsEntry::getManager);
    }

    /** The places of Wakeline's entries, if someone else applies the object server-side and may conflict with them. */
    public static List<Integer> blockingApply(ObjectMeta metadata) {
        List<ManagedFieldsEntry> entries = metadata.getManagedFields();
        boolean applied = entries.stream()
                .anyMatch(entry -> "Apply".equals(entry.getOperation())
                        && Objects.toString(entry.getSubresource(), "").isEmpty());
        return IntStream.range(0, applied ? entries.size() : 0)
                .filter(index -> ours(entries.get(index))
                        && "scale".equals(entries.get(index).getSubresource()))
                .boxed()
                .toList();
    }

    private static boolean ours(ManagedFieldsEntry entry) {
        String manager = Objects.toString(entry.getManager(), "");
        return manager.equals(WAKELINE) || manager.startsWith(WAKELINE + "-fence");
    }

    private static boolean ownsReplicas(ManagedFieldsEntry entry) {
        return entry.getFieldsV1() != null
                && entry.getFieldsV1().getAdditionalProperties().get("f:spec") instanceof Map<?, ?> spec
                && spec.containsKey("f:replicas");
    }
}
