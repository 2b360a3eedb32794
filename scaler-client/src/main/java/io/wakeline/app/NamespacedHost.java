package io.wakeline.app;

/** A host, as one namespace asks for it. */
public record NamespacedHost(String namespace, String host) {}
