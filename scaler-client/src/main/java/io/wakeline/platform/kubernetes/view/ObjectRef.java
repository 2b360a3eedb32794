package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/** Names one Kubernetes object. */
public record ObjectRef(Kind kind, String namespace, String name) {
    /** The kinds that Wakeline writes to or about. */
    public enum Kind {
        DEPLOYMENT("Deployment", "apps/v1"),
        STATEFUL_SET("StatefulSet", "apps/v1"),
        DAEMON_SET("DaemonSet", "apps/v1"),
        CRON_JOB("CronJob", "batch/v1"),
        ROLLOUT("Rollout", "argoproj.io/v1alpha1"),
        DEPLOYMENT_CONFIG("DeploymentConfig", "apps.openshift.io/v1"),
        POD("Pod", "v1"),
        SERVICE("Service", "v1"),
        EVENT("Event", "v1"),
        CONFIG_MAP("ConfigMap", "v1"),
        LEASE("Lease", "coordination.k8s.io/v1"),
        ENDPOINT_SLICE("EndpointSlice", "discovery.k8s.io/v1");

        /** Those that can be enrolled. */
        public static final List<Kind> SCALE_TARGETS = List.of(DEPLOYMENT, STATEFUL_SET);

        /** Workloads that cannot, and are reported if they have the label. */
        public static final List<Kind> UNSUPPORTED = List.of(DAEMON_SET, CRON_JOB, ROLLOUT, DEPLOYMENT_CONFIG);

        private final String word;
        private final String apiVersion;

        Kind(String word, String apiVersion) {
            this.word = word;
            this.apiVersion = apiVersion;
        }

        /** Of those that can be enrolled. */
        public static Optional<Kind> named(String word) {
            return SCALE_TARGETS.stream().filter(kind -> kind.word.equals(word)).findFirst();
        }

        public String word() {
            return word;
        }

        public String apiVersion() {
            return apiVersion;
        }

        /** The path of all objects of this kind in a namespace, or in every one if that is empty. */
        public String path(String namespace) {
            return (apiVersion.contains("/") ? "/apis/" : "/api/") + apiVersion
                    + (namespace.isEmpty() ? "" : "/namespaces/" + namespace) + "/" + word.toLowerCase(Locale.ROOT)
                    + "s";
        }
    }

    /** From a watch's key, {@code namespace/name}. */
    public static ObjectRef of(Kind kind, String key) {
        return new ObjectRef(kind, key.substring(0, key.indexOf('/')), key.substring(key.indexOf('/') + 1));
    }

    static ObjectRef of(Kind kind, ObjectMeta metadata) {
        return new ObjectRef(kind, Objects.toString(metadata.getNamespace(), "default"), metadata.getName());
    }

    public String path() {
        return kind.path(namespace) + "/" + name;
    }

    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
