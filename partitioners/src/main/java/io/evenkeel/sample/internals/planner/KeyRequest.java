package io.evenkeel.sample.internals.planner;

import io.evenkeel.plan.Rule;

/**
 * What a user asked for one key.
 *
 * @param <K> the key as the user gave it, or as the plan's spec reads it
 * @param number the partition of a pin, or else how many partitions the key gets
 */
public record KeyRequest<K>(K key, Rule.Kind kind, int number) {}
