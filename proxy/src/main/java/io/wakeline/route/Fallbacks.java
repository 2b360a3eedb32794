package io.wakeline.route;

import io.wakeline.app.AppId;
import io.wakeline.app.Revision;
import io.wakeline.problem.Problem;
import io.wakeline.settings.Keys;
import io.wakeline.settings.value.ErrorMessages;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Which app a revision's {@code fallback} names, and what is wrong with that. */
public final class Fallbacks {
    private Fallbacks() {}

    /** The other app that a revision names, whether or not it exists. */
    public static Optional<AppId> of(Revision revision) {
        return written(revision).filter(app -> !app.equals(revision.id().app()));
    }

    /** Each is addressed to an app. All are warnings, since one that is set in the defaults names itself too. */
    public static List<Problem> problems(Collection<Revision> revisions) {
        List<Revision> naming =
                revisions.stream().filter(one -> written(one).isPresent()).toList();
        Set<AppId> apps = naming.isEmpty()
                ? Set.of()
                : revisions.stream().map(one -> one.id().app()).collect(Collectors.toSet());
        return naming.stream()
                .flatMap(one -> written(one).flatMap(named -> problem(one.id().app(), named, apps)).stream())
                .distinct()
                .toList();
    }

    private static Optional<Problem> problem(AppId app, AppId named, Set<AppId> apps) {
        if (!named.equals(app) && apps.contains(named)) {
            return Optional.empty();
        }
        String name = ErrorMessages.quote(named.name());
        String why = named.equals(app)
                ? name + " is the app itself"
                : "there is no app " + name + " here that Wakeline serves";
        return Optional.of(
                new Problem(app.toString(), "fallback: " + why + ", so no request is passed on", Problem.Kind.WARNING));
    }

    private static Optional<AppId> written(Revision revision) {
        return revision.settings()
                .get(Keys.FALLBACK)
                .map(name -> new AppId(revision.id().app().namespace(), name));
    }
}
