package io.wakeline.cli;

import io.wakeline.platform.kubernetes.api.ApiClient;
import io.wakeline.platform.kubernetes.api.ClusterContext;
import io.wakeline.platform.kubernetes.api.InstallationId;
import io.wakeline.server.LibraryDefaults;
import io.wakeline.settings.value.ErrorMessages;
import io.wakeline.time.ThreadScheduler;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The flags that say which installation, in which cluster, a command is about. */
final class ClusterFlags {
    private static final Pattern NAME = Pattern.compile("[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?");

    @Option(
            names = "--namespace",
            paramLabel = "NS",
            split = ",",
            description = "Serve only this namespace. Repeatable (default: all).")
    List<String> namespaces = new ArrayList<>();

    @Option(
            names = "--home",
            paramLabel = "NS",
            description = "Where the Lease and the stored state are (default: the pod's or the kubeconfig's).")
    @Nullable
    String home;

    @Option(names = "--name", paramLabel = "NAME", description = "The installation's name (default wakeline).")
    String name = "wakeline";

    @Option(names = "--pod", paramLabel = "NAME", description = "This interceptor's pod (default: $HOSTNAME in a pod).")
    @Nullable
    String pod;

    @Spec(Spec.Target.MIXEE)
    CommandSpec command = CommandSpec.create();

    ClusterContext connect() throws IOException {
        String variable = System.getenv().getOrDefault("WAKELINE_NAMESPACE", "");
        List<String> served = (namespaces.isEmpty() ? Stream.of(variable.split(",", -1)) : namespaces.stream())
                .map(String::strip)
                .filter(namespace -> !namespace.isEmpty())
                .distinct()
                .toList();
        served.forEach(namespace -> requireName(command, "--namespace", namespace));
        requireName(command, "--name", name);
        if (home != null) {
            requireName(command, "--home", home);
        }
        ApiClient api = new ApiClient(LibraryDefaults.vertx());
        String own = home != null ? home : Objects.toString(api.client().getNamespace(), "default");
        String host = System.getenv("KUBERNETES_SERVICE_HOST") == null ? null : System.getenv("HOSTNAME");
        String self = pod != null
                ? pod
                : Objects.toString(
                        host, "outside-" + UUID.randomUUID().toString().substring(0, 8));
        InstallationId id = new InstallationId(own, name, self);
        return ClusterContext.of(api, id, served, System::nanoTime, new ThreadScheduler("wakeline-kubernetes"));
    }

    static void requireName(CommandSpec command, String flag, String value) {
        if (!NAME.matcher(value).matches()) {
            String message =
                    flag + ": " + ErrorMessages.quote(value) + " is not a name of lower-case letters, digits and '-'";
            throw new ParameterException(command.commandLine(), message);
        }
    }
}
