package io.wakeline.platform.kubernetes.probe;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.wakeline.app.BusyAnswer;
import io.wakeline.app.Revision;
import io.wakeline.platform.kubernetes.view.PodView;
import io.wakeline.probe.BusyPathCheck;
import io.wakeline.probe.Prober;
import java.net.InetSocketAddress;
import java.util.OptionalInt;
import java.util.concurrent.CompletionStage;

/** Asks a pod's {@code busy-path}, on its main port. */
public final class PodBusyCheck {
    private PodBusyCheck() {}

    public static CompletionStage<BusyAnswer> ask(Prober prober, PodView pod, OptionalInt port, Revision revision) {
        if (pod.ip().isEmpty()) {
            return completedFuture(BusyAnswer.notListening("the pod has no address"));
        }
        if (port.isEmpty()) {
            return completedFuture(BusyAnswer.unknown(
                    "it is not clear which port has the busy-path; add the annotation wakeline.io/port"));
        }
        return BusyPathCheck.ask(prober, new InetSocketAddress(pod.ip().get(), port.getAsInt()), revision)
                .thenApply(answer -> answer.withWasReady(pod.wasReady()));
    }
}
