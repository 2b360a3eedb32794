package io.wakeline.platform.kubernetes;

import io.wakeline.platform.kubernetes.enrol.AllowedHosts;
import io.wakeline.settings.Settings;

/** What the installation's operator has set for every app. */
public record OperatorRules(Settings defaults, AllowedHosts allowedHosts) {}
