package io.evenkeel.cli.analysis;

import org.jspecify.annotations.Nullable;

/**
 * The commands that a verdict can end with, for the source that was analysed.
 *
 * @param plan {@code evenkeel plan} with its source and partition count, and no strategy yet
 * @param audit null for a file
 */
public record NextCommands(String plan, @Nullable String audit) {}
