package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.ObjectMeta;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Names one Kubernetes object. */
public record ObjectRef(Kind kind, String namespace, String name) {
    /**
     * A kind of object. Two are equal if their groups and words are, since an owner reference names no resource and
     * may name another version.
     *
     * @param word such as {@code Deployment}
     * @param resource such as {@code deployments}
     */
    public record Kind(String word, String apiVersion, String resource) {
        public static final Kind DEPLOYMENT = of("Deployment", "apps/v1");
        public static final Kind STATEFUL_SET = of("StatefulSet", "apps/v1");
        public static final Kind DAEMON_SET = of("DaemonSet", "apps/v1");
        public static final Kind CRON_JOB = of("CronJob", "batch/v1");
        public static final Kind JOB = of("Job", "batch/v1");
        public static final Kind ROLLOUT = of("Rollout", "argoproj.io/v1alpha1");
        public static final Kind DEPLOYMENT_CONFIG = of("DeploymentConfig", "apps.openshift.io/v1");
        public static final Kind NAMESPACE = of("Namespace", "v1");
        public static final Kind POD = of("Pod", "v1");
        public static final Kind SERVICE = of("Service", "v1");
        public static final Kind EVENT = of("Event", "v1");
        public static final Kind CONFIG_MAP = of("ConfigMap", "v1");
        public static final Kind LEASE = of("Lease", "coordination.k8s.io/v1");
        public static final Kind ENDPOINT_SLICE = of("EndpointSlice", "discovery.k8s.io/v1");
        public static final Kind INGRESS = new Kind("Ingress", "networking.k8s.io/v1", "ingresses");

        /** Those that can be enrolled without being listed. */
        public static final List<Kind> SCALE_TARGETS = List.of(DEPLOYMENT, STATEFUL_SET);

        /** Workloads that are reported if they have the label, unless they are listed. */
        public static final List<Kind> UNSUPPORTED = List.of(DAEMON_SET, CRON_JOB, ROLLOUT, DEPLOYMENT_CONFIG);

        /** With the usual plural as its resource. */
        public static Kind of(String word, String apiVersion) {
            return new Kind(word, apiVersion, word.toLowerCase(Locale.ROOT) + "s");
        }

        /** Of the {@link #SCALE_TARGETS}. */
        public static Optional<Kind> named(String word) {
            return SCALE_TARGETS.stream().filter(kind -> kind.word.equals(word)).findFirst();
        }

        /** Whether it is a workload only by the operator's list of kinds. */
        public boolean custom() {
            return !SCALE_TARGETS.contains(this);
        }

        /** Empty for the core group. */
        public String group() {
            return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
        }

        /** The path of all objects of this kind in a namespace, or in every one if that is empty. */
        public String path(String namespace) {
            return (apiVersion.contains("/") ? "/apis/" : "/api/")
                    + apiVersion
                    + (namespace.isEmpty() || equals(NAMESPACE) ? "" : "/namespaces/" + namespace)
                    + "/" + resource;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Kind that
                    && word.equals(that.word)
                    && (apiVersion.equals(that.apiVersion) || group().equals(that.group()));
        }

        @Override
        public int hashCode() {
            return word.hashCode();
        }
    }

    /** A Namespace is taken to be in itself, so that its Events are where its owner looks. */
    public static ObjectRef ofNamespace(String name) {
        return new ObjectRef(Kind.NAMESPACE, name, name);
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
