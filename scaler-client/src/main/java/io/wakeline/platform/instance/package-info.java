/** What processes and containers have in common as instances: readiness, failures, output and being a broker. */
@NullMarked
package io.wakeline.platform.instance;

import org.jspecify.annotations.NullMarked;
