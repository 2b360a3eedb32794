package io.wakeline.scaler.manual;

import io.wakeline.app.AppId;
import io.wakeline.app.RevisionId;
import io.wakeline.app.Workload;
import io.wakeline.app.WorkloadTraits;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Collection;

/** Refuses an order for what is no app or environment. */
public final class ManualOrderValidator {
    private ManualOrderValidator() {}

    /** What an order for this revision names. */
    public static AppId targetOf(Workload workload) {
        AppId app = workload.id().app();
        return workload.isMember() ? RevisionId.ofEnvironment(app.namespace()).app() : app;
    }

    /** Throws an {@link OrderRefusedException} if a restart would destroy the app. */
    public static void checkRestart(AppId app, Collection<Workload> workloads) {
        if (workloads.stream()
                .anyMatch(one -> targetOf(one).equals(app)
                        && one.traits().quirks().contains(WorkloadTraits.Quirk.REMOVED_WHEN_STOPPED))) {
            throw new OrderRefusedException(
                    OrderRefusedException.Kind.IMPOSSIBLE, app + " was run with --rm, and a stop would remove it");
        }
    }

    /** Throws an {@link OrderRefusedException} unless an order may name this app. */
    public static void check(AppId app, Collection<Workload> workloads) {
        if (workloads.stream().anyMatch(one -> !one.retired() && targetOf(one).equals(app))) {
            return;
        }
        if (workloads.stream().anyMatch(one -> one.isMember() && one.id().app().equals(app))) {
            throw new OrderRefusedException(
                    OrderRefusedException.Kind.IMPOSSIBLE,
                    app + " wakes and sleeps with its environment; give the order to "
                            + RevisionId.ofEnvironment(app.namespace()));
        }
        throw new OrderRefusedException(
                OrderRefusedException.Kind.UNKNOWN_APP, "there is no app " + ErrorMessages.quote(app.toString()));
    }
}
