package io.wakeline.cli;

import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.platform.kubernetes.view.ResourceName;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** What an installation's operator sets for every app, which a check must be told too. */
final class OperatorFlags {
    @Option(
            names = "--allowed-hosts",
            paramLabel = "PATTERNS",
            description = "The hosts that apps may claim, such as *.{namespace}.example.com (default: any).")
    AllowedHosts allowedHosts = AllowedHosts.ANY;

    @Option(
            names = "--kinds",
            paramLabel = "RESOURCE.GROUP",
            split = ",",
            description = "Further kinds of workload, each with a /scale subresource. Repeatable.")
    List<ResourceName> kinds = new ArrayList<>();
}
