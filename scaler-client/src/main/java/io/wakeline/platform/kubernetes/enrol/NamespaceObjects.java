package io.wakeline.platform.kubernetes.enrol;

import io.wakeline.platform.kubernetes.view.NamespaceView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.platform.kubernetes.view.ServiceView;
import java.util.Collection;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * What there is in one namespace.
 *
 * @param environment the Namespace, if it has the label
 * @param routed whether an Ingress, an HTTPRoute or a GRPCRoute names a Service
 * @param hasTakeoverSlice whether a Service with a selector has an EndpointSlice of Wakeline's
 * @param hpaOf the name of an autoscaler that targets a workload
 */
public record NamespaceObjects(
        Optional<NamespaceView> environment,
        Collection<ScaleTarget> targets,
        Collection<ServiceView> services,
        Predicate<ObjectRef> routed,
        Predicate<ObjectRef> hasTakeoverSlice,
        Function<ObjectRef, Optional<String>> hpaOf) {}
