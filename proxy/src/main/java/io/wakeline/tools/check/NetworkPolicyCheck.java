package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicy;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicySpec;
import io.wakeline.app.PortRoute;
import io.wakeline.platform.kubernetes.enrol.ServicePlan;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.ObjectRef;
import io.wakeline.platform.kubernetes.view.ScaleTarget;
import io.wakeline.problem.ConfigException;
import io.wakeline.tools.check.OfflineCluster.Located;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Finds the NetworkPolicies of a namespace that shut Wakeline out, and gives the rule that lets it in. */
final class NetworkPolicyCheck {
    private static final int MOST_NAMES = 5;

    /** Pods that are cut off alike share a warning, since one policy often selects them all. */
    private record Finding(ObjectRef policy, Optional<String> unless) {}

    /** {@code ports} are those to open, for ingress. */
    private record Affected(Manifest policy, Set<String> names, Set<Integer> ports) {}

    private final PlannedNamespace namespace;
    private final WakelinePods wakeline;
    private final CheckResults results;
    private final PolicyIndex ingress = new PolicyIndex();
    private final PolicyIndex egress = new PolicyIndex();

    private NetworkPolicyCheck(PlannedNamespace namespace, WakelinePods wakeline, CheckResults results) {
        this.namespace = namespace;
        this.wakeline = wakeline;
        this.results = results;
    }

    static void check(PlannedNamespace namespace, WakelinePods wakeline, CheckResults results) {
        List<ServicePlan> services = namespace.plan.services().stream()
                .filter(ServicePlan::holdsConnections)
                .toList();
        if (services.isEmpty()) {
            return;
        }
        NetworkPolicyCheck check = new NetworkPolicyCheck(namespace, wakeline, results);
        namespace.others.stream()
                .filter(one -> one.is("networking.k8s.io/v1", "NetworkPolicy"))
                .forEach(check::read);
        check.checkIngress(services);
        if (namespace.environment.isPresent()) {
            check.checkEgress();
        }
    }

    private void read(Manifest policy) {
        NetworkPolicySpec spec;
        try {
            spec = Objects.requireNonNullElseGet(
                    YamlScalarTypes.convert(policy, NetworkPolicy.class).getSpec(), NetworkPolicySpec::new);
        } catch (ConfigException e) {
            results.add(policy, policy.yaml().line(), e.problem());
            return;
        }
        LabelSelector pods = Objects.requireNonNullElseGet(spec.getPodSelector(), LabelSelector::new);
        List<String> types = spec.getPolicyTypes();
        if (types.isEmpty() || types.contains("Ingress")) {
            PolicyRules rules = new PolicyRules(policy, wakeline);
            spec.getIngress().forEach(rule -> rules.add(rule.getFrom(), rule.getPorts()));
            ingress.add(pods, rules);
        }
        if (types.isEmpty() ? !spec.getEgress().isEmpty() : types.contains("Egress")) {
            PolicyRules rules = new PolicyRules(policy, wakeline);
            spec.getEgress().forEach(rule -> rules.add(rule.getTo(), rule.getPorts()));
            egress.add(pods, rules);
        }
    }

    private void checkIngress(List<ServicePlan> services) {
        Map<ObjectRef, Set<Integer>> needed = new LinkedHashMap<>();
        for (ServicePlan service : services) {
            for (PortRoute route : service.routes().values()) {
                for (Located<ScaleTarget> target : namespace.behind(service, route)) {
                    ContainerPortView.resolve(
                                    route.port(), target.view().declared().ports())
                            .ifPresent(
                                    port -> needed.computeIfAbsent(target.view().ref(), first -> new TreeSet<>())
                                            .add(port));
                }
            }
        }
        Map<Finding, Affected> found = new LinkedHashMap<>();
        needed.forEach((ref, ports) -> {
            Located<ScaleTarget> target = namespace.target(ref);
            ScaleTarget.Declared pods = target.view().declared();
            List<PolicyRules> policies = selecting(ingress, target);
            ports.forEach(port -> note(
                            found, target.manifest(), policies, PolicyRules.admit(policies, port, port, pods.ports()))
                    .ifPresent(affected -> affected.ports.add(port)));
        });
        found.forEach((finding, affected) -> results.warning(
                affected.policy,
                "no policy lets Wakeline reach " + names(affected) + ", so connections through Wakeline fail"
                        + unless(finding)
                        + ". Whoever can reach Wakeline's ports can then reach these too. Add to spec.ingress: {from: ["
                        + wakeline.asPeer() + "], ports: ["
                        + affected.ports.stream()
                                .map(port -> "{port: " + port + "}")
                                .collect(Collectors.joining(", ")) + "]}"));
    }

    private void checkEgress() {
        Map<Finding, Affected> found = new LinkedHashMap<>();
        namespace.members().forEach(member -> noteEgress(found, member.manifest(), selecting(egress, member)));
        JobView.in(namespace).forEach(job -> noteEgress(found, job.manifest(), egress.selecting(job.podLabels())));
        found.forEach((finding, affected) -> results.warning(
                affected.policy,
                "no policy lets " + names(affected)
                        + " reach Wakeline, so calls from there to an entry, or to a member that is starting, fail"
                        + unless(finding) + ". Add to spec.egress: {to: [" + wakeline.asPeer() + "], ports: [{port: "
                        + WakelinePods.FIRST_PORT + ", endPort: " + WakelinePods.LAST_PORT + "}]}"));
    }

    private static void noteEgress(Map<Finding, Affected> found, Manifest workload, List<PolicyRules> policies) {
        note(
                found,
                workload,
                policies,
                PolicyRules.admit(policies, WakelinePods.FIRST_PORT, WakelinePods.LAST_PORT, List.of()));
    }

    /** Network plugins apply no policy to a pod on its node's network. */
    private static List<PolicyRules> selecting(PolicyIndex index, Located<ScaleTarget> target) {
        return MemberCheck.onHostNetwork(target.manifest())
                ? List.of()
                : index.selecting(target.view().declared().podLabels());
    }

    /** A pod that no policy selects is open to all. */
    private static Optional<Affected> note(
            Map<Finding, Affected> found, Manifest workload, List<PolicyRules> policies, Optional<String> admitted) {
        if (policies.isEmpty() || admitted.equals(Optional.of(PolicyRules.ALWAYS))) {
            return Optional.empty();
        }
        Manifest policy = policies.get(0).policy;
        Affected affected = found.computeIfAbsent(
                new Finding(policy.ref(), admitted),
                first -> new Affected(policy, new LinkedHashSet<>(), new TreeSet<>()));
        affected.names.add(workload.shortName());
        return Optional.of(affected);
    }

    private static String names(Affected affected) {
        int more = affected.names.size() - MOST_NAMES;
        return affected.names.stream().limit(MOST_NAMES).collect(Collectors.joining(", "))
                + (more > 0 ? " and " + more + " more" : "");
    }

    private static String unless(Finding finding) {
        return finding.unless.map(condition -> ", unless " + condition).orElse("");
    }
}
