package io.evenkeel.sample;

import io.evenkeel.key.Key;

/** A key, and bounds between which its true weight is certain to lie. */
public record HeavyKey(Key key, long atLeast, long atMost) {}
