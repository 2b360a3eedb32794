/** Time as a parameter, so that tests can drive it. Any package may use it. */
@NullMarked
package io.wakeline.time;

import org.jspecify.annotations.NullMarked;
