package io.evenkeel.cli.audit;

/**
 * One thing that is wrong, with its remedy.
 *
 * @param cause a fixed name for scripts
 */
record Finding(String cause, String message) {}
