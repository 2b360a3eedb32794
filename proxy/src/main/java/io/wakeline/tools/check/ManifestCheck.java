package io.wakeline.tools.check;

import io.wakeline.config.ConfigSummary;
import io.wakeline.config.yaml.YamlFile;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What {@code wakeline check} finds in a set of manifests, or in a namespace of a cluster.
 *
 * @param report the settings in force, what becomes of each environment, the warnings and a summary; each line ends with a line feed
 * @param mistakes one line each
 */
public record ManifestCheck(String report, List<String> mistakes) {

    /** Takes the files together. {@code namespace} is for the objects that name none. */
    public static ManifestCheck of(List<YamlFile> files, String namespace, CheckOptions options) {
        CheckResults results =
                new CheckResults(files.stream().map(YamlFile::name).toList());
        List<Manifest> manifests = files.stream()
                .flatMap(file -> Manifest.in(file, namespace).stream())
                .toList();
        ListedKinds listed = ListedKinds.inFiles(options.kinds());
        Set<String> withWorkloads = manifests.stream()
                .filter(one -> OfflineCluster.isWorkload(one, listed))
                .map(Manifest::namespace)
                .collect(Collectors.toSet());
        Set<String> asLabelled =
                !options.asEnvironment() ? Set.of() : withWorkloads.isEmpty() ? Set.of(namespace) : withWorkloads;
        OfflineCluster cluster = new OfflineCluster(manifests, asLabelled, listed, results);
        ClusterCheck check = new ClusterCheck(cluster, cluster.namespace(options.home()), options, results);
        boolean hint = !options.asEnvironment()
                && !withWorkloads.isEmpty()
                && manifests.stream().noneMatch(LabelCheck::labelled);
        return finish(
                check,
                results,
                List.of(),
                hint
                        ? List.of(
                                "Nothing here has Wakeline's label. To see what labelling the namespace would do, add --environment.")
                        : List.of());
    }

    /** As if the namespace had the label. */
    public static ManifestCheck of(LiveNamespace live, CheckOptions options) {
        CheckResults results = new CheckResults(List.of());
        OfflineCluster cluster =
                new OfflineCluster(live.manifests, Set.of(live.name), ListedKinds.onCluster(live.scales), results);
        return finish(new ClusterCheck(cluster, live.home, options, results), results, live.warnings, List.of());
    }

    private static ManifestCheck finish(
            ClusterCheck check, CheckResults results, List<String> unchecked, List<String> hints) {
        List<String> lines = new ArrayList<>(check.describe());
        List<String> warnings =
                Stream.concat(results.texts(false).stream(), unchecked.stream()).toList();
        List<String> mistakes = results.texts(true);
        warnings.forEach(warning -> lines.add("warning: " + warning));
        lines.addAll(hints);
        lines.add(String.join(
                ", ",
                check.counts(),
                ConfigSummary.count(warnings.size(), "warning"),
                ConfigSummary.count(mistakes.size(), "mistake")));
        return new ManifestCheck(ConfigSummary.text(lines), mistakes);
    }
}
