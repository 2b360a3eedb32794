/**
 * The commands and their flags. May use {@code server}, {@code tools.demo}, {@code tools.importer} and
 * {@code tools.simulate}.
 */
@NullMarked
package io.wakeline.cli;

import org.jspecify.annotations.NullMarked;
