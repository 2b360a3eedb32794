package io.wakeline.app;

/** What a route points to. */
public record AppId(String namespace, String name) {
    @Override
    public String toString() {
        return namespace + "/" + name;
    }
}
