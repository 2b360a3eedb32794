package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.wakeline.settings.Keys;
import io.wakeline.settings.Setting;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Wakeline's label and annotations. */
public final class WakelineLabels {
    public static final String PREFIX = "wakeline.io/";
    public static final String ENABLED = PREFIX + "enabled";
    public static final Map<String, String> ENROLLED = Map.of(ENABLED, "true");
    public static final String SELECTOR = ENABLED + "=true";

    /** The key that Wakeline adds to a Service's selector. No pod has it, so the Service loses its own endpoints. */
    public static final String INTERCEPTED_BY = PREFIX + "intercepted-by";

    /** On the EndpointSlices of a Service that has a selector. */
    public static final String TAKEOVER = PREFIX + "takeover";

    /** Set on a pod to make the kubelet probe it at once. */
    public static final String PROBE_NOW = PREFIX + "probe-now";

    public static final String DELETION_COST = "controller.kubernetes.io/pod-deletion-cost";

    /** In characters. Kubernetes allows 256 KiB for all annotations of an object. */
    public static final int LONGEST_VALUE = 32_768;

    private static final int MOST_UNKNOWN = 20;
    private static final Set<String> KNOWN =
            Keys.all().stream().map(Setting::name).collect(Collectors.toUnmodifiableSet());

    private WakelineLabels() {}

    public static boolean excluded(ObjectMeta metadata) {
        return metadata.getLabels() != null
                && "false".equals(metadata.getLabels().get(ENABLED));
    }

    public static boolean enrolled(ObjectMeta metadata) {
        return metadata.getLabels() != null
                && "true".equals(metadata.getLabels().get(ENABLED));
    }

    /**
     * The annotations that are Wakeline's, without their prefix. Of what will be refused, it keeps only enough to say
     * so: one character past {@link #LONGEST_VALUE}, and the first few unknown keys.
     */
    public static Map<String, String> annotations(@Nullable ObjectMeta metadata) {
        Map<String, String> ours = new TreeMap<>();
        TreeSet<String> unknown = new TreeSet<>();
        if (metadata != null && metadata.getAnnotations() != null) {
            metadata.getAnnotations().forEach((key, written) -> {
                String name = key.startsWith(PREFIX) ? key.substring(PREFIX.length()) : null;
                if (name != null && KNOWN.contains(name)) {
                    String value = Objects.toString(written, "");
                    ours.put(name, value.substring(0, Math.min(value.length(), LONGEST_VALUE + 1)));
                } else if (name != null && unknown.add(name) && unknown.size() > MOST_UNKNOWN) {
                    unknown.pollLast();
                }
            });
        }
        unknown.forEach(name -> ours.put(name, ""));
        return ours;
    }
}
