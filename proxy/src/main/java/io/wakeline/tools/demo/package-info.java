/** {@code wakeline demo}: example apps that run from Wakeline's own jar. May use {@code app}. */
@NullMarked
package io.wakeline.tools.demo;

import org.jspecify.annotations.NullMarked;
