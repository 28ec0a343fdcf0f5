package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.plan.Plan;
import io.evenkeel.topic.PlanTopic;
import io.evenkeel.topic.PlanVersion;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** One name's versions, lowest first, and its proposal, as the user refers to them. */
record PlanHistory(String name, List<PlanVersion> versions, Optional<Plan> proposal) {
  static final String PROPOSAL = "proposal";

  /** Refuses a name that has neither. */
  static PlanHistory read(PlanTopic plans, String name) {
    PlanHistory history = new PlanHistory(name, plans.versions(name), plans.proposal(name));
    if (history.proposal.isEmpty()) {
      history.active();
    }
    return history;
  }

  PlanVersion active() {
    if (versions.isEmpty()) {
      throw new BadInputException(
          "No plan is active for %s. 'evenkeel plans list' shows what is there.".formatted(name));
    }
    return versions.get(versions.size() - 1);
  }

  List<PlanVersion> newest(int count) {
    return versions.subList(Math.max(0, versions.size() - count), versions.size());
  }

  /** The proposal, unless it has been applied. */
  Optional<Plan> pendingProposal() {
    return proposal.filter(
        plan -> versions.stream().noneMatch(v -> v.problem().isEmpty() && v.plan().equals(plan)));
  }

  /** The plan of a version's number or of {@value #PROPOSAL}; given null, the active one. */
  Plan plan(@Nullable String version) {
    if (PROPOSAL.equals(version)) {
      return proposal.orElseThrow(
          () -> new BadInputException("There is no proposal for " + name + "."));
    }
    return (version == null ? active() : version(version)).plan();
  }

  PlanVersion version(String number) {
    return versions.stream()
        .filter(version -> Integer.toString(version.version()).equals(number))
        .findFirst()
        .orElseThrow(
            () ->
                new BadInputException(
                    "%s has no version %s; its latest is %d."
                        .formatted(name, number, active().version())));
  }
}
