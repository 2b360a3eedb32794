/** What is wrong with something that a user wrote. */
@NullMarked
package io.wakeline.problem;

import org.jspecify.annotations.NullMarked;
