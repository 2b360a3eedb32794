package io.wakeline.platform.kubernetes.view;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.PodSpec;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * A TCP port that a container declares.
 *
 * @param name empty if it has none
 */
public record ContainerPortView(String container, String name, int number) {
    /** Of a pod. A later one can still be named by its number. */
    private static final int MOST = 250;

    static List<ContainerPortView> of(PodSpec spec) {
        return running(spec)
                .flatMap(container -> container.getPorts().stream()
                        .filter(port -> port.getContainerPort() != null
                                && (port.getProtocol() == null
                                        || port.getProtocol().equals("TCP")))
                        .map(port -> new ContainerPortView(
                                container.getName(), Objects.toString(port.getName(), ""), port.getContainerPort())))
                .limit(MOST)
                .toList();
    }

    /** The containers that run for the pod's whole life: the ordinary ones, and sidecars among the init containers. */
    static Stream<Container> running(PodSpec spec) {
        return Stream.concat(
                spec.getContainers().stream(),
                spec.getInitContainers().stream().filter(init -> "Always".equals(init.getRestartPolicy())));
    }

    /** Its name, or its number if it has none. */
    public String id() {
        return name.isEmpty() ? Integer.toString(number) : name;
    }

    /** The number that a number or a name stands for. */
    public static OptionalInt resolve(String port, List<ContainerPortView> among) {
        return !port.isEmpty() && port.length() <= 5 && port.chars().allMatch(Character::isDigit)
                ? OptionalInt.of(Integer.parseInt(port))
                : among.stream()
                        .filter(one -> !one.name.isEmpty() && one.name.equals(port))
                        .mapToInt(ContainerPortView::number)
                        .findFirst();
    }

    public static boolean declares(List<ContainerPortView> ports, String numberOrName) {
        return ports.stream().anyMatch(port -> port.is(numberOrName));
    }

    public boolean is(String numberOrName) {
        return name.equals(numberOrName) || Integer.toString(number).equals(numberOrName);
    }
}
