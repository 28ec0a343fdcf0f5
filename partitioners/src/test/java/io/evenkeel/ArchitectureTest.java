package io.evenkeel;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.equivalentTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.domain.JavaMember;
import com.tngtech.archunit.core.domain.JavaModifier;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsMetrics;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Joined;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.processor.api.ProcessorWrapper;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
  private static final Path DOCS = Path.of("..", "docs");
  private static final JavaClasses LIBRARY =
      new ClassFileImporter()
          .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
          .withImportOption(location -> !location.contains("local-kafka"))
          .importPackages("io.evenkeel");

  @Test
  void packagesDependTowardTheCore() {
    List<String> inward =
        List.of(
            "key",
            "hash",
            "plan",
            "sample",
            "topic",
            "avro",
            "protobuf",
            "producer",
            "consumer",
            "streams");
    for (int i = 0; i < inward.size() - 1; i++) {
      noClasses()
          .that()
          .resideInAPackage("io.evenkeel." + inward.get(i) + "..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage(
              inward.stream()
                  .skip(i + 1)
                  .map(p -> "io.evenkeel." + p + "..")
                  .toArray(String[]::new))
          .allowEmptyShould(true)
          .check(LIBRARY);
    }
    slices().matching("io.evenkeel.(*)..").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void aProducerNeedsNeitherStreamsNorAvroNorProtobuf() {
    noClasses()
        .that()
        .resideOutsideOfPackage("io.evenkeel.protobuf..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("com.google.protobuf..", "io.evenkeel.protobuf..")
        .check(LIBRARY);
    noClasses()
        .that()
        .resideOutsideOfPackages("io.evenkeel.streams..", "io.evenkeel.avro..")
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka.streams..", "org.apache.avro..", "io.evenkeel.avro..")
        .check(LIBRARY);
  }

  @Test
  void plumbingKnowsNothingOfKeysOrPlans() {
    classes()
        .that()
        .resideInAPackage("io.evenkeel.internals..")
        .should()
        .onlyDependOnClassesThat(
            resideInAPackage("io.evenkeel.internals..").or(resideOutsideOfPackage("io.evenkeel..")))
        .check(LIBRARY);
  }

  @Test
  void streamsSampleAndAvroShowOnlyTheirPublicTypes() {
    classes()
        .that()
        .resideInAnyPackage(
            "io.evenkeel.streams",
            "io.evenkeel.streams.sampling",
            "io.evenkeel.sample",
            "io.evenkeel.avro")
        .and()
        .areTopLevelClasses()
        .and()
        .doNotHaveSimpleName("package-info")
        .should()
        .bePublic()
        .check(LIBRARY);
  }

  @Test
  void everyPublicTypeIsListedInTheDocs() throws IOException {
    assertThat(publicTypes(resideOutsideOfPackage("..internals..")))
        .containsExactlyInAnyOrderElementsOf(namesIn("## The library", 2));
  }

  @Test
  void noPublicSignatureShowsAnInternalType() {
    Stream<JavaMember> api =
        LIBRARY.stream()
            .filter(resideOutsideOfPackage("..internals.."))
            .filter(ArchitectureTest::isVisible)
            .flatMap(type -> type.getMembers().stream())
            .filter(member -> member.getModifiers().contains(JavaModifier.PUBLIC));

    assertThat(api)
        .isNotEmpty()
        .noneMatch(
            member ->
                member.getAllInvolvedRawTypes().stream()
                    .anyMatch(resideInAPackage("..internals..")));
  }

  @Test
  void theSketchAndTheOperatorsDependOneWay() {
    slices().matching("io.evenkeel.sample.internals.(*)").should().beFreeOfCycles().check(LIBRARY);
    slices().matching("io.evenkeel.streams.internals.(*)").should().beFreeOfCycles().check(LIBRARY);
  }

  @Test
  void onlyTheSamplingProcessorNeedsStreams() {
    noClasses()
        .that()
        .resideInAPackage("io.evenkeel.streams.sampling.internals")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("org.apache.kafka.streams..")
        .check(LIBRARY);
  }

  @Test
  void whatKafkaDoesNotPromiseStaysInCompat() {
    noClasses()
        .that()
        .resideOutsideOfPackage("..internals.compat")
        .should()
        .dependOnClassesThat()
        .belongToAnyOf(StackWalker.class, ProcessorWrapper.class)
        .orShould()
        .beAssignableTo(
            assignableTo(Materialized.class)
                .or(assignableTo(Consumed.class))
                .or(assignableTo(Produced.class))
                .or(assignableTo(Grouped.class))
                .or(assignableTo(Repartitioned.class))
                .or(assignableTo(Joined.class))
                .or(assignableTo(StreamJoined.class)))
        .check(LIBRARY);
    noClasses()
        .that()
        .resideInAPackage("io.evenkeel.streams..")
        .and()
        .resideOutsideOfPackage("..internals.compat")
        .should()
        .dependOnClassesThat()
        .resideInAPackage("java.lang.reflect")
        .orShould()
        .callMethod(StreamsMetrics.class, "metrics")
        .check(LIBRARY);
    // Bytes is the one public type in that package.
    noClasses()
        .should()
        .dependOnClassesThat(
            resideInAPackage("org.apache.kafka.common.utils..").and(not(equivalentTo(Bytes.class))))
        .check(LIBRARY);
  }

  @Test
  void eachTrickIsListedInTheDocsWithATestThatExists() throws IOException {
    String section = "## What Kafka does not promise";
    assertThat(publicTypes(resideInAPackage("..internals.compat")))
        .containsExactlyInAnyOrderElementsOf(namesIn(section, 0));
    List<String> tests = new ArrayList<>();
    for (String module : List.of("partitioners", "compatibility")) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src", "test", "java"))) {
        files.forEach(file -> tests.add(file.getFileName().toString().replace(".java", "")));
      }
    }
    assertThat(namesIn(section, 2)).isNotEmpty().isSubsetOf(tests);
  }

  @Test
  void linksToNoInternalsOfKafkaAndNothingOfSpark() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .resideInAnyPackage("org.apache.kafka..internals..", "org.apache.spark..", "scala..")
        .check(LIBRARY);
  }

  @Test
  void neverDeserializesJavaObjects() {
    noClasses()
        .should()
        .dependOnClassesThat()
        .haveFullyQualifiedName("java.io.ObjectInputStream")
        .check(LIBRARY);
  }

  private static Stream<String> publicTypes(DescribedPredicate<JavaClass> where) {
    return LIBRARY.stream()
        .filter(where)
        .filter(type -> type.isTopLevelClass() && isVisible(type))
        .map(JavaClass::getSimpleName);
  }

  private static boolean isVisible(JavaClass type) {
    return type.getModifiers().contains(JavaModifier.PUBLIC)
        && type.getEnclosingClass().map(ArchitectureTest::isVisible).orElse(true);
  }

  /** The class names in one column of a section's table in architecture.md. */
  private static List<String> namesIn(String heading, int column) throws IOException {
    return Files.readAllLines(DOCS.resolve("architecture.md")).stream()
        .dropWhile(line -> !line.equals(heading))
        .dropWhile(line -> !line.startsWith("|"))
        .takeWhile(line -> line.startsWith("|"))
        .flatMap(
            row ->
                Pattern.compile("`([A-Z]\\w+)`")
                    .matcher(row.split("\\|", -1)[column + 1])
                    .results())
        .map(name -> name.group(1))
        .toList();
  }
}
