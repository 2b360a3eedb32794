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

    /** Throws an {@link OrderRefusedException} if the order does not suit the app. */
    public static void checkKind(AppId app, ManualOrder.Kind kind, boolean keepsAwake, Collection<Workload> workloads) {
        for (Workload one :
                workloads.stream().filter(any -> targetOf(any).equals(app)).toList()) {
            if (kind == ManualOrder.Kind.RESTART
                    && one.traits().quirks().contains(WorkloadTraits.Quirk.REMOVED_WHEN_STOPPED)) {
                throw new OrderRefusedException(
                        OrderRefusedException.Kind.IMPOSSIBLE, app + " was run with --rm, and a stop would remove it");
            }
            if (keepsAwake && one.runsOnce()) {
                throw new OrderRefusedException(
                        OrderRefusedException.Kind.IMPOSSIBLE, app + " runs to its end, so it cannot be kept awake");
            }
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
