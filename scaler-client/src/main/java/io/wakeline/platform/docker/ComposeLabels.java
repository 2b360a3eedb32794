package io.wakeline.platform.docker;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** What Compose's own labels say of a container. One that has none is an app of its name in the namespace {@code docker}. */
record ComposeLabels(Container container) {
    /** A service of {@code depends_on}. */
    record Dependency(String service, boolean runsToItsEnd) {}

    private static final String PREFIX = "com.docker.compose.";

    String project() {
        return label("project").orElse("docker");
    }

    String service() {
        return label("service").orElse(container.name());
    }

    /** While a service is recreated, the old container and the new one have the same. */
    String replica() {
        return label("container-number").orElse("1");
    }

    /** It is from {@code docker compose run}, and only inherits its service's labels. */
    boolean isOneOff() {
        return label("oneoff").filter("true"::equalsIgnoreCase).isPresent();
    }

    /** The label is {@code SERVICE:CONDITION:RESTART}, with commas between. */
    List<Dependency> dependencies() {
        return label("depends_on").stream()
                .flatMap(all -> Stream.of(all.split(",", -1)))
                .map(one -> one.split(":", -1))
                .map(parts ->
                        new Dependency(parts[0], parts.length > 1 && parts[1].equals("service_completed_successfully")))
                .toList();
    }

    /** An image that Compose has built has the project and the service too, and passes them on to any container. */
    private Optional<String> label(String name) {
        return Optional.ofNullable(container.labels().get(PREFIX + name))
                .filter(value -> !value.isEmpty() && container.labels().containsKey(PREFIX + "oneoff"));
    }
}
