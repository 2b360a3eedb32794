package io.wakeline.keda;

import io.wakeline.app.RevisionId;

/** A revision as a ScaledObject names it: by its Deployment, without its app. */
record ScaledObjectTarget(String namespace, String revision) {
    static ScaledObjectTarget of(RevisionId id) {
        return new ScaledObjectTarget(id.app().namespace(), id.name());
    }

    @Override
    public String toString() {
        return namespace + "/" + revision;
    }
}
