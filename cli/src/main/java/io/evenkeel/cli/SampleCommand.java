package io.evenkeel.cli;

import io.evenkeel.cli.source.BadInputException;
import io.evenkeel.key.Decoding;
import io.evenkeel.key.Formats;
import io.evenkeel.key.internals.Deserializers;
import io.evenkeel.plan.Plan;
import io.evenkeel.sample.Strategy;
import io.evenkeel.streams.sampling.SampledPlan;
import io.evenkeel.streams.sampling.Sampler;
import io.evenkeel.streams.sampling.SamplingListener;
import io.evenkeel.topic.Moves;
import io.evenkeel.topic.PlanVersion;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(
    name = "sample",
    header = "Sample a topic and publish a plan, once or as the traffic changes.",
    customSynopsis = {
      "evenkeel sample --topic T --target T STRATEGY [--follow]",
      "         [--allow-moves | --keep-order]"
    },
    description =
        "The plan becomes active if the target has no plan and was never written to. Otherwise it"
            + " is a proposal for 'evenkeel apply', unless --allow-moves or --keep-order is given.",
    footer = {
      "  evenkeel sample --topic words --target sorted-words --by range \\",
      "      --key \"word string\" --bootstrap-server broker:9092",
      "  evenkeel sample --topic clicks --target clicks --by hash --hot-keys spread \\",
      "      --follow --allow-moves --bootstrap-server broker:9092"
    })
final class SampleCommand extends Subcommand implements Runnable {
  @Spec @Nullable CommandSpec spec;

  @Mixin final Mixins.Topic topic = new Mixins.Topic();

  @Mixin final Mixins.Target target = new Mixins.Target();

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "How many partitions to use. Default: all of the target's.")
  @Nullable Integer partitions;

  @Mixin final Consent consent = new Consent();

  @Option(
      names = "--follow",
      description = "Keep running until Ctrl-C, and replan when skew is high.")
  boolean follow;

  @Option(
      names = "--threshold",
      paramLabel = "RATIO",
      description = "With --follow, the skew above which to replan. Default: 1.1.")
  @Nullable Double threshold;

  @Option(
      names = "--interval",
      paramLabel = "DURATION",
      description = "With --follow, how often to look. Default: 2s.")
  @Nullable Duration interval;

  @Option(
      names = "--cool-down",
      paramLabel = "DURATION",
      description = "With --follow, the least time between plans. Default: 5s.")
  @Nullable Duration coolDown;

  @ArgGroup(validate = false, heading = StrategyOptions.HEADING)
  StrategyOptions how = new StrategyOptions();

  @ArgGroup(validate = false, heading = KeyOptions.HEADING)
  KeyOptions keys = new KeyOptions();

  @ArgGroup(validate = false, heading = ClusterOptions.HEADING)
  ClusterOptions cluster = new ClusterOptions();

  @Override
  public void run() {
    if (!follow && (threshold != null || interval != null || coolDown != null)) {
      throw new BadInputException("--threshold, --interval and --cool-down need --follow.");
    }
    Moves moves = consent.applyTo(cluster);
    String topic = this.topic.required();
    cluster.requireTopic(topic);
    int count = Objects.requireNonNullElse(partitions, cluster.requireTopic(target.name));
    Strategy strategy =
        how.strategy(
            count,
            how.groupBy == null ? keys.forTopic(cluster.config(), keys.spec) : keys.spec,
            null);
    StrategyOptions.noteByteOrder(strategy, console);
    Plan active =
        cluster.newestVersions(target.name, 1, any -> {}).stream()
            .flatMap(List::stream)
            .filter(version -> version.problem().isEmpty())
            .map(PlanVersion::plan)
            .findAny()
            .orElse(null);
    try (Deserializers deserializers =
            new Deserializers(
                keys.toRead(
                    cluster,
                    topic,
                    strategy.keySpec(),
                    strategy.subKey().orElse(null),
                    active,
                    console));
        ProgressBar progress = console.progressBar()) {
      Decoding found = deserializers.decoding();
      Formats stated = keys.toState(cluster, found.formats(), active);
      Sampler sampler =
          timed(Sampler.of(how.withKeysByHand(strategy, strategy.keySpec())))
              .withTarget(target.name)
              .withMoves(moves)
              .withDecoding(
                  new Decoding(found.keyDeserializer(), found.valueDeserializer(), null, stated))
              .withListener(new Listener(progress));
      if (follow) {
        console.note("Following %s; Ctrl-C stops.".formatted(topic));
        sampler.follow(cluster.config(), topic);
      } else {
        sampler.sample(cluster.config(), topic);
      }
    }
  }

  private Sampler timed(Sampler usual) {
    try {
      Sampler sampler = threshold == null ? usual : usual.withThreshold(threshold);
      sampler = interval == null ? sampler : sampler.withInterval(interval);
      return coolDown == null ? sampler : sampler.withCoolDown(coolDown);
    } catch (IllegalArgumentException e) {
      throw new BadInputException(e.getMessage(), e);
    }
  }

  private final class Listener implements SamplingListener {
    private final ProgressBar progress;

    Listener(ProgressBar progress) {
      this.progress = progress;
    }

    @Override
    public void onPlan(SampledPlan sampled) {
      progress.wipe();
      String outcome =
          sampled
              .version()
              .map(
                  version ->
                      "Version %d of %s is active: ".formatted(version.version(), target.name))
              .orElse("Proposed for %s: ".formatted(target.name));
      console.out().println(outcome + PlanText.describe(sampled.plan()));
      console.print(
          PlanText.outlook(
              sampled.previous().orElse(null), sampled.plan(), sampled.summary(), how.weight));
      if (sampled.version().isEmpty()) {
        console.note(
            "To activate it: evenkeel apply --target %s --allow-moves%s"
                .formatted(target.name, GivenOptions.of(spec, GivenOptions.CONNECTION::contains)));
      }
    }

    @Override
    public void onWarning(String message) {
      progress.wipe();
      console.note(message);
    }

    @Override
    public void onProgress(long records, double fraction) {
      if (!follow) {
        progress.reached(records, fraction);
      }
    }
  }
}
