package io.wakeline.tools.check;

import io.fabric8.kubernetes.api.model.LabelSelector;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPeer;
import io.fabric8.kubernetes.api.model.networking.v1.NetworkPolicyPort;
import io.wakeline.platform.kubernetes.view.ContainerPortView;
import io.wakeline.platform.kubernetes.view.LabelQuery;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The rules of one NetworkPolicy, for one direction, that admit Wakeline's pods or may. */
final class PolicyRules {
    /** The condition of a rule that admits them for certain. */
    static final String ALWAYS = "";

    private record Range(int first, int last) {}

    /** A rule's TCP ports, and what must hold for its peers to include Wakeline's pods. */
    private record Rule(String condition, List<Range> numbered, Set<String> named) {}

    final Manifest policy;
    private final WakelinePods wakeline;
    private final List<Rule> rules = new ArrayList<>();

    PolicyRules(Manifest policy, WakelinePods wakeline) {
        this.policy = policy;
        this.wakeline = wakeline;
    }

    /** No peers stand for all, and so do no ports. */
    void add(List<NetworkPolicyPeer> peers, List<NetworkPolicyPort> ports) {
        Optional<String> condition = peers.isEmpty()
                ? Optional.of(ALWAYS)
                : peers.stream().flatMap(peer -> condition(peer).stream()).min(Comparator.naturalOrder());
        if (condition.isEmpty()) {
            return;
        }
        List<Range> numbered = new ArrayList<>();
        Set<String> named = new HashSet<>();
        for (NetworkPolicyPort port : ports.isEmpty() ? List.of(new NetworkPolicyPort()) : ports) {
            if (!Objects.toString(port.getProtocol(), "TCP").equals("TCP")) {
                continue;
            }
            if (port.getPort() == null) {
                numbered.add(new Range(1, 65_535));
            } else if (port.getPort().getValue() instanceof Integer first) {
                numbered.add(new Range(first, Objects.requireNonNullElse(port.getEndPort(), first)));
            } else {
                named.add(String.valueOf(port.getPort().getValue()));
            }
        }
        rules.add(new Rule(condition.get(), numbered, named));
    }

    /** Empty if the peer does not include Wakeline's pods. */
    private Optional<String> condition(NetworkPolicyPeer peer) {
        if (peer.getIpBlock() != null) {
            return Optional.of(
                    "the ipBlock " + peer.getIpBlock().getCidr() + " covers Wakeline's pods in your network plugin");
        }
        if (peer.getPodSelector() != null && !matches(peer.getPodSelector(), wakeline.labels())) {
            return Optional.empty();
        }
        LabelSelector namespaces = peer.getNamespaceSelector();
        if (namespaces == null) {
            return Optional.of(ALWAYS).filter(any -> policy.namespace().equals(wakeline.home()));
        }
        Map<String, String> known = wakeline.knownNamespaceLabels();
        if (matches(namespaces, known)) {
            return Optional.of(ALWAYS);
        }
        return wakeline.namespaceLabels().isEmpty() && matches(onlyByName(namespaces), known)
                ? Optional.of(
                        "the namespace " + wakeline.home() + " has labels that match " + LabelQuery.text(namespaces))
                : Optional.empty();
    }

    private static LabelSelector onlyByName(LabelSelector selector) {
        Map<String, String> labels = new HashMap<>(selector.getMatchLabels());
        labels.keySet().retainAll(Set.of(WakelinePods.NAMESPACE_NAME));
        return new LabelSelector(
                selector.getMatchExpressions().stream()
                        .filter(one -> WakelinePods.NAMESPACE_NAME.equals(one.getKey()))
                        .toList(),
                labels);
    }

    private static boolean matches(LabelSelector selector, Map<String, String> labels) {
        return LabelQuery.parse(LabelQuery.text(selector))
                .filter(query -> query.matches(labels))
                .isPresent();
    }

    /**
     * What must hold for these policies, which add up, to admit every port from {@code first} to {@code last}: {@link
     * #ALWAYS}, or words for the user. Empty if they do not in any case. {@code declared} gives names their numbers.
     */
    static Optional<String> admit(List<PolicyRules> policies, int first, int last, List<ContainerPortView> declared) {
        List<Rule> all = policies.stream().flatMap(one -> one.rules.stream()).toList();
        if (cover(all.stream().filter(rule -> rule.condition.equals(ALWAYS)), first, last, declared)) {
            return Optional.of(ALWAYS);
        }
        return cover(all.stream(), first, last, declared)
                ? all.stream()
                        .filter(rule -> !rule.condition.equals(ALWAYS))
                        .filter(rule ->
                                ranges(rule, declared).anyMatch(range -> range.first <= last && range.last >= first))
                        .map(Rule::condition)
                        .findFirst()
                : Optional.empty();
    }

    private static boolean cover(Stream<Rule> rules, int first, int last, List<ContainerPortView> declared) {
        long next = first;
        for (Range range : rules.flatMap(rule -> ranges(rule, declared))
                .sorted(Comparator.comparingInt(Range::first))
                .toList()) {
            if (range.first <= next) {
                next = Math.max(next, range.last + 1L);
            }
        }
        return next > last;
    }

    private static Stream<Range> ranges(Rule rule, List<ContainerPortView> declared) {
        return Stream.concat(
                rule.numbered.stream(),
                declared.stream()
                        .filter(port -> rule.named.contains(port.name()))
                        .map(port -> new Range(port.number(), port.number())));
    }
}
