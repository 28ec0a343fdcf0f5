package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.topic.PlanVersion;
import io.evenkeel.topic.internals.PlanLog;
import io.evenkeel.topic.internals.PlanReader;
import io.evenkeel.topic.internals.PlanStore;
import io.evenkeel.topic.internals.Provenance;
import io.evenkeel.topic.internals.RecordKey;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One name's versions and its proposal, as the user refers to them. Plans are read when asked for.
 */
record PlanHistory(String name, PlanReader plans) {
  static final String PROPOSAL = "proposal";

  /** Refuses a name that has neither. */
  static PlanHistory read(PlanStore store, String name) {
    return new PlanHistory(
        name,
        store.read().filter(plans -> plans.names().contains(name)).orElseThrow(() -> noPlan(name)));
  }

  PlanVersion active() {
    return plans.active(name).orElseThrow(() -> noPlan(name));
  }

  int count() {
    return plans.log().winners(name).size();
  }

  /** Lowest first. */
  List<PlanVersion> newest(int count) {
    return plans.versions(name, count);
  }

  /** The proposal, unless it has been applied. */
  Optional<PlanVersion> pendingProposal() {
    return plans.log().hasPendingProposal(name)
        ? plans.version(name, RecordKey.PROPOSAL)
        : Optional.empty();
  }

  /** The version of a number or of {@value #PROPOSAL}; given null, the active one. */
  PlanVersion version(@Nullable String number) {
    if (number == null) {
      return active();
    } else if (number.equals(PROPOSAL)) {
      return plans
          .version(name, RecordKey.PROPOSAL)
          .orElseThrow(() -> new BadInputException("There is no proposal for " + name + "."));
    }
    return Optional.of(number)
        .filter(text -> text.matches("[1-9]\\d{0,8}"))
        .flatMap(text -> plans.version(name, Integer.parseInt(text)))
        .orElseThrow(
            () ->
                new BadInputException(
                    "%s has no version %s; its latest is %d."
                        .formatted(name, number, active().version())));
  }

  Provenance provenance(PlanVersion version) {
    return entry(version).provenance();
  }

  /** Eight digits that are the same for equal plans. */
  String id(PlanVersion version) {
    return "%08x".formatted((int) entry(version).checksum());
  }

  private PlanLog.Entry entry(PlanVersion version) {
    return plans.log().winner(name, version.version()).orElseThrow();
  }

  private static BadInputException noPlan(String name) {
    return new BadInputException(
        "No plan is active for %s. 'evenkeel plans list' shows what is there.".formatted(name));
  }
}
