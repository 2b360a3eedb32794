package io.wakeline.app;

import org.jspecify.annotations.Nullable;

/**
 * One version of an app. Its name is unique within the app, except while a local edit rolls out.
 *
 * <p>Not a record, so that it can keep its hash. A round of the scaler looks each id up in several maps, and reading its
 * four texts each time took a sixth of the round.
 */
public final class RevisionId {
    private final AppId app;
    private final String name;
    private final String generation;
    private final int hash;

    /** {@code generation} tells the definitions of one local name apart, and is empty on Kubernetes. */
    public RevisionId(AppId app, String name, String generation) {
        this.app = app;
        this.name = name;
        this.generation = generation;
        this.hash = 31 * (31 * app.hashCode() + name.hashCode()) + generation.hashCode();
    }

    public RevisionId(AppId app, String name) {
        this(app, name, "");
    }

    public static RevisionId of(String namespace, String app, String name) {
        return new RevisionId(new AppId(namespace, app), name);
    }

    /** What an environment is called in status. */
    public static RevisionId ofEnvironment(String namespace) {
        return of(namespace, namespace, namespace);
    }

    public AppId app() {
        return app;
    }

    public String name() {
        return name;
    }

    public String generation() {
        return generation;
    }

    /** As users know it. */
    public RevisionId plain() {
        return generation.isEmpty() ? this : new RevisionId(app, name);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RevisionId that
                && hash == that.hash
                && app.equals(that.app)
                && name.equals(that.name)
                && generation.equals(that.generation);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return name.equals(app.name()) ? app.toString() : app + "/" + name;
    }
}
