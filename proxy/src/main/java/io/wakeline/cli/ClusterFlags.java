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
import picocli.CommandLine.Option;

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

    @picocli.CommandLine.Spec(picocli.CommandLine.Spec.Target.MIXEE)
    picocli.CommandLine.Model.CommandSpec command = picocli.CommandLine.Model.CommandSpec.create();

    ClusterContext connect() throws IOException {
        List<String> served = (namespaces.isEmpty()
                        ? Stream.of(System.getenv()
                                .getOrDefault("WAKELINE_NAMESPACE", "")
                                .split(",", -1))
                        : namespaces.stream())
                .map(String::strip)
                .filter(namespace -> !namespace.isEmpty())
                .distinct()
                .toList();
        served.forEach(namespace -> check("--namespace", namespace));
        check("--name", name);
        if (home != null) {
            check("--home", home);
        }
        ApiClient api = new ApiClient(LibraryDefaults.vertx());
        String own = home != null ? home : Objects.toString(api.client().getNamespace(), "default");
        String host = System.getenv("KUBERNETES_SERVICE_HOST") == null ? null : System.getenv("HOSTNAME");
        String self = pod != null
                ? pod
                : Objects.toString(
                        host, "outside-" + UUID.randomUUID().toString().substring(0, 8));
        return ClusterContext.of(
                api,
                new InstallationId(own, name, self),
                served,
                System::nanoTime,
                new ThreadScheduler("wakeline-kubernetes"));
    }

    private void check(String flag, String value) {
        if (!NAME.matcher(value).matches()) {
            throw new picocli.CommandLine.ParameterException(
                    command.commandLine(),
                    flag + ": " + ErrorMessages.quote(value) + " is not a name of lower-case letters, digits and '-'");
        }
    }
}
