package io.wakeline.cli;

import io.wakeline.admin.TokenFile;
import io.wakeline.platform.docker.EngineAddress;
import io.wakeline.problem.ConfigException;
import io.wakeline.server.DockerServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
        name = "docker",
        description = {
            "Serve the containers labelled wakeline.enabled=true.",
            "The engine is at DOCKER_HOST, or else at /var/run/docker.sock."
        })
final class DockerCommand implements Callable<Integer> {
    @Mixin
    ServeFlags flags = new ServeFlags();

    @Mixin
    SetFlag set = new SetFlag();

    @Option(
            names = "--state-dir",
            paramLabel = "DIR",
            description = "Where learned sleep times, orders and savings are kept (default ~/.local/state/wakeline).")
    Path stateFolder = TokenFile.stateFolder();

    @Override
    public Integer call() throws ConfigException, IOException {
        new DockerServer(EngineAddress.of(System.getenv()), set.settingsOnDocker(), stateFolder, flags.options()).run();
        return 0;
    }
}
