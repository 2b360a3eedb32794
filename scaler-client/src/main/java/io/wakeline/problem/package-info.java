/** What is wrong with something that a user wrote, and how it is printed. */
@NullMarked
package io.wakeline.problem;

import org.jspecify.annotations.NullMarked;
