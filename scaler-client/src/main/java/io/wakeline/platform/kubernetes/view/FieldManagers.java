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
                .filter(entry -> owns(entry, "f:replicas"))
                .toList();
        return owners.stream().anyMatch(entry -> WAKELINE.equals(entry.getManager()))
                ? Optional.empty()
                : owners.stream().filter(entry -> !ours(entry)).findFirst().map(ManagedFieldsEntry::getManager);
    }

    /**
     * The places of Wakeline's entries that a server-side apply may conflict with: for the replicas if the object is
     * applied that way, and for a Service's selector in any case.
     */
    public static List<Integer> blockingApply(ObjectMeta metadata) {
        List<ManagedFieldsEntry> entries = metadata.getManagedFields();
        boolean applied = entries.stream()
                .anyMatch(entry -> "Apply".equals(entry.getOperation())
                        && Objects.toString(entry.getSubresource(), "").isEmpty());
        return IntStream.range(0, entries.size())
                .filter(index -> ours(entries.get(index)))
                .filter(index -> "scale".equals(entries.get(index).getSubresource())
                        ? applied
                        : owns(entries.get(index), "f:selector"))
                .boxed()
                .toList();
    }

    private static boolean ours(ManagedFieldsEntry entry) {
        String manager = Objects.toString(entry.getManager(), "");
        return manager.equals(WAKELINE) || manager.startsWith(WAKELINE + "-fence");
    }

    private static boolean owns(ManagedFieldsEntry entry, String field) {
        return entry.getFieldsV1() != null
                && entry.getFieldsV1().getAdditionalProperties().get("f:spec") instanceof Map<?, ?> spec
                && spec.containsKey(field);
    }
}
