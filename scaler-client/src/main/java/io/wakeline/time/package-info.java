/** Time and threads as parameters, so that tests can drive them. Any package may use it. */
@NullMarked
package io.wakeline.time;

import org.jspecify.annotations.NullMarked;
