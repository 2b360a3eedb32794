package io.wakeline.deploy;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.ArrayList;
import java.util.List;

/** Plays an operator: each Store, a kind with a /scale subresource, gets a Deployment of its size that it owns. */
final class FakeOperator implements AutoCloseable {
    static final String KIND = "stores.example.test";

    private final List<SharedIndexInformer<GenericKubernetesResource>> informers = new ArrayList<>();

    /** The definition stays. */
    static void installDefinition() {
        Cluster.apply("""
                apiVersion: apiextensions.k8s.io/v1
                kind: CustomResourceDefinition
                metadata: {name: stores.example.test}
                spec:
                  group: example.test
                  scope: Namespaced
                  names: {kind: Store, plural: stores}
                  versions:
                    - name: v1
                      served: true
                      storage: true
                      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
                      subresources:
                        scale: {specReplicasPath: .spec.instances, statusReplicasPath: .status.instances, labelSelectorPath: .status.selector}
                """);
        Cluster.kubectl("wait", "--for=condition=Established", "customresourcedefinition/" + KIND)
                .orFail();
    }

    FakeOperator(Installation wakeline) {
        for (String namespace : wakeline.namespaces()) {
            informers.add(Cluster.API
                    .genericKubernetesResources("example.test/v1", "Store")
                    .inNamespace(namespace)
                    .inform(new ResourceEventHandler<>() {
                        @Override
                        public void onAdd(GenericKubernetesResource store) {
                            reconcile(wakeline, store);
                        }

                        @Override
                        public void onUpdate(GenericKubernetesResource old, GenericKubernetesResource store) {
                            reconcile(wakeline, store);
                        }

                        @Override
                        public void onDelete(GenericKubernetesResource store, boolean unknown) {
                            // The garbage collector deletes what it owned.
                        }
                    }));
        }
    }

    private static void reconcile(Installation wakeline, GenericKubernetesResource store) {
        ObjectMeta metadata = store.getMetadata();
        App pods = wakeline.app(metadata.getNamespace(), metadata.getName())
                .unlabelled()
                .withReplicas(store.<Integer>get("spec", "instances"))
                .edit(deployment -> deployment.addOwnerReference(store).setController(true));
        Cluster.API.resource(pods.yaml()).forceConflicts().serverSideApply();
    }

    /** {@code labels} is YAML on one line. */
    static void createStore(String namespace, String name, String labels, int instances) {
        Cluster.apply(namespace, """
                apiVersion: example.test/v1
                kind: Store
                metadata: {name: %1$s, labels: %2$s}
                spec: {instances: %3$d}
                status: {selector: app=%1$s}
                """.formatted(name, labels, instances));
    }

    @Override
    public void close() {
        informers.forEach(SharedIndexInformer::close);
    }
}
