package io.wakeline.cli;

import io.wakeline.config.ConfigFile;
import io.wakeline.config.ConfigSummary;
import io.wakeline.config.yaml.YamlFile;
import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.problem.ConfigException;
import io.wakeline.problem.PrintableText;
import io.wakeline.settings.Settings;
import io.wakeline.tools.check.ManifestCheck;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        name = "check",
        description = "Validate config files or Kubernetes manifests, and print the settings in force.")
final class CheckCommand implements Callable<Integer> {
    @Parameters(paramLabel = "FILE", arity = "1..*", description = "A config file or manifests; - is standard input.")
    List<Path> files = List.of();

    @Mixin
    SetFlag set = new SetFlag();

    @Option(
            names = "--allowed-hosts",
            paramLabel = "PATTERNS",
            description = "The hosts that Deployments may claim, such as *.{namespace}.example.com (default: any).")
    AllowedHosts allowedHosts = AllowedHosts.ANY;

    @Option(
            names = "--default-namespace",
            paramLabel = "NS",
            description = "The namespace of manifests that name none (default: default).")
    String namespace = "default";

    private int status;

    @Override
    public Integer call() throws ConfigException {
        List<YamlFile> read = new ArrayList<>();
        for (Path file : new LinkedHashSet<>(files)) {
            try {
                read.add(YamlFile.read(file));
            } catch (ConfigException e) {
                printError(e.getMessage());
            }
        }
        List<YamlFile> manifests =
                read.stream().filter(YamlFile::holdsManifests).toList();
        for (YamlFile file : read) {
            // A chart leaves an empty file for each template that is switched off.
            if (!file.holdsManifests()
                    && (manifests.isEmpty() || !file.documents().isEmpty())) {
                checkConfig(file, set.settings());
            }
        }
        if (!manifests.isEmpty()) {
            ManifestCheck check = ManifestCheck.of(manifests, namespace, set.settingsOnKubernetes(), allowedHosts);
            System.out.print(check.report());
            check.mistakes().forEach(this::printError);
        }
        return status;
    }

    private void checkConfig(YamlFile file, Settings overrides) {
        try {
            String report = ConfigSummary.render(ConfigFile.of(file, overrides));
            System.out.print(
                    files.size() > 1 ? "# " + PrintableText.of(file.name().toString()) + "\n" + report : report);
        } catch (ConfigException e) {
            printError(e.getMessage());
        }
    }

    private void printError(String message) {
        System.err.println("wakeline: " + message);
        status = 2;
    }
}
