package io.wakeline.app;

import java.net.InetAddress;
import java.util.Optional;
import java.util.Set;

/**
 * What is particular to a workload that sleeps and wakes with the others of its namespace.
 *
 * @param parked whether its owner keeps it at zero, so that it is not woken
 * @param addresses of its pods, whose calls neither wake the environment nor keep it awake
 * @param runningJob a Job of the namespace that has a pod
 * @param uncoveredService a Service that selects it, and would have no endpoint if it slept now
 */
public record EnvironmentMember(
        boolean parked, Set<InetAddress> addresses, Optional<String> runningJob, Optional<String> uncoveredService) {}
